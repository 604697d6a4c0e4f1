"""Sensitivity follows column lineage downstream: the highest wins, and an approved override stops it.

It is worked out when it is asked for and never stored, so it is right for any time and after any ingestion.
"""

from collections import defaultdict, deque
from collections.abc import Mapping

from lineage_catalog.catalog.governance.categories import HIGHLY_SENSITIVE, LEVELS, SENSITIVITY
from lineage_catalog.catalog.governance.old_names import stand_ins
from lineage_catalog.catalog.governance.records import Tag
from lineage_catalog.catalog.governance.tags import Tags, with_inherited
from lineage_catalog.catalog.snapshot import Snapshot


def field_tags(snapshot: Snapshot, fields: Mapping[str, str]) -> dict[str, Tags]:
    """All tags of those fields that have any. `fields` gives each one's dataset, by id."""
    tags = with_inherited(snapshot, fields)
    if fields and snapshot.run("read/category_used", category=SENSITIVITY):
        for field_id, tag in _spread(snapshot, fields, downstream=False).items():
            if field_id in fields:
                tags.setdefault(field_id, {})[SENSITIVITY] = tag
    return tags


def tagged_with(snapshot: Snapshot, category: str, value: str) -> set[str]:
    """The ids of all that has a tag, by whatever origin."""
    others, fields = _reached_by(snapshot, category, value)
    if category == SENSITIVITY:
        for level in LEVELS[LEVELS.index(value) + 1 :]:  # a higher level may reach them from elsewhere
            fields -= _reached_by(snapshot, category, level)[1]
    return others | fields


def _reached_by(snapshot: Snapshot, category: str, value: str) -> tuple[set[str], set[str]]:
    """What a tag was put on that is no field, and the fields that get it from where it was put."""
    rows = snapshot.run("read/tagged", category=category, value=value)
    fields = {field_id: row["dataset_id"] for row in rows for field_id in row["field_ids"]}
    if category == SENSITIVITY:
        tagged = {row["id"] for row in rows}
        # A column that only such scripts name is no longer among its renamed table's fields.
        fields.update(renamed for renamed, _ in (stand_ins(snapshot) if rows else ()) if renamed.dataset_id in tagged)
        tags = _spread(snapshot, fields, downstream=True)
    else:
        tags = {key: own[category] for key, own in with_inherited(snapshot, fields).items()}
    others = {row["id"] for row in rows if row["id"] not in fields}
    return others, {key for key, tag in tags.items() if tag.value == value}


def highly_sensitive(snapshot: Snapshot) -> frozenset[str]:
    return frozenset(tagged_with(snapshot, SENSITIVITY, HIGHLY_SENSITIVE))


def _spread(snapshot: Snapshot, start: Mapping[str, str], downstream: bool) -> dict[str, Tag]:
    """The sensitivity that the fields on one side of `start`, and those fields themselves, give each other."""
    fields, feeds = _lineage_around(snapshot, start, downstream)
    given = {key: tags[SENSITIVITY] for key, tags in with_inherited(snapshot, fields).items() if SENSITIVITY in tags}
    overridden = {key for key, tag in given.items() if tag.origin == "own" and tag.approver}
    found: dict[str, Tag] = {}
    for level in reversed(LEVELS):
        origins = {key: given[key] for key in sorted(given) if given[key].value == level and key not in found}
        found |= origins
        update = {"origin": "propagated", "reason": None, "approver": None}
        waiting = deque((key, tag.model_copy(update=update)) for key, tag in origins.items())
        while waiting:
            field_id, tag = waiting.popleft()
            for fed in feeds.get(field_id, ()):
                if fed not in found and fed not in overridden:
                    found[fed] = tag
                    waiting.append((fed, tag))
    return found


def _lineage_around(
    snapshot: Snapshot, start: Mapping[str, str], downstream: bool
) -> tuple[dict[str, str], dict[str, list[str]]]:
    """One query a level. A path query would search afresh from each field of `start`."""
    fields = dict(start)
    feeds = defaultdict(list)
    level = list(start)
    across = defaultdict(list)
    for renamed, stand_in in stand_ins(snapshot) if level else ():
        one, other = (renamed, stand_in) if downstream else (stand_in, renamed)
        across[one.id].append((one.id, *other))
    while level:
        stored = snapshot.run("read/fields_fed" if downstream else "read/fields_feeding", ids=level)
        rows = [*map(tuple, stored), *(row for key in level for row in across[key])]
        level = []
        for near, far, dataset_id in rows:
            feeds[near if downstream else far].append(far if downstream else near)
            if far not in fields:
                fields[far] = dataset_id
                level.append(far)
    return fields, feeds
