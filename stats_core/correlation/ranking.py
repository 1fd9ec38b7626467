"""Pairs of columns with their figures, strongest first."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from stats_core.correlation.arrays import Integers
from stats_core.correlation.uncertainty import Estimates
from stats_core.inference import Floats, benjamini_hochberg


class Link(NamedTuple):
    """One pair of columns. It is `real` if it stands out from noise, and not `signed` with a category."""

    a: str
    b: str
    r: float
    low: float
    high: float
    n: int
    p_value: float
    p_adjusted: float
    real: bool
    signed: bool


@dataclass(frozen=True, eq=False)
class Ranking:
    """Pairs, strongest first, as plain arrays: on a small table pandas costs more than the statistics do.

    `i` and `j` say where a pair's columns stand in `names`. The rest are as in `Link`.
    """

    names: list[str]
    i: Integers
    j: Integers
    estimates: Estimates
    p_adjusted: Floats
    real: NDArray[np.bool_]
    signed: NDArray[np.bool_]

    @classmethod
    def of(
        cls, names: list[str], i: Integers, j: Integers, found: Floats, signed: np.ndarray, confidence: float
    ) -> "Ranking":
        """`found` has the rows of `Estimates`. Pairs without an r are dropped, the rest adjusted together."""
        kept = np.flatnonzero(~np.isnan(found[0]))
        # Rounding keeps equally strong pairs in the table's order, whatever the order of the rows.
        kept = kept[np.argsort(-np.abs(found[0, kept]).round(12), kind="stable")]
        estimates = Estimates(*found.take(kept, axis=1))
        adjusted = benjamini_hochberg(estimates.p_value)
        return cls(names, i[kept], j[kept], estimates, adjusted, adjusted < 1 - confidence, signed[kept])

    def __len__(self) -> int:
        return len(self.i)

    @property
    def top(self) -> Link:
        """The strongest pair that stands out from noise, or else the strongest."""
        return self.links([int(self.real.argmax())])[0]

    def links(self, chosen: slice | Integers | list[int] = slice(None)) -> list[Link]:
        columns = [each[chosen].tolist() for each in (self.i, self.j, *self.figures().values())]
        return [Link(self.names[i], self.names[j], *figures) for i, j, *figures in zip(*columns, strict=True)]

    def places(self, names: list[str]) -> tuple[Integers, Integers]:
        """Where the two columns of each pair stand among other `names`, or −1."""
        wanted = {name: at for at, name in enumerate(names)}
        moved = np.array([wanted.get(name, -1) for name in self.names])
        return moved[self.i], moved[self.j]

    def figures(self) -> dict[str, np.ndarray]:
        """The columns of a table of these pairs, all but their names."""
        verdicts = {"p_adjusted": self.p_adjusted, "real": self.real, "signed": self.signed}
        return self.estimates._asdict() | {"n": self.estimates.n.astype(int)} | verdicts
