"""The figures of every round, as a Markdown table and as a chart."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from html import escape
from statistics import median

OURS = "Lectern"


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def spread(values: Sequence[float], unit: str = "") -> str:
    known = [value for value in values if not math.isnan(value)]
    if not known:
        return "no right answer"
    extremes = f" ({number(min(known))}–{number(max(known))})" if len(known) > 1 else ""
    return f"{number(median(known))}{unit}{extremes}"


@dataclass
class Figure:
    work: str
    unit: str
    targets: Mapping[str, float] = field(default_factory=dict)
    """For a peer, the least ratio to it; for Lectern, the most that its own figure may be."""
    rounds: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    wrong: dict[str, list[bool]] = field(default_factory=lambda: defaultdict(list))

    def ratios(self, peer: str) -> list[float]:
        """How many times better Lectern was, round by round."""
        pairs = [pair for pair in zip(self.rounds[OURS], self.rounds[peer], strict=True) if all(it > 0 for it in pair)]
        return [ours / theirs if self.unit.endswith("/s") else theirs / ours for ours, theirs in pairs]

    def peers(self) -> list[str]:
        return [name for name in self.rounds if name != OURS]

    def value(self, name: str) -> str:
        wrong = self.wrong[name]
        return spread(self.rounds[name], f" {self.unit}") + (f", {sum(wrong)} of {len(wrong)} wrong" * any(wrong))

    def lines(self) -> Iterator[list[str]]:
        if not self.peers():
            most = self.targets.get(OURS)
            goal = f"{number(most)} {self.unit}: {outcome(median(self.rounds[OURS]) <= most)}" if most else ""
            yield [self.work, self.value(OURS), "", "", goal]
        for index, peer in enumerate(self.peers()):
            ratios, least = self.ratios(peer), self.targets.get(peer)
            goal = f"{least:g}x: {outcome(median(ratios) >= least)}" if least and ratios else ""
            ours = ["", ""] if index else [self.work, self.value(OURS)]
            yield [*ours, f"{peer} {self.value(peer)}", spread(ratios, "x"), goal]


def outcome(is_met: bool) -> str:
    return "met" if is_met else "**missed**"


def table_line(cells: Sequence[str]) -> str:
    return f"| {' | '.join(cells)} |"


def table_head(*names: str) -> str:
    return f"{table_line(names)}\n{'|---' * len(names)}|"


def chart(figures: Sequence[Figure]) -> str:
    """A bar for each ratio that has a target, on a logarithmic scale from level, with a line for its spread."""
    # A route of our own is a yardstick, not a peer.
    races = [(it, peer) for it in figures for peer in it.peers() if peer in it.targets and not peer.startswith("/")]
    bars = [(it, peer, ratios) for it, peer in races if (ratios := it.ratios(peer))]
    height, ticks = 28 * len(bars) + 60, [2.0**power for power in range(-2, 6)]

    def x(ratio: float) -> int:
        return round(620 + 52 * math.log2(min(max(ratio, ticks[0]), ticks[-1])))

    parts = [f'<rect width="940" height="{height}" fill="#fff"/>']
    parts.append(f'<text x="{x(1)}" y="18" font-weight="bold">Times faster than the peer</text>')
    for tick in ticks:
        parts.append(f'<path d="M{x(tick)} 28V{height - 26}" stroke="{"#555" if tick == 1 else "#ddd"}"/>')
        parts.append(f'<text x="{x(tick)}" y="{height - 10}" text-anchor="middle">{tick:g}x</text>')
    for index, (figure, peer, ratios) in enumerate(bars):
        y, middle = 46 + 28 * index, median(ratios)
        colour = "#2b7a78" if middle >= figure.targets[peer] else "#c9822b"
        parts += [
            f'<text x="505" y="{y + 4}" text-anchor="end">{escape(figure.work.replace("`", ""))} · {peer}</text>',
            f'<path d="M{x(1)} {y}H{x(middle)}" stroke="{colour}" stroke-width="16"/>',
            f'<path d="M{x(min(ratios))} {y}H{x(max(ratios))}" stroke="#111"/>',
            f'<text x="{x(max(*ratios, 1)) + 6}" y="{y + 4}">{number(middle)}x</text>',
        ]
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 940 {height}" font-family="sans-serif" font-size="13">'
    )
    return "\n".join([opening, *parts, "</svg>", ""])
