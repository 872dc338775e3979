"""The tokeniser of every text format: a stretch of a file as one array of numbers."""

import math
import re
from decimal import Decimal

import numpy as np

import lsopt
from lsopt_plugins.formats.lines import NUMBER, line_at, quote

Where = slice | np.ndarray

_BLOCK = 2**18
_FLOAT_INTEGERS = 2.0**53
_SPACES = bytes.maketrans(b"\t\n\v\f", b"    ")
_SEPARATOR = re.compile(r"\s", re.ASCII)
_WORD = re.compile(r"\S+", re.ASCII)


def exact_number(word: str) -> int | float:
    """A number's value: an int if it is whole, so that no digit is lost."""
    value = float(word)
    if not value.is_integer():
        return value
    return int(value) if abs(value) < _FLOAT_INTEGERS else round(Decimal(word))


class Tokens:
    """The numbers in `text.content[start:stop]`. The one-letter word `infinity`, if given, reads as inf."""

    def __init__(self, text: lsopt.Text, start: int, stop: int | None = None, infinity: str = "") -> None:
        self.text = text
        self._infinity = infinity
        self._count = 0
        self._values = [np.empty(0)]
        self._line_starts = [np.zeros(0, np.int64)]
        self._line_numbers = [np.zeros(0, np.int32)]
        self._line, self._last_line = line_at(text, start), 0
        self._large: list[int | float] = []
        stop = len(text.content) if stop is None else stop
        # Blocks keep the temporary arrays small, whatever the size of the file.
        while start < stop:
            separator = _SEPARATOR.search(text.content, start + _BLOCK, stop)
            end = separator.end() if separator else stop
            self._add_block(start, end)
            start = end
        self.values = np.concatenate(self._values)
        self.line_starts = np.concatenate([*self._line_starts, [self._count]])
        """For each line that holds a token, and for the end, the number of tokens before it."""
        self._lines = np.concatenate(self._line_numbers)
        del self._values, self._line_starts, self._line_numbers

    def _add_block(self, start: int, end: int) -> None:
        block = self.text.content[start:end].encode("ascii", "replace")
        spaced = bytearray(b" " + block.translate(_SPACES) + b" ")
        characters = np.frombuffer(spaced, np.uint8)
        blank = characters == ord(" ")
        starts, ends = (np.flatnonzero(blank[1:] != blank[:-1]) + 1).reshape(-1, 2).T
        first_line, self._line = self._line, self._line + block.count(b"\n")
        if not starts.size:
            return
        self._add_lines(block, starts, first_line)
        infinite = np.zeros(len(starts), bool)
        if self._infinity:
            letters = list((self._infinity + self._infinity.upper()).encode())
            infinite = (ends - starts == 1) & np.isin(characters[starts], letters)
            characters[starts[infinite]] = ord("1")
        other = spaced.translate(None, b" 0123456789+-")
        if other.translate(None, b".eE"):
            raise self._bad_word(start, end)
        try:
            kind = np.float64 if other or (ends - starts).max() > 18 else np.int64
            values = np.loadtxt([spaced.decode()], kind, comments=None, ndmin=1).astype(np.float64)
        except ValueError:
            raise self._bad_word(start, end) from None
        if not np.isfinite(values).all():
            raise self._bad_word(start, end)
        large = np.abs(values) >= _FLOAT_INTEGERS
        spans = zip(starts[large].tolist(), ends[large].tolist(), strict=True)
        self._large += [exact_number(spaced[first:last].decode()) for first, last in spans]
        values[infinite] = np.inf
        self._values.append(values)
        self._count += len(values)

    def _add_lines(self, block: bytes, starts: np.ndarray, first_line: int) -> None:
        """Note the lines whose first token is in this block. Blank lines take no memory."""
        newlines = np.flatnonzero(np.frombuffer(block, np.uint8) == ord("\n")) + 1
        before = np.concatenate([[0], np.searchsorted(starts, newlines), [len(starts)]])
        filled = np.flatnonzero(np.diff(before))
        filled = filled[first_line + filled > self._last_line]  # one may go on from the previous block
        if filled.size:
            self._line_starts.append(self._count + before[filled])
            self._line_numbers.append((first_line + filled).astype(np.int32))
            self._last_line = first_line + int(filled[-1])

    def _bad_word(self, start: int, end: int) -> lsopt.InputError:
        word = next(
            word
            for word in _WORD.finditer(self.text.content, start, end)
            if word[0].lower() != self._infinity
            and not (re.fullmatch(NUMBER, word[0]) and math.isfinite(float(word[0])))
        )
        return self.text.error(line_at(self.text, word.start()), f"{quote(word[0])} is not a finite number.")

    def __len__(self) -> int:
        return self._count

    @property
    def first_width(self) -> int:
        """The number of tokens on the first line."""
        return int(self.line_starts[1]) if len(self) else 0

    def line(self, index: int) -> int:
        """The line of the file that holds a token."""
        return int(self._lines[np.searchsorted(self.line_starts, index, "right") - 1])

    def error(self, index: int, cause: str) -> lsopt.InputError:
        """Build the error for a token, or for the last one if `index` is past the end."""
        return self.text.error(self.line(max(0, min(index, len(self) - 1))) if len(self) else None, cause)

    def integers(self, where: Where, what: str, low: int, high: int) -> np.ndarray:
        """Some tokens, which must be whole numbers from `low` to `high`."""
        values = self.values[where]
        wrong = (values < low) | (values > high) | (values != np.rint(values))
        if wrong.any():
            index = int(np.arange(len(self))[where][wrong.argmax()])
            found = self._infinity if np.isinf(self.values[index]) else f"{self.values[index]:.15g}"
            raise self.error(index, f"{what} must be a whole number from {low} to {high}, not {found}.")
        return values.astype(np.int32)

    def numbers(self, where: Where) -> np.ndarray:
        """Some tokens, as floats; or as Python numbers if a float would round an integer among them."""
        if not self._large:
            return self.values[where]
        large = np.isfinite(self.values) & (np.abs(self.values) >= _FLOAT_INTEGERS)
        numbers = self.values[where].astype(object)
        ranks = np.cumsum(large, dtype=np.int32)[where][large[where]] - 1
        numbers[large[where]] = np.array(self._large, object)[ranks]
        return numbers

    def count_error(self, index: int, found: int, count: int, what: str) -> lsopt.InputError:
        """Build the error for a header's wrong count. `index` is the first missing or surplus token."""
        hint = "; is the file cut?" if found < count else "."
        return self.error(index, f"the header announces {count:,} {what}, and there are {found:,}{hint}")

    def expect_count(self, count: int, what: str, width: int = 1, first: int = 0) -> None:
        """Refuse anything but `count` groups of `width` tokens from `first` to the end."""
        if len(self) != first + count * width:
            raise self.count_error(first + count * width, -((first - len(self)) // width), count, what)

    def expect_width(self, width: int, form: str, first: int = 0, last: int | None = None) -> None:
        """Refuse a line that starts among the tokens `first:last` and does not hold `width` of them."""
        low, high = np.searchsorted(self.line_starts, [first, len(self) if last is None else last])
        starts = self.line_starts[low : high + 1]
        widths = np.diff(starts)
        wrong = widths != width
        if wrong.any():
            row = wrong.argmax()
            raise self.error(int(starts[row]), f"expected {width} numbers ({form}), found {widths[row]}.")
