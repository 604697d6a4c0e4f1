"""SQL analysis and repository readers."""
