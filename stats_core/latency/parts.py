"""Long arrays cut into consecutive parts, such as endpoints or windows, and worked on all at once.

`cuts` rise from 0 to the array's length, so there is one more of them than there are parts.
"""

from collections.abc import Iterator
from itertools import pairwise, starmap
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from stats_core.results import Estimate

Flags: TypeAlias = NDArray[np.bool_]
Counts: TypeAlias = NDArray[np.int64]


def slices(cuts: Counts) -> Iterator[slice]:
    return starmap(slice, pairwise(cuts.tolist()))


def reduced(operation: np.ufunc, values: NDArray[Any], cuts: Counts) -> NDArray[Any]:
    """Each part's sum, minimum or maximum. An empty part gives 0."""
    filled, flags = cuts[:-1] < cuts[1:], values.dtype == bool
    found = np.zeros(filled.size, np.int64 if flags else values.dtype)
    # Flags add up fastest as bytes, into 32 bits.
    values, wide = (values.view(np.uint8), np.int32) if flags else (values, None)
    found[filled] = operation.reduceat(values, cuts[:-1][filled], dtype=wide)
    return found


def listed(values: NDArray[Any], lows: NDArray[Any], highs: NDArray[Any]) -> list[Estimate]:
    return list(map(Estimate, values.tolist(), lows.tolist(), highs.tolist()))
