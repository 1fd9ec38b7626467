"""From a variant's interval to what to do about it."""

import math
from enum import StrEnum

from stats_core.ab.comparison import Lift, Method
from stats_core.ab.design import Design
from stats_core.results import Conclusion, Estimate, conclude

FEWEST_EVENTS = 10
FEWEST_USERS = 10


class Verdict(StrEnum):
    INVALID = "invalid"
    KEEP_RUNNING = "keep_running"
    SHIP = "ship"
    HARMFUL = "harmful"
    NO_WORTHWHILE_EFFECT = "no_worthwhile_effect"
    INCONCLUSIVE = "inconclusive"


class Reason(StrEnum):
    """Why. With several variants, the one whose reason comes first here speaks for the test."""

    FAILED_CHECK = "failed_check"
    BETTER = "better"
    NO_WORSE = "no_worse"
    EARLY = "early"
    TOO_LITTLE = "too_little"
    UNCLEAR = "unclear"
    TOO_SMALL = "too_small"
    NO_GAIN = "no_gain"
    SMALL_LOSS = "small_loss"
    GUARDRAIL = "guardrail"
    WORSE = "worse"


VERDICTS = {
    Reason.FAILED_CHECK: Verdict.INVALID,
    Reason.BETTER: Verdict.SHIP,
    Reason.NO_WORSE: Verdict.SHIP,
    Reason.EARLY: Verdict.KEEP_RUNNING,
    Reason.TOO_LITTLE: Verdict.KEEP_RUNNING,
    Reason.UNCLEAR: Verdict.INCONCLUSIVE,
    Reason.TOO_SMALL: Verdict.NO_WORTHWHILE_EFFECT,
    Reason.NO_GAIN: Verdict.NO_WORTHWHILE_EFFECT,
    Reason.SMALL_LOSS: Verdict.NO_WORTHWHILE_EFFECT,
    Reason.GUARDRAIL: Verdict.HARMFUL,
    Reason.WORSE: Verdict.HARMFUL,
}


def reason_for(
    comparison: Lift | None, design: Design, threshold: float | None, *, early: bool, breached: bool
) -> Reason:
    """`threshold` is the smallest worthwhile gain, or the largest acceptable loss of a "no worse" test."""
    if comparison is None or comparison.p_value is None:
        return Reason.GUARDRAIL if breached else Reason.TOO_LITTLE
    gain, margin = comparison.difference.scaled(design.sign), threshold or 0
    if design.no_worse:
        shown = _non_inferior(gain, margin, early=early)
    elif (
        design.relative and design.lift and design.solve != "lift" and math.isfinite(comparison.relative.low)
    ):
        shown = _superior(comparison.relative.scaled(design.sign), design.lift)
    else:
        shown = _superior(gain, margin)
    if breached and shown is not Reason.WORSE:
        return Reason.GUARDRAIL
    thin = evidence(comparison) < 1 or math.isinf(gain.high - gain.low)
    return shown or (Reason.TOO_LITTLE if thin else Reason.EARLY if early else Reason.UNCLEAR)


def _superior(gain: Estimate, margin: float) -> Reason | None:
    conclusion = conclude(gain, margin=margin)
    if conclusion is Conclusion.SAME and 0 not in gain:
        return Reason.TOO_SMALL if gain.value > 0 else Reason.SMALL_LOSS
    if conclusion in (Conclusion.BETTER, Conclusion.WORSE):
        return Reason(conclusion)
    return Reason.NO_GAIN if margin and gain.high < margin else None


def _non_inferior(gain: Estimate, margin: float, *, early: bool) -> Reason | None:
    if gain.low > -margin:
        return Reason.BETTER if gain.low > 0 else Reason.NO_WORSE
    # A loss that may still be within the margin is no reason to stop early.
    return Reason.WORSE if gain.high < (-margin if early else 0) else None


def evidence(comparison: Lift) -> float:
    """The data in hand as a share of the least that says anything."""
    a, b = comparison.control, comparison.treatment
    share = min(a.users, b.users) / (1 if comparison.method is Method.DAY_BY_DAY else FEWEST_USERS)
    if a.events is None or b.events is None:
        return share
    events = a.events + b.events
    return min(share, min(events, a.users + b.users - events) / FEWEST_EVENTS)
