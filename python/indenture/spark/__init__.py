"""The same contracts on Spark. The engine runs in the executors, and no record passes through the driver."""

from indenture.spark.admission import SparkBatch, admit, admit_column
from indenture.spark.pivots import SparkPacked, pack, unpack

__all__ = ["SparkBatch", "SparkPacked", "admit", "admit_column", "pack", "unpack"]
