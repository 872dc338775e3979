"""Figures as text."""

import math

from lsopt.reports.ranking import Table


def places(table: Table) -> int:
    """The decimals of a table's scores: four significant digits, or more where intervals are finer."""
    rows = [row for row in table.rows if row.feasible == 1] or table.rows
    usual = 3 - math.floor(math.log10(max(abs(row.mean) for row in rows) or 1.0))
    widest = max(row.interval or 0 for row in rows)
    needed = min(-math.floor(math.log10(widest)), usual + 3) if widest else 0
    return min(12, max(0, usual, needed, published_places(table)))


def measure_places(table: Table) -> int:
    """The decimals of what a table is ranked by: enough for two digits of the spread of its rows."""
    usual = 4 if table.scale.is_relative else places(table)
    measures = [row.measure for row in table.rows]
    apart = max(measures) - min(measures)
    return max(usual, min(1 - math.floor(math.log10(apart)), usual + 3)) if apart else usual


def published_places(table: Table) -> int:
    return max(len(f"{row.published or 0:.6f}".rstrip("0").split(".")[1]) for row in table.rows)


def fixed(value: float, decimals: int) -> str:
    return f"{value:z,.{decimals}f}"


def signed(value: float, decimals: int) -> str:
    """With its sign, unless it rounds to zero."""
    return f"{value:+,.{decimals}f}" if round(value, decimals) else fixed(0, decimals)


def p_value(p: float) -> str:
    return "<.001" if p < 0.001 else f"{p:.3f}".lstrip("0")


def p_equation(p: float) -> str:
    return f"p{'' if p < 0.001 else '='}{p_value(p)}"


def share(value: float) -> str:
    """As a percentage that is 0% or 100% only if it is exactly so."""
    if value in (0, 1):
        return f"{value:.0%}"
    return "<0.1%" if value < 0.001 else ">99.9%" if value > 0.999 else f"{value:.1%}"


def count(value: float) -> str:
    rounded = float(f"{value:.3g}")  # first, so that 999.9M becomes 1G
    for limit, unit in ((1e12, "T"), (1e9, "G"), (1e6, "M")):
        if rounded >= limit:
            return f"{rounded / limit:,g}{unit}"
    return f"{value:,.0f}"


def duration(seconds: float) -> str:
    units = ((3600, "h"), (60, "min"), (1, "s"), (1e-3, "ms"))
    size, unit = next(((size, unit) for size, unit in units if seconds >= 0.9995 * size), (1e-6, "µs"))
    return f"{seconds / size:.{1 if seconds < 9.95 * size else 0}f} {unit}"
