"""SQL analysis. Pure: no database, file system or web framework."""
