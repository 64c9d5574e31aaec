"""Draws the time for one request as an SVG dot chart. A logarithmic scale has no zero for bars to start from."""

import math

from .targets import number

WIDTH, LEFT, RIGHT, TOP, ROW = 820, 320, 50, 48, 30


def draw(times: list[tuple[str, float]]) -> str:
    logs: list[float] = [math.log10(micros) for _, micros in times] or [0]
    low, high = math.floor(min(logs)), math.floor(max(logs) + 0.3) + 1
    bottom: int = TOP + ROW * len(times)

    def across(power: float) -> int:
        return round(LEFT + (power - low) / (high - low) * (WIDTH - LEFT - RIGHT))

    shapes: list[str] = [
        f'<rect width="{WIDTH}" height="{bottom + 36}" fill="#fff"/>',
        '<text x="16" y="28" font-size="15" font-weight="bold">Time for one request (log scale; less is better)</text>',
    ]
    for power in range(low, high + 1):
        x: int = across(power)
        label: str = f"{10 ** power:g} µs" if power < 3 else f"{10 ** (power - 3):,} ms"
        shapes.append(f'<path d="M{x} {TOP}V{bottom}" stroke="#ddd"/>')
        shapes.append(f'<text x="{x}" y="{bottom + 20}" text-anchor="middle" fill="#555">{label}</text>')
    for row, ((what, micros), log) in enumerate(zip(times, logs)):
        x, y = across(log), TOP + ROW * row + ROW // 2
        colour: str = "#0b62c4" if what.startswith("celadmit") else "#555"
        shapes += [
            f'<text x="{LEFT - 12}" y="{y + 4}" text-anchor="end" fill="{colour}">{what}</text>',
            f'<path d="M{LEFT} {y}H{x}" stroke="#ccc"/><circle cx="{x}" cy="{y}" r="6" fill="{colour}"/>',
            f'<text x="{x + 12}" y="{y + 4}" fill="{colour}">{number(micros)} µs</text>',
        ]
    size: str = f'width="{WIDTH}" height="{bottom + 36}"'
    opening: str = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">'
    return "\n".join([opening, *shapes, "</svg>\n"])
