"""A small chart in a cell of a table."""

import math
from dataclasses import dataclass

_LETTERS = "▁▂▃▄▅▆▇█"


@dataclass(frozen=True)
class Bars:
    """`heights` run from 0 to 1. Pages and HTML draw them, and plain text spells them in block letters."""

    heights: tuple[float, ...]

    def __str__(self) -> str:
        return "".join(_LETTERS[math.ceil(each * (len(_LETTERS) - 1))] for each in self.heights).rstrip("▁")
