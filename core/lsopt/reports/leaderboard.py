"""`lsopt.leaderboard`: rank results, comparing only what may be compared."""

import contextlib
import os
from collections.abc import Sequence
from pathlib import Path

from lsopt.errors import unknown
from lsopt.files import PathLike, claim, write_file
from lsopt.reports import boards
from lsopt.reports.best_known import Given
from lsopt.reports.comparison import Sources, gather
from lsopt.reports.standings import PARTS, Standings, rules_of, tables_of


class Leaderboard(Standings):
    """What `leaderboard` returns: `tables`, their `overview`, and the files that were `left_out`.

    Example:
        >>> board = lsopt.leaderboard("results")
        >>> board.tables[0].rows[0].name, board.overview.mean_ranks
    """

    def render(self, format: str = "terminal") -> str:
        """Write the board as text.

        Args:
            format: terminal, markdown, csv, json, latex or html.

        Returns:
            The text of a whole file.

        Example:
            >>> print(lsopt.leaderboard("results", show="summary").render("latex"))
        """
        return boards.renderer(format)(self)


def leaderboard(
    sources: Sources,
    *,
    against: str | None = None,
    test: str = "t",
    relative: bool | None = None,
    best_known: Given | None = None,
    tolerance: float = 0.0,
    show: str | Sequence[str] = (),
    out: PathLike | Sequence[PathLike] = (),
    force: bool = False,
) -> Leaderboard:
    """Rank results. They share a table only if they had the same instances, starts and budget.

    Args:
        sources: Results, result files, or folders of them.
        against: The method that the others are tested against. By default it is the tuned baseline search.
        test: "t" or "wilcoxon". Both take the training seeds into account.
        relative: Whether to compare scores relative to each instance's best. By default that is done
            where instances are of unlike size or some episodes are infeasible.
        best_known: Best known objectives: a CSV file, a number, or a dict by the name of an instance or
            a problem. They add the gap, the success rate and the time to the target.
        tolerance: The gap within which an episode has reached the target, such as 0.01 for 1%.
        show: Any of "summary" (methods by problems), "rankings" and "instances". By default the rankings,
            under a summary if there are several.
        out: Files to write, each in the format that its ending names: .txt, .md, .csv, .json, .tex, .html.
        force: Whether to overwrite them.

    Returns:
        The leaderboard.

    Example:
        >>> board = lsopt.leaderboard("results", best_known="best.csv", out=["board.html", "board.tex"])
        >>> print(board.render())
    """
    rules = rules_of(test, tolerance, best_known)
    asked = [part.lower() for part in ([show] if isinstance(show, str) else show)]
    if strange := [part for part in asked if part not in PARTS]:
        raise unknown("part of a leaderboard", strange[0], PARTS)
    paths = dict.fromkeys(map(Path, [out] if isinstance(out, str | os.PathLike) else out))
    formats = {path: boards.format_of(path) for path in paths}
    with contextlib.ExitStack() as stack:
        for path in paths:
            stack.enter_context(claim(path, force))
        groups, left_out = gather(sources)
        tables = tables_of(groups, rules, against, best_known, relative)
        board = Leaderboard(tables, left_out, rules, tuple(part for part in PARTS if part in asked))
        texts = {path: board.render(format) for path, format in formats.items()}
        for path, text in texts.items():
            # Without the mark, Excel takes a CSV file for the local code page.
            write_file(path, text.encode("utf-8-sig" if formats[path] == "csv" else "utf-8"))
    return board
