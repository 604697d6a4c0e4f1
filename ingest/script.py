"""One file of a repository, ready for analysis, and what is remembered of it between ingestions."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import BaseModel, Field

from lineage_catalog.catalog.answers import Problem
from lineage_catalog.catalog.entities import Ref
from lineage_catalog.catalog.names import join_name, split_name
from lineage_catalog.ingest.sql import Options
from lineage_catalog.ingest.sql.schema import SchemaChange

Table = tuple[str, ...]
"""A namespace, followed by the parts of a table's name."""


def table_ref(table: Table, column: str | None = None) -> Ref:
    return Ref(table[0], join_name(table[1:]), column)


def ref_table(ref: Ref) -> Table:
    return (ref.namespace, *split_name(ref.dataset))


@dataclass(frozen=True, slots=True)
class Script:
    path: str
    text: str
    content: str
    """A digest of the file."""
    namespace: str
    options: Options
    detected: str | None = None
    unreadable: str | None = None
    """Why there is no text."""


class Memo(BaseModel):
    """Enough to tell whether a script's analysis still holds, and to do without it while it does."""

    content: str
    settings: str
    """A digest of the options and the analyser's version."""
    detected: str | None = None
    lookups: list[tuple[Table, str]] = []
    """Each table that the analysis asked about, with a digest of the answer."""
    calls: list[tuple[Table, str]] = []
    """The same of each routine."""
    routines: list[Table] = []
    """Those that it defines."""
    changes: list[Annotated[SchemaChange, Field(discriminator="action")]] = []
    problems: list[Problem] = []
    faults: list[str] = []
    """Digests of the statements that were not understood."""
    doubted: list[Table] = []
    outputs: list[Table] = []
    suspected: list[Table] = []
    """What the statements that were not understood seem to write."""
    tables: list[Table] = []
    """All that it reads or writes."""
    lineage: str = ""
    """A digest of its edges, by which it is recognised after a move."""
    renamed: str = ""
    """A digest of the later renames that were applied to its names."""
