"""Every query, as named files."""
