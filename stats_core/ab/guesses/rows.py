"""What one row is: a user, one of a user's events, or a sum over many users. And which day it is of."""

from collections.abc import Collection, Sequence
from itertools import takewhile

import pandas as pd

from stats_core.ab.checks import INVALID_BELOW, split_test
from stats_core.ab.guesses.metrics import is_gain, is_yes_no
from stats_core.ab.summaries import MONEY, RUNNING, is_average, opposite, period_column, restates, tallied
from stats_core.ab.units import user_codes
from stats_core.columns import (
    Kind,
    as_floats,
    columns_of,
    find_column,
    has_words,
    kind,
    name_words,
    numeric_columns,
)
from stats_core.messages import msg
from stats_core.roles import (
    Guess,
    direction,
    identifiers,
    is_period,
    names_user,
    probe_of,
    time_column,
    user_column,
    weigh,
)
from stats_core.tables import Table

_MOST_SUMMARY_ROWS = 100_000
_USERS = (
    *name_words("users visitors participants customers recipients exposures denominator"),
    *("sample size", "người dùng", "số khách hàng"),
)
_COUNTS = name_words("n count freq frequency total size")
# Small numbers under these names are what one user did, and large ones are what a group did.
_TRAFFIC = (*name_words("sessions visits views pageviews impressions sent trials"), "lượt truy cập")
_SMALLEST_DENOMINATOR = 30


def guess_unit(table: Table, frame: pd.DataFrame, arm: str) -> Guess[str | None]:
    """What was randomised. Values that repeat, yet each stay in one group, mark clusters of rows."""
    probe = probe_of(frame)
    user, ids = user_column(table, besides=arm), identifiers(table)
    if user and _mostly_in_several_groups(frame, user, arm):
        why = msg(
            "Most values of “{column}” are in more than one group. If they are the same people, this is "
            "not an A/B test. If the IDs start again in each group, choose “None”.",
            column=user,
        )
        return Guess(user, "open", (None,), why)
    # A strong effect also keeps a result's values apart.
    labels = [name for name in probe.columns.tolist() if name in ids or not direction(name).settled]
    clusters = [name for name in labels if name != arm and _is_cluster(probe[name], probe[arm])]
    clusters.sort(key=lambda name: probe[name].nunique())
    if not clusters or clusters[0] == user or (user in clusters and clusters[0] not in ids):
        return Guess(user, "evidence")
    if clusters[0] in ids:
        return Guess(clusters[0], "evidence")
    why = msg("Each value of “{column}” has several rows, all in one group.", column=clusters[0])
    return Guess(clusters[0], "open", (*clusters[1:], user), why)


def _mostly_in_several_groups(frame: pd.DataFrame, user: str, arm: str) -> bool:
    some = frame[user].isin(frame[user].iloc[:: len(frame) // 200 + 1].dropna().unique())
    return bool((frame.loc[some, [user, arm]].groupby(user)[arm].nunique() > 1).mean() > 0.5)


def _is_cluster(column: pd.Series, arms: pd.Series) -> bool:
    if kind(column) in (Kind.TIME, Kind.YES_NO) or (kind(column) is Kind.NUMBER and (column % 1 > 0).any()):
        return False
    pairs = pd.DataFrame({"value": column.to_numpy(), "arm": arms.to_numpy()}).dropna()
    values, repeats = pairs["value"].nunique(), int(pairs["value"].duplicated().sum())
    crossings = len(pairs.drop_duplicates()) - values
    # By chance, a repeat would land in the same group only as often as that group's share.
    chance = (pairs["arm"].value_counts(normalize=True) ** 2).sum()
    many = values >= 3 * arms.nunique() and repeats * (1 - chance) >= 8
    repeated = pairs["value"][pairs["value"].duplicated()].nunique()
    return bool(many and repeated >= 6 and crossings <= 0.1 * (1 - chance) * repeated)


def guess_repeats(frame: pd.DataFrame, arm: str, unit: str, metric: str) -> Guess[str] | None:
    """How a unit's rows become one value, or `None` where next to none has several."""
    is_user = names_user(unit) or has_words(unit, "session") or name_words(unit) == ("id",)
    adds_up = (has_words(metric, *MONEY) or is_gain(metric)) and not is_average(metric)
    if is_user and (adds_up or is_yes_no(frame[metric])):
        return None
    if user_codes(frame[unit]) is None:
        return None
    rows = frame.drop_duplicates().groupby([unit, arm], observed=True).size()
    if (rows > 1).mean() < 0.02:
        return None
    return Guess("average", "evidence" if rows.min() == rows.max() else "open")


def has_user_ids(table: Table, frame: pd.DataFrame, arm: str) -> bool:
    """In a language with no plural, one name fits a user's ID and a count of users, and the rows decide."""
    user = user_column(table)
    return bool(user and not (find_column([user], *_USERS, exact=True) and is_summary(frame, arm)))


def is_summary(frame: pd.DataFrame, arm: str) -> bool:
    """Whether the groups have one row each, or one each for the same days or segments."""
    if len(frame) > _MOST_SUMMARY_ROWS:
        return False
    if not frame[arm].dropna().duplicated().any():
        return True

    def in_each_group(keys: list[str]) -> bool:
        return bool((frame.groupby(keys, dropna=False)[arm].transform("nunique") > 1).mean() > 0.6)

    periods = [name for name in numeric_columns(frame) if is_period(name)]
    keys = [
        name
        for name in (*columns_of(frame, Kind.TEXT, Kind.TIME), *periods)
        if name != arm and in_each_group([name])
    ]
    numbers = [name for name in numeric_columns(frame, yes_no=True)[:20] if name not in (arm, *keys)]
    return any(
        each and not frame.duplicated([arm, *each]).any() and in_each_group(each)
        for each in (keys, *([*keys, name] for name in numbers))
    )


def guess_users(frame: pd.DataFrame, arm: str, numbers: Sequence[str], summary: bool) -> Guess[str | None]:
    """The column that counts each row's users: the denominator. `None` where a row is one observation."""
    probe = probe_of(frame)
    whole = [name for name in numbers if kind(probe[name]) is Kind.NUMBER and _is_count(probe[name])]
    # Beside each user, a file may repeat the size of that user's group.
    sizes = frame[arm].value_counts()
    whole = [name for name in whole if not (probe[name] == probe[arm].map(sizes).astype(float)).all()]
    whole.sort(key=lambda name: has_words(name, *RUNNING))
    denominators = [name for name in whole if probe[name].median() >= _SMALLEST_DENOMINATOR]
    parts = whole if len(whole) > 1 else numbers
    denominators = [
        name for name in denominators if any(_holds(probe, name, part) for part in parts if part != name)
    ]
    if summary and len(numbers) == 1 and len(frame) == 2 * frame[arm].nunique():
        denominators = whole  # each group's two outcomes, and how many had each
    named = (
        find_column(whole, *_USERS, exact=True)
        or next((name for name in whole if opposite(name, whole)), None)
        or find_column([name for name in whole if not direction(name).settled], *_USERS)
        or find_column(whole, *_COUNTS, exact=True)
    )
    if named:
        large = named in denominators and probe[named].min() >= _SMALLEST_DENOMINATOR
        if summary or tallied(probe, named, [arm]) or (large and not has_words(named, "total", "size")):
            return Guess(named, "evidence")
    traffic = [name for name in denominators if has_words(name, *_TRAFFIC)]
    if not summary:
        denominators = [name for name in traffic if probe[name].min() >= _SMALLEST_DENOMINATOR]
    if not denominators:
        return Guess(None, "evidence")
    denominators.sort(key=lambda name: (name not in traffic, -probe[name].median()))
    # After a step that the groups reached unevenly, a later one is even only by luck.
    totals = frame.groupby(arm)[denominators].sum()
    even = list(takewhile(lambda name: split_test(totals[name]).p_value > INVALID_BELOW, denominators))
    why = msg("Choose the step that all users reached. With none, each row counts as one observation.")
    likeliest: list[str | None] = [*even, *[None] * (len(frame) > 3 * frame[arm].nunique()), *denominators]
    stated = [name for name in denominators if _is_denominator(probe, name, numbers)]
    supported = denominators if len(denominators) == 1 and traffic else stated if len(stated) == 1 else []
    return weigh([name for name in supported if name in even], likeliest, why=why)


def _is_denominator(probe: pd.DataFrame, users: str, numbers: Sequence[str]) -> bool:
    """Whether the table's own rates are shares of this column."""
    rates = [name for name in numbers if is_average(name) and name != users]
    parts = [name for name in numbers if name not in (users, *rates) and _holds(probe, users, name)]
    return any(restates(probe, rate, part, users) for rate in rates for part in parts)


def is_earlier_step(probe: pd.DataFrame, name: str, users: str) -> bool:
    """Whether a column is traffic that came before the chosen denominator in a funnel."""
    return has_words(name, *_TRAFFIC) and _holds(probe, name, users)


def _is_count(column: pd.Series) -> bool:
    known = column.dropna()
    return bool(len(known) and ((known % 1 == 0) & (known >= 0)).all() and known.max() > 1)


def _holds(probe: pd.DataFrame, whole: str, part: str) -> bool:
    return not (as_floats(probe[part]) > as_floats(probe[whole])).any()


def guess_day(table: Table, probe: pd.DataFrame, besides: Collection[str], summary: bool) -> str | None:
    """The day of assignment. A date that many users lack, or that has a rival, may be an outcome's."""
    times = [name for name in columns_of(probe, Kind.TIME) if name not in besides]
    filled = [
        name
        for name in times
        if probe[name].notna().mean() > (0.5 if summary else 0.9) and probe[name].nunique() > 1
    ]
    if assigned := find_column(filled, "assigned", "assignment", "exposed", "exposure", "enrolled"):
        return assigned
    found = time_column(table, besides=[name for name in table.frame.columns.tolist() if name not in filled])
    if found.value and (found.settled or summary):
        return found.value
    rest = probe.drop(columns=list(besides), errors="ignore")
    rest = rest.drop(columns=[name for name in times if name not in filled])
    return period_column(rest) if summary else find_column(rest.columns, "day", "date", exact=True)
