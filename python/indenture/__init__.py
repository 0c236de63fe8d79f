"""Data contracts for Polars: exact admission of nested JSON, and pivots that lose nothing."""

from indenture.batch import Batch, Counts
from indenture.contract import Contract, Packed, RoundTrip, load
from indenture.errors import ContractError, IndentureError, RefusedError

__all__ = [
    "Batch",
    "Contract",
    "ContractError",
    "Counts",
    "IndentureError",
    "Packed",
    "RefusedError",
    "RoundTrip",
    "load",
]
