"""Spark's writes as OpenLineage events, from a listener in the job or from event logs.

The listener is shipped to clusters, so all that it imports needs only the standard library and pyspark.
"""
