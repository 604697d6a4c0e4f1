"""Flink's jobs: from a cluster's REST API, from compiled plans and from their SQL."""
