// An event's key is its digest, by which it is known when it is sent again. Two that are now alike both stay.
UNWIND $rows AS row
WITH row[1] AS key, head(collect(row[0])) AS element
MATCH (x:RunEvent) WHERE elementId(x) = element AND NOT EXISTS { (:RunEvent {key: key}) }
SET x.key = key
