"""The keyword arguments that override a contract's `csv` block."""

from typing import Literal, TypedDict


class CsvOptions(TypedDict, total=False):
    """Each has the values of the contract key of its name. `None` leaves the contract's value."""

    delimiter: str | None
    quote: str | None
    escape: str | None
    header: bool | None
    comment: str | None
    skip_footer: int | None
    encoding: str | None
    decimal_mark: Literal[".", ","] | None
    thousands_separator: str | None
    empty_rows: Literal["keep", "skip"] | None


def format_csv_options(options: CsvOptions) -> list[tuple[str, str]]:
    """The options that are set, each with its value as a contract writes it."""
    for key in options:
        if key not in CsvOptions.__annotations__:
            raise TypeError(f"admit() got an unexpected keyword argument {key!r}")
    return [
        (key, str(value).lower() if isinstance(value, bool) else str(value))
        for key, value in options.items()
        if value is not None
    ]
