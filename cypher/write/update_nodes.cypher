UNWIND $rows AS row
MATCH (x) WHERE elementId(x) = row[0]
SET x += row[1]
