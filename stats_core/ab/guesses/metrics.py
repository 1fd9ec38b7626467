"""Which columns hold results, which of them decides, and what their blanks and sums mean."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import special

from stats_core.ab.checks import CAUTION_BELOW
from stats_core.ab.layout import MOST_LEVELS
from stats_core.ab.rates import compare_rates
from stats_core.ab.summaries import RUNNING, SEGMENTS, Summary, is_average, opposite, restates
from stats_core.ab.units import is_binary
from stats_core.columns import Kind, as_floats, columns_of, find_column, has_words, kind, name_words
from stats_core.messages import InputError, msg
from stats_core.roles import Guess, direction, is_period, positive_class, weigh

_CONVERSIONS = (*name_words("conversion conversions converted convert cvr"), "chuyển đổi")
_PURCHASES = (*name_words("purchase purchases purchased bought buyers order orders ordered"), "mua hàng")
_OUTCOMES = (
    *_CONVERSIONS,
    *_PURCHASES,
    *name_words("signup signups retention retained revenue sales spend outcome response result"),
    "doanh thu",
)
_TRAITS = name_words("age tenure year zip gender sex male female income weekday hour day month tuổi")
_EARLIER = name_words("pre before prior previous past baseline")
_INFERENCES = name_words("ci p pvalue z stat statistic lift uplift")
_BEYOND_CHANCE = 15  # other values that a group would hold if it were like the rest
_MOST_GRADES = 10
_MOST_BLANK = 0.05
_FEWEST_DAYS_TO_JUDGE = 6


def no_metric() -> InputError:
    return InputError(
        msg(
            "No column holds a result to compare, such as 0 and 1 for a conversion. "
            "If this is a list of assignments, add the file of orders or events."
        )
    )


def in_words(probe: pd.DataFrame, arm: str) -> list[str]:
    """Text columns of two values that occur in each group, and so could say who converted."""
    names = [name for name in columns_of(probe, Kind.TEXT) if name != arm and probe[name].nunique() == 2]
    return [name for name in names if probe.groupby(arm)[name].nunique().max() == 2]


def summary_metrics(summary: Summary, numbers: Sequence[str], arm: str) -> list[str]:
    """The columns of summary rows that are results: not the users, a spread, or another column restated."""
    if summary.outcomes:
        return summary.outcomes
    frame, users, partners = summary.frame, summary.users, summary.companions
    helpers = {helper for name in numbers for helper in partners[name] if helper != name}
    names = [name for name in numbers if name not in helpers and kind(frame[name]) is Kind.NUMBER]
    names = [name for name in names if not has_words(name, *_INFERENCES)]
    names = [name for name in names if not opposite(name, names) and not (frame[name] == frame[users]).all()]
    # A lift is blank for the control, and a p-value is the same in each group's row.
    by_group = frame[names].groupby(frame[arm])
    names = [name for name in names if by_group[name].count().min() and frame[name].nunique() > 1] or names
    plain = [
        name
        for name in names
        if partners[name].sd or not (is_average(name) or frame[name].between(0, 1, "neither").all())
    ]
    names = [
        name
        for name in names
        if name in plain or not any(restates(frame, name, other, users) for other in plain)
    ]
    # A sheet may hold both each day's numbers and their running totals.
    return [name for name in names if has_words(name, *RUNNING) == has_words(users, *RUNNING)] or names


def guess_metric(probe: pd.DataFrame, names: Sequence[str], arm: str | None, summary: bool) -> Guess[str]:
    """A conversion is the primary metric by custom. Otherwise one settles only where nothing rivals it."""
    if not names:
        raise no_metric()
    ranked = by_likelihood(probe, names, arm)
    results = [name for name in ranked if is_result(probe, name, arm)]
    known = [name for name in results if is_outcome(name) or kind(probe[name]) is Kind.TEXT]
    rates = [name for name in known if summary or is_yes_no(probe[name])]
    for words in (_CONVERSIONS, _PURCHASES):
        if customary := [name for name in rates if has_words(name, *words) and direction(name).settled]:
            return weigh(customary, ranked)
    # Among one user's values, a lone yes/no that is named as a goal outweighs any unnamed amounts.
    yes_no = [name for name in results if not summary and is_yes_no(probe[name])]
    is_goal = len(known) == 1 and known == yes_no and is_gain(known[0])
    # What never varies in one group may be what the others were given, or a result that it never had.
    doubtful = [name for name in ranked if name not in results and is_result(probe, name)]
    if not known and arm and any(not describes_groups(probe, arm, name) for name in doubtful):
        return weigh([], ranked)
    return weigh((known or results) if len(results) == 1 or is_goal else [], ranked)


def by_likelihood(probe: pd.DataFrame, names: Sequence[str], arm: str | None) -> list[str]:
    """Results tend to follow the groups. Of "retention_1" and "retention_7", the later counts."""
    place = {name: at for at, name in enumerate(probe.columns.tolist())}

    def key(name: str) -> tuple[object, ...]:
        named = next((at for at, word in enumerate(_OUTCOMES) if has_words(name, word)), len(_OUTCOMES))
        early = arm is not None and place[name] < place[arm]
        doubts = not is_result(probe, name, arm), named, not is_outcome(name), is_average(name)
        return *doubts, name.lower() != "yes", early, -place[name]

    return sorted(names, key=key)


def is_outcome(name: str) -> bool:
    return has_words(name, *_OUTCOMES) or direction(name).settled


def is_gain(name: str) -> bool:
    goal = direction(name)
    return goal.settled and goal.value == "higher"


def is_result(probe: pd.DataFrame, name: str, arm: str | None = None) -> bool:
    """Not so for a trait, a time, a value from before the test, or words that do not read as yes and no.

    With `arm`, neither is a column that only records what its group was given.
    """
    if arm and not is_outcome(name) and depends_on(probe, name, arm):
        return False
    if kind(probe[name]) is Kind.TEXT:
        return is_outcome(name) or positive_class(probe[name]).settled
    describes = is_trait(name) and not (
        is_period(name) and ((as_floats(probe[name]) % 1 > 0).any() or name_words(name) == ("time",))
    )
    return not has_words(name, *_EARLIER) and not (describes and not is_outcome(name))


def is_trait(name: str) -> bool:
    """Whether a name says who or when, and so neither what was shown nor what happened."""
    return is_period(name) or (name_words(name) or ("",))[-1] in _TRAITS or name in SEGMENTS


def depends_on(probe: pd.DataFrame, name: str, arm: str) -> bool:
    """Whether a column never varies in some group, as "opened" among those who were sent no e-mail."""
    for _, own in probe[name].dropna().groupby(probe[arm]):
        if own.nunique() == 1 and len(own) * probe[name].dropna().ne(own.iloc[0]).mean() >= _BEYOND_CHANCE:
            return True
    return False


def describes_groups(probe: pd.DataFrame, arm: str, name: str) -> bool:
    """Whether each group has one value other than zero, as with its size. Rare events are zero in a probe."""
    return bool(probe[name].any() and probe.groupby(arm)[name].nunique().max() == 1)


def is_yes_no(column: pd.Series) -> bool:
    return kind(column) is Kind.TEXT or is_binary(np.nan_to_num(as_floats(column)))


def pre_period_column(metric: str, names: Sequence[str]) -> str | None:
    """The same metric from before the test, such as "revenue_before"."""
    own = set(name_words(metric)) - {"post", "after"}
    pre_period = [
        name for name in names if name != metric and set(name_words(name)) - {*_EARLIER, "period"} == own
    ]
    return find_column(pre_period, *_EARLIER)


def segment_columns(probe: pd.DataFrame, arm: str, besides: Sequence[str | None]) -> tuple[str, ...]:
    names = [
        name for name in columns_of(probe, Kind.TEXT) if name not in besides and has_words(name, *SEGMENTS)
    ]
    groups = {name: probe.groupby(name)[arm].nunique() for name in names if name != arm}
    fitting = [name for name, each in groups.items() if 2 <= len(each) <= MOST_LEVELS and each.max() > 1]
    return tuple(fitting[:3])


def guess_blanks(frame: pd.DataFrame, arm: str, deciding: Sequence[str]) -> Guess[bool]:
    """Blanks may mean zero where a column has no zeros, and they matter where groups differ in them."""
    for name in deciding:
        blank = frame[name].isna()
        if not blank.any():
            continue
        values = as_floats(frame[name])[~blank.to_numpy()]
        has_zeros = bool((values == 0).any())
        levels, sizes = np.unique(values[:10_000], return_counts=True)
        if not has_zeros and 2 < len(levels) <= _MOST_GRADES and sizes.argmax() > 0:
            continue  # a scale of grades has no zero
        counts = blank.groupby(frame[arm]).agg(["sum", "size"]).sort_values("sum").to_numpy().tolist()
        differ = (compare_rates(counts[0], counts[-1]).p_value or 0) < CAUTION_BELOW
        if differ or (blank.mean() >= _MOST_BLANK and not has_zeros):
            why = msg(
                "“{column}” is blank in {share:.0%} of the rows.", column=name, share=float(blank.mean())
            )
            return Guess(not has_zeros, "open", why=why)
    return Guess(False, "evidence")


def overdispersed(frame: pd.DataFrame, arm: str, day: str, metric: str, users: str) -> bool:
    """Whether the gap between two groups swings from day to day more than counts of users could."""
    known = frame[frame[metric].notna() & (frame[users] > 0)]
    sums = known.pivot_table([metric, users], day, arm, "sum").dropna()
    if sums.shape[1] < 4 or len(sums) < _FEWEST_DAYS_TO_JUDGE:
        return False
    x, n = (sums[name].to_numpy(float)[:, :2] for name in (metric, users))
    pooled = (x.sum(axis=1) + 0.5) / (n.sum(axis=1) + 1)
    gaps, weights = np.diff(x / n).ravel(), 1 / (pooled * (1 - pooled) * (1 / n).sum(axis=1))
    chi_square = weights @ (gaps - np.average(gaps, weights=weights)) ** 2  # Cochran's Q
    return bool(special.chdtrc(len(gaps) - 1, chi_square) < 1e-4)
