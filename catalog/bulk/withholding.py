"""What an export leaves out of edges for a reader who is not cleared for highly-sensitive things."""

from collections.abc import Iterable

from lineage_catalog.catalog.access.masking import HiddenUses
from lineage_catalog.catalog.bulk.records import LineageRecord
from lineage_catalog.catalog.snapshot import Snapshot


def withhold_lineage(snapshot: Snapshot, edges: Iterable[LineageRecord]) -> None:
    if not snapshot.hidden:
        return
    uses = HiddenUses(snapshot)
    for edge in edges:
        upstream, downstream = (end.id if end else "" for end in (edge.upstream, edge.downstream))
        edge.masked = uses.mask(upstream, downstream, edge)
        if not snapshot.hidden.isdisjoint((upstream, downstream)):
            edge.description, edge.tags, edge.ext_properties = None, [], {}
