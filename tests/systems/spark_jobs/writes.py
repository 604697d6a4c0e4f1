"""Writes of every kind, with SQL and with DataFrames."""

import sys
from contextlib import suppress
from pathlib import Path

from pyspark.sql import SparkSession, Window
from pyspark.sql import functions as F

from lineage_catalog.ingest import watch_spark

spark = SparkSession.builder.appName("nightly").enableHiveSupport().getOrCreate()
spark.sparkContext.setLogLevel("WARN")
watch_spark(spark, flush_seconds=60)
assert not {"sqlglot", "pydantic", "neo4j"} & set(sys.modules)
here, sql = Path.cwd(), spark.sql
WIDE = [f"c{number}" for number in range(30)]

sql("create database ods")
sql("create table ods.orders (id int, uid int, amount int, tags array<string>, dt string) using parquet")
sql("create table ods.users (id int, name varchar(9), city string) stored as textfile")
sql("create table parts (who string, total bigint) partitioned by (dt string) stored as textfile")
sql("create table one (x int) using parquet")
sql("create table two (y string) using parquet")
sql("create view ods.paid (id, uid, net) as select id, uid, amount * 2 as net from ods.orders where amount > 0")
sql("insert into ods.orders values (1, 1, 5, array('a'), 'd')")
orders, users = spark.table("ods.orders"), spark.table("ods.users")

sql("""create table totals using parquet as
       with unused as (select * from one), sums as (select uid, sum(net) as total from ods.paid group by uid)
       select u.name, s.total + 1 as total, 7 as seven from sums s join ods.users u on u.id = s.uid order by city""")
sql("create table if not exists totals using parquet as select x from one")
sql("""insert overwrite table parts partition (dt = 'd')
       select name, (select max(amount) from ods.orders o where o.uid = u.id) from ods.users u
       where exists (select 1 from one where x = u.id) and city in (select y from two)""")
sql("from ods.users insert into one select id insert into two select upper(city)")
sql("""create table sets stored as textfile as
       select id as k from ods.orders union all select id + 1 from ods.users except select x from one""")
sql(f"""insert overwrite directory '{here}/cube' using csv
        select uid, grouping(dt) as g, count(id) as n from ods.orders group by rollup(uid, dt)""")
sql("""create table peers using parquet as
       select transform(tags, tag -> concat(tag, dt)) as marked, p.city from ods.orders,
       lateral (select city from ods.users u where u.id = uid) p""")
sql("alter table sets rename to keys")

rank = F.rank().over(Window.partitionBy("uid").orderBy(F.col("amount") + 1))
ranked = orders.withColumn("place", rank).select("place", F.explode("tags").alias("tag"), "dt")
ranked.write.partitionBy("dt").saveAsTable("ranked")
orders.select("id", "uid").createOrReplaceTempView("pairs")
labels = spark.createDataFrame([(1, "x")], "uid int, label string")
a, b = spark.table("pairs").alias("a"), spark.table("pairs").alias("b")
joined = a.join(b, F.col("a.id") == F.col("b.uid")).select("a.uid", "b.id").join(labels, "uid")
joined.write.json(f"{here}/pairs")
spark.createDataFrame(spark.table("two").collect(), "y string").write.saveAsTable("via_driver")
pivoted = orders.dropDuplicates(["id"]).groupBy("uid").pivot("dt", ["d", "e"]).sum("amount")
pivoted.unpivot("uid", ["d", "e"], "day", "sold").write.saveAsTable("turned")
wide = orders.select(*((F.col("amount" if name == "c29" else "id") + 1).alias(name) for name in WIDE))
wide.write.parquet(f"{here}/wide/dt=1")
last = spark.newSession().read.parquet(f"{here}/wide").select("c29")
last.write.jdbc("jdbc:derby:memory:shop;create=true", "copied", properties={"password": "hunter2"})
sql("create table shop.app.named as select id as uid, length(city) as size from ods.users")
orders.select("uid", F.col("amount").alias("size")).writeTo("shop.app.named").append()
sql("""create table counted using parquet as with recursive up (n) as
       (select id from ods.users union all select n + 1 from up where n < 2) select n from up""")
orders.select("id").localCheckpoint().write.saveAsTable("cut")
orders.write.format("noop").mode("append").save()
orders.count()

with suppress(Exception):
    sql("create table broken using parquet as select id / 0 as x from ods.orders")
with suppress(Exception):
    sql("insert into one select nothing from ods.orders")
spark.stop()
