MATCH (u:Unread {status: $status}) WHERE HOLDS(u)
RETURN u.source AS source, u.name AS path, u.cause AS cause ORDER BY source, path
