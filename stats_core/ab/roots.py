"""Root finding for plans and intervals."""

from collections.abc import Callable


def solve(rising: Callable[[float], float], low: float, high: float) -> float:
    """Where a rising function crosses zero, or the nearer end if it does not."""
    from scipy.optimize import brentq

    if rising(low) >= 0:
        return low
    return (
        high if rising(high) <= 0 else float(brentq(rising, low, high, xtol=1e-300, rtol=1e-13, maxiter=500))
    )
