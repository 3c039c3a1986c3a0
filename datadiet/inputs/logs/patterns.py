"""A line as fixed texts with variables between them, and the cutting of lines into those."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

QUOTED = r'[^"\\]*(?:\\.[^"\\]*)*'
ANYTHING = (".*", ".*?")


def up_to(delimiter: str) -> str:
    return f"[^{re.escape(delimiter)}]*"


@dataclass(frozen=True)
class Variable:
    """`shape` is a regular expression without groups, and `after` the fixed text that follows."""

    name: str
    shape: str
    after: str = ""


@dataclass(frozen=True)
class Pattern:
    before: str
    variables: tuple[Variable, ...]

    @cached_property
    def names(self) -> list[str]:
        return [variable.name for variable in self.variables]

    @cached_property
    def steps(self) -> list[str]:
        """The regular expression, in a piece for each variable. Python and RE2 read it alike."""
        return [f"(?s)^{re.escape(self.before)}"] + [
            f"(?P<v{number}>{variable.shape}){re.escape(variable.after)}"
            for number, variable in enumerate(self.variables)
        ]

    @cached_property
    def regex(self) -> re.Pattern[str]:
        return re.compile("".join(self.steps) + "$", re.ASCII)

    def peek(self, line: str) -> dict[str, str] | None:
        """The variables of a single line. Of two with one name, the first counts."""
        found = self.regex.match(line)
        return found and dict(zip(self.names[::-1], found.groups()[::-1], strict=True))

    def first_failure(self, line: str) -> str | None:
        """The name of the variable at which a line stops fitting."""
        for count, name in enumerate([self.names[0], *self.names, self.names[-1]], 1):
            start = "".join([*self.steps, "$"][:count])
            if not pc.match_substring_regex(pa.array([line]), start)[0].as_py():
                return name
        return None

    def split(self, lines: pa.Array, wanted: Collection[str]) -> dict[str, pa.Array]:
        """A column for each wanted variable, NULL for the lines that do not fit."""
        cuts = Cuts(self, lines)
        cuts.at_delimiters()
        cuts.by_regex()
        return {name: cuts.column(self.names.index(name)) for name in self.names if name in wanted}


class Cuts:
    """Where each variable starts and ends in each line, as offsets into the lines' bytes."""

    def __init__(self, pattern: Pattern, lines: pa.Array) -> None:
        self.pattern, self.lines = pattern, lines
        _, offsets, text = lines.buffers()
        self.text = text if text and text.size else pa.py_buffer(b"\n")
        self.bytes = np.frombuffer(self.text, np.uint8)
        self.edges = np.frombuffer(offsets, np.int32, len(lines) + 1, 4 * lines.offset)
        self.bounds = np.empty((len(pattern.variables), len(lines), 2), np.int32)
        self.fits = np.array(lines.is_valid())
        self.places: dict[str, np.ndarray] = {}  # Of each delimiter, in all the bytes.

    def at_delimiters(self) -> None:
        """In nearly every line, each variable ends at the first character that could end it.

        Finding those, and checking what lies between them, costs a fraction of the regex.
        """
        variables, line_ends = self.pattern.variables, self.edges[1:]
        at = self.skip(self.edges[:-1], self.pattern.before)
        for number, variable in enumerate(variables):
            delimiter = next((later.after[0] for later in variables[number:] if later.after), "")
            end = self.find(delimiter, at) if delimiter else line_ends
            self.bounds[number, :, 0], self.bounds[number, :, 1] = at, end
            at = self.skip(end, variable.after)
            if variable.shape == QUOTED and delimiter == '"':
                self.fits &= self.bytes.take(end - 1, mode="clip") != ord("\\")
            elif variable.shape not in (*ANYTHING, up_to(delimiter)) and self.fits.any():
                self.check(number, variable.shape)
        self.fits &= at == line_ends

    def find(self, delimiter: str, starts: np.ndarray) -> np.ndarray:
        """Where the delimiter next is in each line, or else where the line ends."""
        if delimiter not in self.places:
            found = np.flatnonzero(self.bytes == delimiter.encode()[0])
            self.places[delimiter] = np.append(found, len(self.bytes))
        places = self.places[delimiter]
        return np.minimum(places[places.searchsorted(starts)], self.edges[1:])

    def skip(self, at: np.ndarray, fixed: str) -> np.ndarray:
        for byte in fixed.encode():
            self.fits &= (self.bytes.take(at, mode="clip") == byte) & (at < self.edges[1:])
            at = at + 1
        return np.minimum(at, self.edges[1:])

    def check(self, number: int, shape: str) -> None:
        values = self.column(number).dictionary_encode()
        is_right = pc.match_substring_regex(values.dictionary, f"(?s)^(?:{shape})$")
        if is_right.false_count:
            self.fits &= np.asarray(is_right.take(values.indices).fill_null(False))

    def by_regex(self) -> None:
        others = np.flatnonzero(~self.fits)
        if not len(others):
            return
        groups = pc.extract_regex(self.lines.take(others), self.pattern.regex.pattern)
        rows = others[np.asarray(groups.is_valid())]
        at = self.edges[rows] + len(self.pattern.before.encode())
        for number, values in enumerate(groups.drop_null().flatten()):
            end = at + np.asarray(pc.binary_length(values))
            self.bounds[number, rows, 0], self.bounds[number, rows, 1] = at, end
            at = end + len(self.pattern.variables[number].after.encode())
        self.fits[rows] = True

    def stretches(self, bounds: np.ndarray) -> pa.Array:
        """Without a copy: every other text is a line's stretch, and the rest lies between them."""
        offsets = pa.py_buffer(np.append(bounds, self.edges[-1:]))
        return pa.StringArray.from_buffers(2 * len(bounds), offsets, self.text)

    def column(self, number: int) -> pa.Array:
        rows = np.arange(0, 2 * len(self.lines), 2, dtype=np.int32)
        mask = None if self.fits.all() else ~self.fits
        return self.stretches(self.bounds[number]).take(pa.array(rows, mask=mask))
