"""A job that never calls `stop`. It prints how long its exit waited for the listener."""

import atexit
import time

from pyspark.sql import SparkSession

from lineage_catalog.ingest import watch_spark

spark = SparkSession.builder.appName("small").getOrCreate()
spark.sparkContext.setLogLevel("WARN")
atexit.register(lambda: print("waited", time.monotonic() - ended))
watch_spark(spark, flush_seconds=4)
watch_spark(spark)
spark.sql("create table src (id int, amount int) using parquet")
spark.sql("create table dst (total bigint) using parquet")
spark.sql("insert into dst select sum(amount) from src where id > 0")
spark.sparkContext._jsc.sc().listenerBus().waitUntilEmpty(60_000)
ended = time.monotonic()
