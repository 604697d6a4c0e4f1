"""The schemas, views and stored routines of MySQL, MariaDB and PostgreSQL. The Hive collector stands on it too."""
