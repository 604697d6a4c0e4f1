MATCH (r:Revision {source: $source}) WHERE HOLDS(r) RETURN r.memo AS memo
