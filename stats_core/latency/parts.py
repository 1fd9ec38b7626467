"""Long arrays cut into consecutive parts, such as endpoints or windows, and worked on all at once.

`cuts` rise from 0 to the array's length, so there is one more of them than there are parts.
"""

from collections.abc import Iterator
from itertools import pairwise, starmap
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from stats_core.results import Estimate

Flags: TypeAlias = NDArray[np.bool_]
Counts: TypeAlias = NDArray[np.int64]


def slices(cuts: Counts) -> Iterator[slice]:
    return starmap(slice, pairwise(cuts.tolist()))


def reduced(
    operation: np.ufunc, values: NDArray[Any], cuts: Counts, dtype: DTypeLike | None = None
) -> NDArray[Any]:
    """Each part's sum, minimum or maximum. An empty part gives 0."""
    filled = cuts[:-1] < cuts[1:]
    found = np.zeros(filled.size, dtype or values.dtype)
    found[filled] = operation.reduceat(values, cuts[:-1][filled], dtype=found.dtype)
    return found


def counted(flags: Flags, cuts: Counts) -> Counts:
    """How many flags are set in each part."""
    if flags.size > 3000 * cuts.size:  # long parts repay a call each
        return np.array([np.count_nonzero(flags[part]) for part in slices(cuts)])
    return reduced(np.add, flags.view(np.uint8), cuts, np.int32).astype(np.int64)


def listed(values: NDArray[Any], lows: NDArray[Any], highs: NDArray[Any]) -> list[Estimate]:
    return list(map(Estimate, values.tolist(), lows.tolist(), highs.tolist()))
