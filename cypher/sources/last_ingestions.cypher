// The last ingestion of each source, or of those that are named. One that only joined replayed history is left out.
MATCH (i:Ingestion) WHERE i.number <= $seen AND i.at <= $at AND i.joins IS NULL AND ($sources IS NULL OR i.source IN $sources)
WITH i ORDER BY i.at, i.number
WITH i.source AS source, last(collect(i)) AS i
RETURN source, i.location AS location, i.head AS head, i.head_time AS head_time, i.branch AS branch,
       coalesce(i.ancestors, []) AS ancestors
ORDER BY source
