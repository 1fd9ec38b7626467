"""Several variants against one control (Dunnett), and the chance that each group is the best."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from scipy import special

from stats_core.ab.comparison import Sample
from stats_core.inference import solve

_GRID = np.linspace(-12, 12, 961)
_MASSES = special.softmax(-(_GRID**2) / 2)


def family_error(z: float, sizes: Sequence[float], sides: int = 2) -> float:
    """The chance that any variant passes `z` when none differs. `sizes` starts with the control's."""
    single = sides * float(special.ndtr(-z))
    variants = np.asarray(sizes[1:], dtype=float)[:, None]
    if len(variants) == 1 or z > 8:
        return min(single * len(variants), 1.0)
    # The variants share the control's noise; given that, they are independent.
    shared = np.sqrt(variants / (variants + sizes[0])).clip(max=0.9995)
    own = np.sqrt(1 - shared**2)
    passes = special.ndtr((shared * _GRID - z) / own) + (sides - 1) * special.ndtr(
        (-shared * _GRID - z) / own
    )
    none = np.log1p(-passes.clip(max=1 - 1e-16)).sum(axis=0)
    return float(np.clip(_MASSES @ -np.expm1(none), single, 1))


@lru_cache(256)
def tail_for(alpha: float, sizes: tuple[float, ...], sides: int = 2) -> float:
    """The chance of a false claim in one direction that each variant may have, for `alpha` in all."""
    if len(sizes) == 2:
        return alpha / sides
    loosest, strictest = -special.ndtri([alpha / sides, alpha / sides / (len(sizes) - 1)])
    return float(
        special.ndtr(-solve(lambda z: 1 - family_error(z, sizes, sides) / alpha, loosest, strictest))
    )


def chance_best(samples: Sequence[Sample], *, higher_is_better: bool = True) -> tuple[float, ...]:
    """The posterior chance that each group is the best, under flat priors."""
    # Each group's posterior on a grid of its quantiles, and at each the chance that the others lie below.
    if all(each.events is not None for each in samples):
        events, users = np.array([(each.events, each.users) for each in samples], dtype=float).T[:, :, None]
        wins = events if higher_is_better else users - events
        shape = wins + 1, users - wins + 1
        below = [special.betainc(*shape, own) for own in special.betaincinv(*shape, special.ndtr(_GRID))]
    else:
        means = np.array([[each.mean - samples[0].mean] for each in samples]) * (
            1 if higher_is_better else -1
        )
        errors = np.sqrt([[each.variance / each.users] for each in samples])
        below = [special.ndtr((own - means) / errors) for own in means + errors * _GRID]
    chances = np.array([_MASSES @ np.delete(each, at, axis=0).prod(axis=0) for at, each in enumerate(below)])
    return tuple((chances / chances.sum()).tolist())
