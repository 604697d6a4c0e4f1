"""The Hive Metastore, read from its own database."""
