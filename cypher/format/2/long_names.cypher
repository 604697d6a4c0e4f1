// Neo4j refuses a value of over 8 KB in an indexed property, and a name may be longer. Names are looked up by claims.
DROP INDEX lineage_dataset_name IF EXISTS;
DROP INDEX lineage_field_name IF EXISTS;
DROP INDEX lineage_revision_name IF EXISTS;
