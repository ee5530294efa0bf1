#!/usr/bin/env python3
"""Draws the ratios that race.py wrote as an SVG chart: chart.py RATIOS.json > CHART.svg"""

import json
import math
import sys
from pathlib import Path

PEERS = {"cpython": ("CPython 3.14", "#2563eb"), "pypy": ("PyPy", "#d97706"), "c++": ("C++", "#059669")}
LEFT, RIGHT, TOP, ROW = 190, 760, 56, 18
TICKS = [0.125, 0.25, 0.5, 1, 2, 4, 8, 16, 32, 64, 128, 256]


def position(ratio: float) -> float:
    return LEFT + (RIGHT - LEFT) * math.log(ratio / TICKS[0]) / math.log(TICKS[-1] / TICKS[0])


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{words}</text>'


def dot(x: float, y: float, colour: str) -> str:
    return f'<circle cx="{x:.1f}" cy="{y:.0f}" r="4.5" fill="{colour}"/>'


def chart(ratios: dict[str, dict[str, dict[str, float]]]) -> str:
    rows = []
    y = TOP
    for group, peers in ratios.items():
        y += ROW
        rows.append(text(12, y + 4, f"{group}/", 'font-weight="bold"'))
        for program in peers["cpython"]:
            y += ROW
            rows.append(f'<path d="M{LEFT} {y}H{RIGHT}" stroke="#f1f5f9"/>' + text(24, y + 4, program))
            rows += [dot(position(by[program]), y, PEERS[peer][1]) for peer, by in peers.items() if program in by]
    frame = [text(12, 22, "Their time over eml's", 'font-weight="bold"')]
    for index, (name, colour) in enumerate(PEERS.values()):
        frame.append(dot(LEFT + 130 * index, 18, colour) + text(LEFT + 130 * index + 10, 22, name))
    for tick in TICKS:
        colour = "#334155" if tick == 1 else "#e2e8f0"
        frame.append(f'<path d="M{position(tick):.0f} {TOP}V{y + 10}" stroke="{colour}"/>')
        frame.append(text(position(tick), TOP - 8, f"{tick:g}x", 'text-anchor="middle"'))
    size = f'width="{RIGHT + 30}" height="{y + 24}"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12" fill="#0f172a">'
    return "\n".join([head, f'<rect {size} fill="white"/>', *frame, *rows, "</svg>"])


if __name__ == "__main__":
    print(chart(json.loads(Path(sys.argv[1]).read_text())))
