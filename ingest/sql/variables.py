"""Variables, parameters and cursor rows, through which lineage passes from one statement to the next."""

from collections.abc import Sequence

from lineage_catalog.ingest.sql.relations import Relation, lookup
from lineage_catalog.ingest.sql.values import Value, either, value_of


class Variables:
    """Column resolution asks here for `@x` and `:x`, and for any name that no table is known to have."""

    def __init__(self) -> None:
        self._bound: dict[str, Value | Relation] = {}

    def __bool__(self) -> bool:
        return bool(self._bound)

    def __contains__(self, name: str) -> bool:
        return name in self._bound

    def bind(self, name: str, held: Value | Relation) -> None:
        """A relation makes it a row, with fields. A name such as `@x` keeps its sign."""
        self._bound[name] = held

    def read(self, parts: Sequence[str], line: int) -> Value | None:
        """The value of `x` or `row.field`, if there is such a variable."""
        held = self._bound.get(parts[0])
        if held is None or isinstance(held, Value):
            return held
        return either(lookup(held, parts[1]) if len(parts) > 1 else [value_of(item) for item in held.items(line)])
