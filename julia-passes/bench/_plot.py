"""Draws curves on logarithmic axes, as SVG, each in a panel of its own."""

import math
from collections.abc import Iterator, Mapping, Sequence
from xml.sax.saxutils import escape

Curve = Sequence[tuple[float, float]]

_COLUMNS = 6
_WIDTH, _HEIGHT, _GAP, _MARGIN = 110, 110, 32, 50


def _decades(values: Sequence[float]) -> range:
    """The exponents of at least two powers of ten, which enclose `values`."""
    return range(math.floor(math.log10(min(values))), math.floor(math.log10(max(values))) + 2)


def _text(x: float, y: float, text: str, anchor: str = "middle") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{escape(text)}</text>'


class _Axes:
    """Those that all panels share."""

    def __init__(self, curves: Sequence[Curve]) -> None:
        self.xs = _decades([x for curve in curves for x, _ in curve])
        self.ys = _decades([y for curve in curves for _, y in curve])

    def place(self, x: float, y: float) -> tuple[float, float]:
        across = (math.log10(x) - self.xs[0]) / (len(self.xs) - 1)
        up = (math.log10(y) - self.ys[0]) / (len(self.ys) - 1)
        return across * _WIDTH, (1 - up) * _HEIGHT

    def line(self, curve: Curve, style: str) -> str:
        points = " ".join("{:.0f},{:.0f}".format(*self.place(x, y)) for x, y in curve)
        return f'<polyline points="{points}" fill="none" {style}/>'

    def panel(self, title: str, curve: Curve, has_scale: bool) -> Iterator[str]:
        yield f'<rect width="{_WIDTH}" height="{_HEIGHT}" fill="#f4f4f4"/>'
        yield _text(_WIDTH / 2, -4, title)
        for decade in self.xs[:: len(self.xs) - 1]:
            yield _text(self.place(10**decade, 1)[0], _HEIGHT + 11, f"1e{decade}")
        for decade in self.ys if has_scale else ():
            yield _text(-4, self.place(1, 10**decade)[1] + 3, f"{10**decade:g}", "end")
        (first_x, first_y), (last_x, _) = curve[0], curve[-1]
        linear = [curve[0], (last_x, first_y * last_x / first_x)]
        yield self.line(linear, 'stroke="#777" stroke-dasharray="3"')
        yield self.line(curve, 'stroke="#1f5fbf" stroke-width="2"')


def plot(caption: str, curves: Mapping[str, Curve]) -> str:
    """Beside each curve, a dashed line shows linear growth from its first point."""
    axes = _Axes(list(curves.values()))
    width = _MARGIN + _COLUMNS * (_WIDTH + _GAP)
    height = _MARGIN + math.ceil(len(curves) / _COLUMNS) * (_HEIGHT + _GAP)
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}"'
        ' font-family="sans-serif" font-size="11">',
        '<rect width="100%" height="100%" fill="white"/>',
        _text(width / 2, 18, caption),
    ]
    for index, (title, curve) in enumerate(curves.items()):
        row, column = divmod(index, _COLUMNS)
        x, y = _MARGIN + column * (_WIDTH + _GAP), _MARGIN + row * (_HEIGHT + _GAP)
        panel = "".join(axes.panel(title, curve, has_scale=column == 0))
        lines.append(f'<g transform="translate({x},{y})">{panel}</g>')
    return "\n".join([*lines, "</svg>\n"])
