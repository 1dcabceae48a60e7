"""The README's chart of time against accuracy, as SVG.

It has no background, and its colours are of middle lightness, to suit light and dark pages.
"""

import math
from collections.abc import Iterator, Sequence
from html import escape

from benchmarks.harness import duration
from benchmarks.speed import Entry

WIDTH, HEIGHT = 760, 400
LEFT, RIGHT, TOP, BOTTOM = 56, WIDTH - 16, 44, HEIGHT - 48
INK = "#747d88"
COLOURS = {
    "bayesift": "#2f7de1",
    "Vowpal Wabbit": "#c4650f",
    "fastText": "#a05fd0",
    "scikit-learn": "#24915f",
}


def seconds_of(entry: Entry) -> float:
    return entry.result.train_seconds + entry.result.predict_seconds


def text(x: float, y: float, words: str, anchor: str = "middle", style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}"{style}>{escape(words)}</text>'


def line(x1: float, y1: float, x2: float, y2: float) -> str:
    return f'<path d="M{x1:.0f} {y1:.0f}L{x2:.0f} {y2:.0f}" stroke="{INK}" opacity="0.25"/>'


class Axes:
    """Time on a logarithmic scale to the right, and accuracy upward."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        times = [seconds_of(entry) for entry in entries]
        points = [100 * entry.result.accuracy for entry in entries]
        self.soonest, self.latest = min(times) / 2, max(times) * 2
        self.lowest, self.highest = 2 * math.floor(min(points) / 2), math.ceil(max(points) + 0.7)

    def x(self, seconds: float) -> float:
        return LEFT + (RIGHT - LEFT) * math.log(seconds / self.soonest, self.latest / self.soonest)

    def y(self, points: float) -> float:
        return BOTTOM - (BOTTOM - TOP) * (points - self.lowest) / (self.highest - self.lowest)

    def draw(self) -> Iterator[str]:
        for seconds in (0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100):
            if self.soonest < seconds < self.latest:
                yield line(self.x(seconds), TOP, self.x(seconds), BOTTOM)
                yield text(self.x(seconds), BOTTOM + 18, f"{seconds} s")
        for points in range(self.lowest, self.highest + 1, 2):
            yield line(LEFT, self.y(points), RIGHT, self.y(points))
            yield text(LEFT - 8, self.y(points) + 4, f"{points}%", "end")
        yield text(8, TOP - 22, "accuracy on IMDB", "start")
        caption = "time to train on 25,000 reviews and label as many (logarithmic; left is faster)"
        yield text((LEFT + RIGHT) / 2, HEIGHT - 8, caption)


def series(axes: Axes, tool: str, entries: Sequence[Entry]) -> Iterator[str]:
    """Our labels and a peer's last stand above their points, and the others below."""
    colour, ours = COLOURS[tool], tool == "bayesift"
    style = f' fill="{colour}"' + (' font-weight="bold"' if ours else "")
    for entry in entries:
        x, y = axes.x(seconds_of(entry)), axes.y(100 * entry.result.accuracy)
        figures = duration(seconds_of(entry))
        yield (
            f'<circle cx="{x:.0f}" cy="{y:.0f}" r="{7 if ours else 5}" fill="{colour}">'
            f"<title>{tool}: {figures}</title></circle>"
        )
        setting = entry.setting.strip("`").removeprefix("--kind ").replace(" of pairs and", " +")
        above = ours or entry is entries[-1]
        yield text(x, y - 13 if above else y + 19, setting, style=style)


def legend(tools: Sequence[str]) -> Iterator[str]:
    x = RIGHT - sum(34 + 7.5 * len(tool) for tool in tools)
    for tool in tools:
        yield f'<circle cx="{x + 14:.0f}" cy="{TOP - 27}" r="5" fill="{COLOURS[tool]}"/>'
        yield text(x + 25, TOP - 22, tool, "start", f' fill="{COLOURS[tool]}" font-weight="bold"')
        x += 34 + 7.5 * len(tool)


def svg(entries: Sequence[Entry]) -> str:
    axes, tools = Axes(entries), list(dict.fromkeys(entry.tool for entry in entries))
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{HEIGHT}" '
        f'viewBox="0 0 {WIDTH} {HEIGHT}" font-family="sans-serif" font-size="13" fill="{INK}">',
        "<title>Time and accuracy on IMDB</title>",
        *axes.draw(),
        *legend(tools),
    ]
    for tool in tools:
        parts += series(axes, tool, [entry for entry in entries if entry.tool == tool])
    return "\n".join([*parts, "</svg>\n"])
