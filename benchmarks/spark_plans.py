"""Has a local Spark analyse queries over empty tables, and prints each plan as Spark's own JSON."""

import json
import sys
import tempfile

from pyspark.sql import SparkSession


def main() -> None:
    request = json.load(sys.stdin)
    with tempfile.TemporaryDirectory() as warehouse:
        settings = {
            "spark.ui.enabled": "false",
            "spark.driver.bindAddress": "127.0.0.1",
            "spark.driver.host": "127.0.0.1",
            "spark.sql.ansi.enabled": "false",
            "spark.sql.warehouse.dir": warehouse,
        }
        spark = SparkSession.builder.master("local[1]").config(map=settings).getOrCreate()
        for statement in request["ddl"]:
            spark.sql(f"{statement} USING parquet")
        plans = [json.loads(spark.sql(sql)._jdf.queryExecution().analyzed().toJSON()) for sql in request["queries"]]
        spark.stop()
    print(json.dumps(plans))


if __name__ == "__main__":
    main()
