"""Lineage and traces from the headers of Kafka messages."""
