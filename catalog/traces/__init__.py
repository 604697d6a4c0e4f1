"""The journeys of single Kafka messages. They lie apart from the lineage, have no history, and expire."""
