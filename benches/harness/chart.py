"""Renders the admission speed ratios of a Markdown report as an SVG bar chart, in ascending order."""

import sys
from collections.abc import Iterator
from html import escape

RATIO_HEADING = "Speed against the fastest peer"
TARGET_RATIO = 2
MAX_RATIO = 6
LEFT_MARGIN = 150
PIXELS_PER_UNIT = 80
ROW_HEIGHT = 20
TOP_MARGIN = 50


def parse_ratios(markdown: str) -> Iterator[tuple[float, str]]:
    headings: list[str] = []
    section = ""
    for line in markdown.splitlines():
        cells = [cell.strip() for cell in line.strip("|").split("|")]
        if line.startswith("## "):
            section = line
        elif not line:
            headings = []
        elif "Indenture" in cells:
            headings = cells
        elif (
            RATIO_HEADING in headings and line.startswith("| ") and "--:" not in line and "Parquet" in section
        ):
            yield float(cells[headings.index(RATIO_HEADING)].removesuffix("x")), cells[0]


def render_bar(row_index: int, ratio: float, name: str) -> str:
    top = TOP_MARGIN + row_index * ROW_HEIGHT
    width = round(min(ratio, MAX_RATIO) * PIXELS_PER_UNIT)
    colour = "#3674c4" if ratio >= TARGET_RATIO else "#e9982e"
    return (
        f'<text x="{LEFT_MARGIN - 8}" y="{top + 12}" text-anchor="end">{escape(name)}</text>'
        f'<rect x="{LEFT_MARGIN}" y="{top}" width="{width}" height="{ROW_HEIGHT - 5}" fill="{colour}"/>'
        f'<text x="{LEFT_MARGIN + width + 6}" y="{top + 12}">{ratio:.1f}x</text>'
    )


def render_chart(markdown: str) -> str:
    bars = [render_bar(row_index, *entry) for row_index, entry in enumerate(sorted(parse_ratios(markdown)))]
    width = LEFT_MARGIN + MAX_RATIO * PIXELS_PER_UNIT + 60
    height = TOP_MARGIN + len(bars) * ROW_HEIGHT + 10
    labels = {
        LEFT_MARGIN + PIXELS_PER_UNIT: "the peer",
        LEFT_MARGIN + TARGET_RATIO * PIXELS_PER_UNIT: "our goal",
    }
    gridlines = [
        f'<path d="M{left} {TOP_MARGIN - 4}V{height - 10}" stroke="#1b222c" stroke-opacity=".3"/>'
        f'<text x="{left}" y="{TOP_MARGIN - 8}" text-anchor="middle">{label}</text>'
        for left, label in labels.items()
    ]
    title = f"Speed of admission against the fastest peer. Bars stop at {MAX_RATIO}x."
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" font-size="12"',
            ' font-family="sans-serif" fill="#1b222c"><rect width="100%" height="100%" fill="#fff"/>',
            f'<text x="10" y="18" font-weight="bold">{title}</text>',
            *bars,
            *gridlines,
            "</svg>",
        ]
    )


if __name__ == "__main__":
    print(render_chart(sys.stdin.read()))
