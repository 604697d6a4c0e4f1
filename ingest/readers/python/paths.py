"""Follows every branch at once: a value that depends on the path taken is a Choice."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from lineage_catalog.ingest.readers.python.values import MISSING, Choice, Facts, Unknown, Value, is_known

MAX_OPTIONS = 64
Options = list[tuple[Facts, Value]]


def _agree(one: Facts, other: Facts) -> bool:
    if not one or not other:
        return True
    both = one | other
    return len(dict(both)) == len(both)


class Paths:
    def __init__(self, step: Callable[[int], None], overflow: Callable[[], None]) -> None:
        self.facts: Facts = frozenset()
        """What holds where the code now is."""
        self._step = step
        self._overflow = overflow
        self._order: dict[object, int] = {}
        """When each question was first asked, so that results never depend on the order of a set."""

    @contextmanager
    def assuming(self, facts: Facts) -> Iterator[None]:
        for key, _ in facts:
            self._order.setdefault(key, len(self._order))
        before, self.facts = self.facts, self.facts | facts
        try:
            yield
        finally:
            self.facts = before

    def options(self, value: Value) -> Options:
        if not isinstance(value, Choice):
            return [(frozenset(), value)]
        self._step(len(value.options) * (4 + len(self.facts) + len(value.options[-1][0])) // 8)
        return [(facts, option) for facts, option in value.options if _agree(facts, self.facts)]

    def either(self, options: Iterable[tuple[Facts, Value]]) -> Value:
        found = [
            ((facts | inner) - self.facts, value)
            for facts, option in options
            for inner, value in self.options(option)
            if _agree(facts, inner)
        ]
        if not found:
            return Unknown()
        first = found[0][1]
        if all(value is first or (isinstance(value, str) and value == first) for _, value in found):
            return first
        return Choice(tuple(self._bounded(found)))

    def _bounded(self, options: Options) -> Options:
        if len(options) <= MAX_OPTIONS:
            return options
        merged: dict[object, tuple[Facts, Value]] = {}
        for facts, value in options:
            key = value if isinstance(value, str) else id(value)
            merged[key] = (facts & merged.get(key, (facts,))[0], value)
        options = list(merged.values())
        if len(options) > MAX_OPTIONS:
            self._overflow()
            return options[: MAX_OPTIONS // 2] + options[-MAX_OPTIONS // 2 :]
        return options

    def assigned(self, old: Value, new: Value, always: Facts = frozenset()) -> Value:
        """What a variable holds once this path has set it. Other paths keep what they had."""
        here = self.facts - always
        if old is MISSING or not here:
            return new
        options = [(here | facts, value) for facts, value in self.options(new)]
        for facts, value in old.options if isinstance(old, Choice) else [(frozenset(), old)]:
            if not _agree(facts, here):
                options.append((facts, value))
                continue
            for key, answer in sorted(here - facts, key=lambda fact: self._order.get(fact[0], 0)):
                options.append((facts | {(key, not answer)} if isinstance(answer, bool) else facts, value))
                facts |= {(key, answer)}
        self._step(sum(4 + len(facts) for facts, _ in options) // 8)
        return Choice(tuple(self._bounded(options)))

    def each(self, values: Sequence[Value], action: Callable[..., Value], deep: bool = False) -> Value:
        """Does the action for each way that the values can be at once. With `deep`, also the values in containers."""
        if deep:
            values = [self._spread(value, 3) for value in values]
        if not any(isinstance(value, Choice) for value in values):
            return action(*values)
        ways: Options = [(frozenset(), ())]
        for value in values:
            options = self.options(value) or [(frozenset(), Unknown())]
            self._step(len(ways) * len(options) * (4 + len(options[-1][0])) // 8)
            ways = self._bounded(
                [(facts | more, (*way, new)) for facts, way in ways for more, new in options if _agree(facts, more)]
            )
        results = []
        for facts, way in ways:
            with self.assuming(facts):
                results.append((facts, action(*way)))
        return self.either(results)

    def _spread(self, value: Value, depth: int) -> Value:
        if not depth or not isinstance(value, (list, tuple, dict)):
            return value
        self._step(len(value) // 8)
        items = [self._spread(item, depth - 1) for item in (value.values() if isinstance(value, dict) else value)]
        if not any(isinstance(item, Choice) for item in items):
            return value
        if isinstance(value, dict):
            return self.each(items, lambda *way: dict(zip(value, way, strict=True)))
        return self.each(items, lambda *way: type(value)(way))

    def any_of(self, values: Sequence[Value], key: object) -> Value:
        """One of the values, picked by something unknown."""
        return self.either((frozenset({((key, len(values)), str(at))}), value) for at, value in enumerate(values))

    def branches(self, test: Value) -> list[tuple[bool, Facts]]:
        """The ways that a test can go, each with what then holds."""
        ways = [(way, facts | more) for facts, value in self.options(test) for way, more in self._ways(value)]
        by_way = {way: [facts for other, facts in ways if other == way] for way in (True, False)}
        if not by_way[True] or not by_way[False]:
            return [(not by_way[False], frozenset())]
        own = object() if len(ways) > 2 else None
        return [
            (way, frozenset.intersection(*found) | ({(own, way)} if own else set())) for way, found in by_way.items()
        ]

    def _ways(self, value: Value) -> list[tuple[bool, Facts]]:
        if isinstance(value, Unknown):
            ways = [(way, frozenset({(value.key, way != value.negated)})) for way in (True, False)]
            return [(way, facts) for way, facts in ways if _agree(facts, self.facts)]
        if isinstance(value, str) and not is_known(value):
            return self._ways(Unknown(key=("filled", str(value))))
        return [(bool(value), frozenset())]
