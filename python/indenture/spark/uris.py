"""Files that Spark reads through Hadoop, without splitting them."""

import re
from typing import Any, NamedTuple

import pyarrow as pa
from pyspark.sql import SparkSession
from pyspark.sql import functions as sql

from indenture import _native
from indenture.errors import IndentureError
from indenture.spark.partitions import PartitionedInput

PUBLISHED_FILE_NAMES = {"manifest.json", "rejected.ndjson"}


class ListedFile(NamedTuple):
    """A file as the driver listed it. `modified` is in milliseconds since the Unix epoch."""

    path: str
    size: int
    modified: int


def plan_uris(spark: SparkSession, uris: list[str], format: str | None) -> PartitionedInput:
    """Makes each file a partition. Spark's own listing treats a name as a pattern, and skips some files."""
    listings = [Listing(spark, uri, format) for uri in uris]
    files = [file for listing in listings for file in listing.files]
    if len({file.path for file in files}) < len(files):
        raise IndentureError("usage", "a file is given twice")
    file_rows = spark.createDataFrame(
        [(*file, partition_index, 0) for partition_index, file in enumerate(files)],
        "path string, size long, modified long, partition_index int, row_index long",
    )
    rows = file_rows.where("size = 0").withColumns(
        {"content": sql.lit(b""), "read_modified": sql.col("modified")}
    )
    if non_empty_paths := [file.path for file in files if file.size]:
        patterns = [re.sub(r"[\\*?\[\]{}]", r"\\\g<0>", name) for name in non_empty_paths]
        loaded = spark.read.format("binaryFile").option("recursiveFileLookup", "true").load(patterns)
        if unread := set(non_empty_paths) - {row["path"] for row in loaded.select("path").collect()}:
            raise IndentureError(
                "io", f"Spark won't read {min(unread)}; it skips names that start with _ or ."
            )
        contents = loaded.select(
            "path", "content", sql.unix_millis("modificationTime").alias("read_modified")
        )
        rows = rows.unionByName(contents.join(sql.broadcast(file_rows), "path"))
    return PartitionedInput(
        rows, len(files), _add_file_contents, [path for listing in listings for path in listing.skipped]
    )


class Listing:
    """The files that the engine would read and the paths that it would skip, if `uri` were a local path."""

    def __init__(self, spark: SparkSession, uri: str, format: str | None) -> None:
        self._format = format
        session: Any = spark
        self._make_path = session._jvm.org.apache.hadoop.fs.Path
        path = self._make_path(uri)
        self._file_system = path.getFileSystem(session._jsparkSession.sessionState().newHadoopConf())
        if not self._file_system.exists(path):
            raise IndentureError("io", f"can't read {uri}: there is no such file or directory")
        self.files: list[ListedFile] = []
        self.skipped: list[str] = []
        status = self._file_system.getFileStatus(path)
        path = status.getPath()
        if status.isDirectory():
            self._refuse_table(path, path)
            self._add_entries(self._list_directory(path))
        else:
            if path.getName().lower().endswith(".parquet"):
                self._refuse_table(path, path.getParent())
            self._add_file(status)
        if not self.files:
            raise IndentureError("usage", f"{uri} contains no data files")

    def _list_directory(self, path: Any) -> dict[str, Any]:  # noqa: ANN401
        return {status.getPath().getName(): status for status in self._file_system.listStatus(path)}

    def _refuse_table(self, path: Any, directory: Any) -> None:  # noqa: ANN401
        """Raises if `directory` is the root of a Delta, Iceberg or Hudi table, or is inside one."""

        def list_entries(subdirectory: str) -> list[str] | None:
            child = self._make_path(directory, subdirectory)
            return list(self._list_directory(child)) if self._file_system.exists(child) else None

        _native.refuse_table_root(path.toString(), directory.toString(), list_entries)
        if _native.is_table_subdirectory(directory.getName()):
            self._refuse_table(path, directory.getParent())

    def _add_file(self, status: Any) -> None:  # noqa: ANN401
        self.files.append(
            ListedFile(status.getPath().toString(), status.getLen(), status.getModificationTime())
        )

    def _add_entries(self, entries: dict[str, Any]) -> None:
        for name, status in sorted(entries.items()):
            path = status.getPath()
            if name.startswith("."):
                continue
            if not status.isDirectory():
                if _native.is_data_file(name, self._format):
                    self._add_file(status)
                else:
                    self.skipped.append(path.toString())
            elif _native.is_internal_directory(name) or (
                (children := self._list_directory(path)).keys() >= PUBLISHED_FILE_NAMES
            ):
                self.skipped.append(f"{path.toString()}/")
            else:
                self._refuse_table(path, path)
                self._add_entries(children)


def _add_file_contents(admission: _native.Admission, _: int, rows: pa.RecordBatch) -> None:
    row = rows.select(["path", "content", "size", "modified", "read_modified"]).to_pylist()[0]
    if (len(row["content"]), row["read_modified"]) != (row["size"], row["modified"]):
        raise IndentureError("io", f"can't read {row['path']}: the file changed during the run")
    admission.add_bytes(row["path"], row["content"])
