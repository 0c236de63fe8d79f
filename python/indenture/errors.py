"""The errors that stop a call. An invalid record is not an error: it is in a batch's `rejected`."""

from collections.abc import Sequence


class IndentureError(Exception):
    """Its `code` is `io`, `usage`, `round_trip`, or that of a subclass."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return f"error[{self.code}]: {self.message}"


class ContractError(IndentureError):
    """The contract is invalid or can't be read. Its `code` is `contract`."""

    def __str__(self) -> str:
        return self.message


class RefusedError(IndentureError):
    """An entire table doesn't meet its contract. Its `code` is the one that the command line prints."""

    def __init__(
        self, code: str, message: str, count: int = 0, rows: Sequence[int] = (), rank: int = 0
    ) -> None:
        super().__init__(code, message)
        self.count = count
        """The number of occurrences, or 0 if the refusal applies to the entire table."""
        self.rows = list(rows)
        """The first few affected row numbers, counted from 1."""
        self.rank = rank
        """Of several refusals, the one with the lowest rank is raised."""

    def __str__(self) -> str:
        rows = f" ({self.count} in all, first at rows {self.rows})" if self.rows else ""
        return super().__str__() + rows
