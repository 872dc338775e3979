"""The first line of sizes that many graphs and sparse matrices have: `n m`, or `n n m`."""

import contextlib
import re

import lsopt
from lsopt_plugins.formats.entries import Entries
from lsopt_plugins.formats.lines import NUMBER, Header, numbers_of, opening, per_file, quote
from lsopt_plugins.formats.tokens import Tokens

SIZES = rf"(\d+) (\d+)(?: (?!{NUMBER}$)(\S+))?"
"""`n m`, and perhaps one stray word that is not a number."""
MATRIX_SIZES = r"(\d+) \1 (\d+)()"


@per_file
def counted_entries(text: lsopt.Text) -> tuple[Entries, str]:
    """The entries after a line `n m`, and a note on what was unusual."""
    return entries_after(text, SIZES)


def entries_after(text: lsopt.Text, sizes: str) -> tuple[Entries, str]:
    """The entries after a line of this pattern. They count from 1, unless one index is 0 and none is n."""
    body = numbers_of(text)
    header = Header.read(body, sizes, "n m")
    n, count, stray = header.variables(0), header.size(1, "the number of entries"), header.fields[2]
    tokens = Tokens(body, header.end)
    width = 2 if tokens.first_width == 2 else 3
    columns = tokens.values[0::width], tokens.values[1::width]
    from_zero = not all(column.all() for column in columns) and not any(
        (column == n).any() for column in columns
    )
    notes = f"stray {quote(stray)} after the header ignored" * bool(stray), "indices count from 0" * from_zero
    return Entries.read_counted(tokens, n, int(not from_zero), count, width), "; ".join(filter(None, notes))


def starts_with_matrix_sizes(text: lsopt.Text) -> bool:
    """Whether the first line may be `n n m` of the m lines that follow, as in Matrix Market."""
    if re.fullmatch(MATRIX_SIZES, opening(text)[0]):
        with contextlib.suppress(lsopt.InputError):
            return len(entries_after(text, MATRIX_SIZES)[0].pairs) > 0
    return False
