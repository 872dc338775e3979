"""Which learned rule `solve` takes for objectives whose terms join more than two bits."""

_LARGE = 1500  # bits


def rule_for(size: int) -> str:
    """`nk-rule` was trained on a few hundred bits, and falls behind annealing on thousands."""
    return "nk-rule" if size < _LARGE else "graph-rule"
