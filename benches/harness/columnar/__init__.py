"""The parts of the `columnar` suite: inputs, the peers' rules, the timed work, and output comparison."""

WORKLOADS = ["frame", "frame-rejects", "parquet", "parquet-rejects", "verify", "restore"]
INTERFACES = ["Rust", "Python", "CLI"]
