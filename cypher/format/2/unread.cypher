CREATE INDEX lineage_unread_source IF NOT EXISTS FOR (n:Unread) ON (n.source);
CREATE FULLTEXT INDEX lineage_unread_words IF NOT EXISTS FOR (n:Unread) ON EACH [n.digests]
OPTIONS {indexConfig: {`fulltext.analyzer`: 'whitespace'}};
