"""The sentences around a leaderboard's tables."""

from lsopt.reports.boards import formatting
from lsopt.reports.ranking import Row, Table
from lsopt.reports.standings import Standings
from lsopt.reports.statistics import SIGNIFICANT, TESTS

LEVEL = "†"
"""Marks a score that is not significantly below the winner's."""
_RELATIVE = "a score as a share of its instance's best, and 0 if infeasible"


def legend(board: Standings) -> str:
    """What the columns of the rankings mean."""
    sentences = [
        "Higher is better. ± is the 95% interval over test instances and training seeds, and SD the standard "
        "deviation over the seeds. Lead is the paired difference from the reference, and p its "
        f"{TESTS[board.rules.test]} with Holm's correction. Moves, Evals (evaluations) and Time are per "
        "test episode; Train is the training or tuning of one seed."
    ]
    if any(table.scale.is_relative for table in board.tables):
        sentences.append(f"Relative is {_RELATIVE}; where it is shown, ranks, ±, SD and Lead are of it.")
    if any(table.scale.known is not None for table in board.tables):
        near = f"came within {100 * board.rules.tolerance:g}% of" if board.rules.tolerance else "reached"
        sentences.append(
            f"Gap is the shortfall from the best known value, and Success the share of episodes that {near} "
            "it. To target is all that was spent, divided by the successes."
        )
    return " ".join(sentences)


def verdict(table: Table) -> str:
    """One sentence on the winner: its lead over the next method, and over the reference."""
    winner, *others = table.rows
    if not any(row.feasible for row in table.rows):
        return "No method found a feasible solution."
    if not others:
        return ""
    decimals = formatting.measure_places(table)
    tied = [row.name for row in table.rows if row.rank == 1]

    def named(row: Row) -> str:
        return f"{row.name}, the reference," if row.name == table.reference else row.name

    def over(row: Row) -> str:
        p = winner.p_holm if row.name == table.reference else row.p_winner
        doubt = (
            "" if p is None else f" ({formatting.p_equation(p)}{', not significant' * (p >= SIGNIFICANT)})"
        )
        if winner.feasible > row.feasible and not table.scale.is_relative:
            return f"by its feasible share over {named(row).rstrip(',')}"
        # As the table has it, where it does, so that both round alike.
        shown = {row.name: winner.lead, winner.name: row.lead}.get(table.reference or "")
        lead = formatting.fixed(abs(shown or winner.measure - row.measure), decimals)
        return f"by {lead} over {named(row).rstrip(',')}{doubt}"

    beaten = [row for row in others if row.rank > 1]
    rivals = beaten[:1] + [row for row in beaten[1:] if row.name == table.reference]
    leads = " and ".join(map(over, rivals))
    if len(tied) == 1:
        return f"{named(winner)} wins {'in relative score ' * table.scale.is_relative}{leads}."
    return f"{listed(tied)} share first place{', ahead ' * bool(leads)}{leads}."


def listed(names: list[str], most: int = 5) -> str:
    """Names in a sentence."""
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1:,} others"]
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def caption(table: Table) -> str:
    group = table.group
    once = [entry for entry in group.entries if entry.is_policy and len(entry.runs) == 1]
    sentences = [
        f"Test instances: {group.count:,} (fingerprint {group.instances}).",
        f"Starts on each: {group.conditions['starts per instance']:,}.",
        f"Reference: {table.reference or 'none'}.",
        f"Run on: {'; '.join(group.machines)}.",
        "For a policy with one training seed, ± and p leave out the luck of training." if once else "",
    ]
    if table.scale.known is not None:
        counted = (
            "Recorded episodes count until they reach" if table.first_hits else "Episodes count whole toward"
        )
        sentences.append(f"{counted} the target.")
    return " ".join(filter(None, [*sentences, table.apart]))


def summary_caption(board: Standings) -> str:
    overview = board.overview
    relative = [name for name, t in zip(overview.problems, board.tables, strict=True) if t.scale.is_relative]
    where = "" if len(relative) == len(board.tables) else f" on {listed(relative or [''])}"
    sentences = [
        "Mean test scores; higher is better.",
        f"Scores{where} are relative: {_RELATIVE}." if relative else "",
        f"The best of each column is marked, and {LEVEL} is not significantly below it "
        f"({TESTS[board.rules.test]} with Holm's correction, p≥.05).",
    ]
    if overview.mean_ranks and len(overview.mean_ranks) < len(overview.rows):
        sentences.append("Ranks are among the methods that ran on every problem.")
    if overview.friedman_p is not None:
        sentences.append(f"Friedman's test of the ranks: {formatting.p_equation(overview.friedman_p)}.")
    return " ".join(filter(None, sentences))
