"""Admission on Spark, compared with its own JSON reader."""

import os
import sys
from collections.abc import Callable
from functools import partial

from pyspark.sql import DataFrame, SparkSession

import indenture as package
import indenture.spark as on_spark
from harness import BenchmarkError, inputs, report, timing, variants
from harness.settings import Settings

DESCRIPTION = """\
Seconds on `local[*]` to read the orders and write both tables to Spark's `noop` sink, once warm. Spark's
reader has the schema, and the same rules as filters. It is timed with and without caching the records,
and the faster counts. The key is checked by both or by neither, and the numbers of rows agreed."""

SCHEMA = """order_id string, customer struct<name string, country string>,
    items array<struct<sku string, qty long, unit_cents long>>, tags array<string>"""
RULES = r"""order_id rlike '\\S' and customer.name rlike '\\S'
    and coalesce(customer.country rlike '\\S', true)
    and coalesce(forall(items, item -> item.sku rlike '\\S' and item.qty between 1 and 1000000
        and item.unit_cents between 0 and 1000000), true)
    and coalesce(forall(tags, tag -> tag rlike '\\S'), true)"""
TAGS = "transform(coalesce(tags, array()), tag -> lower(trim(tag))) as tags"


def run_suite(settings: Settings) -> list[report.Row]:
    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable)
    options = {
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.driver.memory": "4g",
    }
    with SparkSession.builder.master("local[*]").config(map=dict(options)).getOrCreate() as spark:
        return [measure_admit(settings, spark, keyed) for keyed in (False, True)]


def measure_admit(settings: Settings, spark: SparkSession, keyed: bool) -> report.Row:
    source = inputs.ensure_ndjson(settings, "orders")
    with settings.create_temp_directory() as temp_directory:
        path = variants.write_without_setting(
            "computed", inputs.ensure_contract(settings, "orders"), temp_directory
        )
        orders = package.load(path if keyed else variants.write_without_setting("key", path, temp_directory))

    def read_with_indenture() -> list[DataFrame]:
        batch = on_spark.admit(spark, orders, source.path)
        return [batch.main, batch.table("items")]

    def read_with_spark(cached: bool) -> list[DataFrame]:
        records = spark.read.schema(SCHEMA).json(str(source.path)).where(RULES)
        records = records.dropDuplicates(["order_id"]) if keyed else records
        records = records.cache() if cached else records
        items = records.selectExpr("order_id", "posexplode(items)").select("order_id", "pos", "col.*")
        return [records.selectExpr("order_id", "customer", "array_size(items)", TAGS), items]

    def write_tables(build_tables: Callable[[], list[DataFrame]]) -> None:
        for table in build_tables():
            table.write.format("noop").mode("overwrite").save()
        spark.catalog.clearCache()

    if [table.count() for table in read_with_indenture()] != [
        table.count() for table in read_with_spark(False)
    ]:
        raise BenchmarkError("Spark's reader and Indenture returned different row counts")
    plans: dict[str, Callable[[], list[DataFrame]]] = {
        "indenture": read_with_indenture,
        "uncached": partial(read_with_spark, False),
        "cached": partial(read_with_spark, True),
    }
    times = timing.time_calls(
        {name: partial(write_tables, plan) for name, plan in plans.items()}, settings.repeat
    )
    spark_seconds = min(times["uncached"], times["cached"])
    return {
        "Key": "checked" if keyed else "not checked",
        "Indenture": report.format_seconds(times["indenture"]),
        "Spark": report.format_seconds(spark_seconds),
        "Speed against it": report.format_ratio(spark_seconds, times["indenture"]),
    }
