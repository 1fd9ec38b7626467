"""A first guess at which column of an experiment's table is which."""

from collections.abc import Sequence
from itertools import islice

import pandas as pd

from stats_core.ab.design import MOST_VARIANTS
from stats_core.ab.layout import CONTROLS, MOST_LEVELS, Layout, group_labels, named_control
from stats_core.ab.tallies import (
    RUNNING,
    SEGMENTS,
    SQUARES,
    companions,
    opposite,
    period_column,
    tallied,
    with_all_users,
)
from stats_core.columns import (
    Kind,
    columns_of,
    find_column,
    has_words,
    is_identifier,
    measure_columns,
    name_words,
    numeric_columns,
)
from stats_core.messages import InputError, msg

_PROBE_ROWS = 5000
_MOST_GUESSED_METRICS = 6


def _names(text: str) -> tuple[str, ...]:
    return tuple(text.split(", "))


_ARM_NAMES = _names("variant, variation, arm, treatment, treat, bucket, ab, cell, nhóm")
_LIKELY_ARM_NAMES = _names("group, version, condition, experiment, test, assignment, phiên bản")
_PEOPLE = _names("user, userid, uid, visitor, customer, player, account, member, client, device")
_OTHER_IDS = _names(
    "anonymous id, cookie id, distinct id, subject id, participant id, person id, email, username, "
    "mã khách hàng, mã người dùng"
)
_COUNTS = _names(
    "users, visitors, participants, customers, recipients, exposures, sample size, n, count, freq, "
    "số người dùng, người dùng, số khách hàng"
)
# Small numbers under these names are what one user did, and large ones are what a group did.
_TRAFFIC = _names("sessions, visits, impressions, sent, trials, lượt truy cập")
_FEWEST_IN_TRAFFIC = 50
_TRAITS = _names("age, tenure, year, zip, gender, sex, income, tuổi")
_OUTCOMES = _names(
    "conversion, conversions, converted, convert, purchased, purchase, purchases, signup, signups, "
    "retention, retained, revenue, spend, sales, orders, clicked, clicks, click, visit, outcome, metric, "
    "value, sum, chuyển đổi, mua hàng, doanh thu"
)
_HARMS = _names(
    "churn, churned, bounce, bounced, error, errors, crash, crashed, crashes, latency, refund, refunded, "
    "refunds, cancelled, canceled, unsubscribe, unsubscribed, complaints, failed, failures, abandoned, "
    "load time, page load, response time, wait time, lỗi, rời bỏ"
)
_EARLIER = _names("pre, before, prior, previous")


def suits(frame: pd.DataFrame) -> bool:
    """Whether a table looks like an experiment. Only a few thousand of its rows are read."""
    probe = _probe(frame)
    arms = _arm_scores(probe)
    return max(arms.values(), default=0) >= 3 and bool(metric_columns(probe, max(arms, key=arms.__getitem__)))


def guess_arm(frame: pd.DataFrame) -> str:
    probe = _probe(frame)
    arms, wide = _arm_scores(probe), _arms_as_columns(probe)
    if wide and not any(score for name, score in arms.items() if name not in wide):
        raise InputError(
            msg(
                "Each group seems to have its own column: {columns}. Stack them, so that one column names "
                "the group and another holds the result.",
                columns=wide,
            )
        )
    if not (arms := arms or _arm_scores(probe, any_kind=True)):
        raise InputError(
            msg(
                "No column names the groups of a test. One is needed with 2 to {most} different values, "
                "such as “control” and “treatment”.",
                most=MOST_VARIANTS + 1,
            )
        )
    return max(arms, key=arms.__getitem__)


def metric_columns(frame: pd.DataFrame, *taken: str | None) -> list[str]:
    """The columns that could be metrics: numbers and yes/no, without blank ones, IDs and those `taken`."""
    names = [name for name in measure_columns(frame, yes_no=True) if name not in taken]
    seen = frame.head(100)[names].notna().any()
    return [name for name, early in zip(names, seen, strict=True) if early or frame[name].notna().any()]


def guess_layout(frame: pd.DataFrame, arm: str | None = None) -> Layout:
    """Guess the columns from their names and values. Where no label says "control", the first is taken."""
    arm = arm or guess_arm(frame)
    labels, probe = group_labels(frame, arm), _probe(frame)
    control = named_control(labels)
    if set(labels) == {0, 1} and set(name_words(arm)) - {"is", "in", "group"} in ({"control"}, {"holdout"}):
        control = labels[1]
    names, rest = frame.columns.tolist(), probe.drop(columns=arm)
    unit, day = guess_unit(rest), guess_day(rest)
    numbers = metric_columns(frame, arm, day, unit)
    keys = [arm, *filter(None, [day, period_column(rest)])]
    users = None if unit else _users_column(frame, numbers, keys)
    if users:
        numbers = _sums(frame, [name for name in numbers if name not in keys], users, keys)
    earlier = [name for name in numbers if has_words(name, *_EARLIER)]
    later = [name for name in numbers if name not in earlier] or numbers
    if not later:
        raise no_metric()
    after_arm = set(names[names.index(arm) :])
    metrics = [name for name in later if name in after_arm or has_words(name, *_OUTCOMES)] or later
    metrics = [name for name in metrics if " ".join(name_words(name)) not in _TRAITS] or metrics
    metric = guess_metric(metrics)
    twins = [name for name in earlier if name != metric and set(name_words(metric)) <= set(name_words(name))]
    return Layout(
        arm=arm,
        control=labels[0] if control is None else control,
        metric=metric,
        others=tuple(name for name in metrics if name != metric)[: _MOST_GUESSED_METRICS - 1],
        before=twins[0] if twins and not users else None,
        unit=unit,
        day=day,
        segments=tuple(
            islice((each for each in columns_of(rest, Kind.TEXT) if _is_segment(probe, each, arm)), 3)
        ),
        users=users,
    )


def no_metric() -> InputError:
    return InputError(msg("No column holds a result to compare, such as 0 and 1 for a conversion."))


def guess_metric(names: Sequence[str]) -> str:
    """The likeliest main metric. Of "retention_1" and "retention_7", the later is the one that counts."""
    wanted = [name for name in names if not opposite(name, names)] or names
    return find_column(reversed(wanted), *_OUTCOMES) or wanted[0]


def sounds_bad(metric: str) -> bool:
    """Whether a metric's name says that lower is better, as "churned" does and "crash_free" does not."""
    return has_words(metric, *_HARMS) and not has_words(metric, "free", "no", "not", "without")


def guess_unit(frame: pd.DataFrame) -> str | None:
    """The ID of the user, and not that of an order or an event."""
    candidates = [name for name in frame.columns.tolist() if has_words(name, *_PEOPLE, "id")]
    ids = [name for name in candidates if is_identifier(frame[name]) or name_words(name) == ("user",)]
    # An "email" with a few values is the message that was sent.
    other = find_column(frame.columns, *_OTHER_IDS, exact=True)
    other = other if other and frame[other].head(_PROBE_ROWS).nunique() > MOST_LEVELS else None
    return find_column(ids, *_PEOPLE) or other or find_column(ids, "id", exact=True)


def guess_day(frame: pd.DataFrame) -> str | None:
    times = [
        name for name in columns_of(frame, Kind.TIME) if not has_words(name, "birth", "signup", "registered")
    ]
    # A time that most users lack is that of an outcome, such as a purchase, and not of their assignment.
    times = [name for name in times if frame[name].head(_PROBE_ROWS).notna().mean() > 0.9]
    # One that never changes is the start of the test, or the day of the export.
    times = [name for name in times if frame[name].min() < frame[name].max()] or times
    named = find_column(times, "assigned", "exposed", "exposure", "day", "date", "timestamp")
    return named or next(iter(times), None) or find_column(frame.columns, "day", "date", exact=True)


def _probe(frame: pd.DataFrame) -> pd.DataFrame:
    """Rows from all through the table, which may be sorted by group, in runs, as groups may alternate."""
    if len(frame) <= _PROBE_ROWS:
        return frame
    run, step = _PROBE_ROWS // 50, (len(frame) - _PROBE_ROWS // 50) / 49
    return frame.iloc[[round(start * step) + row for start in range(50) for row in range(run)]]


def _arm_scores(probe: pd.DataFrame, *, any_kind: bool = False) -> dict[str, int]:
    """How much each column with a few values looks like the groups, by its name and its labels."""
    scores = {}
    texts = set(columns_of(probe, Kind.TEXT))
    for name in probe.columns.tolist():
        vague = set(name_words(name)) <= {*_LIKELY_ARM_NAMES, "id", "name", "user"}
        named = 3 if has_words(name, *_ARM_NAMES) else 2 * (vague and has_words(name, *_LIKELY_ARM_NAMES))
        if named or any_kind or name in texts:
            labels = probe[name].dropna().unique().tolist()
            if 2 <= len(labels) <= MOST_VARIANTS + 1:
                likely = named_control(labels) is not None
                scores[name] = named + likely + 3 * (named_control(labels, CONTROLS) is not None)
                scores[name] += (named == 2 and len(labels) == 2) + 2 * (
                    likely and name_words(name) == ("segment",)
                )
    return scores


def _arms_as_columns(probe: pd.DataFrame) -> list[str]:
    """Columns such as "control" and "treatment" that hold results, unless they mark each row's group."""
    words = {name: set(name_words(name)) for name in numeric_columns(probe, yes_no=True)}
    controls, variants = {*CONTROLS, "a"}, {"treatment", "treated", "variant", "variation", "test", "b", "c"}
    for control in (name for name in words if words[name] & controls):
        stem = words[control] - controls - variants
        alike = [
            name for name in words if words[name] & variants and words[name] - variants - controls == stem
        ]
        found = list(dict.fromkeys([control, *alike]))
        outcome = find_column([name for name in words if name not in found and not stem], *_OUTCOMES)
        if len(found) > 1 and not outcome and not probe[found].sum(axis=1).eq(1).all():
            return found
    return []


def _users_column(frame: pd.DataFrame, numbers: list[str], keys: list[str]) -> str | None:
    """A count of users, in a table that has one row for each group, day and segment."""
    # In a longer table, a "total" is what one user spent, and a "frequency" how often they came.
    vague = ("total", "frequency") if len(frame) <= 2 * frame[keys[0]].nunique() else ()
    name = (
        find_column(numbers, *_COUNTS, exact=True)
        or next((each for each in numbers if opposite(each, numbers) and frame[each].max() > 1), None)
        or find_column(numbers, *_COUNTS[:2])
        or find_column(numbers, *vague, exact=True)
    )
    traffic = find_column(numbers, *_TRAFFIC, exact=True)
    if name is None and traffic and frame[traffic].median() >= _FEWEST_IN_TRAFFIC:
        name = traffic if _summable(frame, numbers, traffic) else None
    if name is None or not frame[name].max() > 1:
        return None
    repeats = frame.duplicated(list({*keys, *columns_of(frame, Kind.TEXT, Kind.YES_NO)})).any()
    # Rows that nothing tells apart are each one user's, unless their counts are too large for that.
    crowds = frame[name].min() >= _FEWEST_IN_TRAFFIC and _summable(frame, numbers, name)
    return name if not repeats or tallied(frame, name, keys) or crowds else None


def _sums(frame: pd.DataFrame, numbers: list[str], users: str, keys: list[str]) -> list[str]:
    """The metrics of summary rows."""
    whole, outcomes = with_all_users(frame, users), tallied(frame, users, keys)
    numbers = [name for name in numbers if name not in outcomes]
    numbers = [name for name in numbers if name != "total" or not frame[name].equals(whole[users])]
    sums = _summable(whole, numbers, users)
    # A sheet may hold both each day's numbers and their running totals.
    alike = [name for name in sums if has_words(name, *RUNNING) == has_words(users, *RUNNING)]
    return alike or sums or outcomes


def _summable(frame: pd.DataFrame, numbers: list[str], users: str) -> list[str]:
    """The columns that count some of a row's users, or that have a sum of squares."""
    partners = companions(frame, users)
    own_counts = {users, *(count for name, (count, _) in partners.items() if has_words(name, "sum"))}

    def is_count(name: str) -> bool:
        known = frame[name].notna()
        column = frame[name][known].astype(float)
        whole = (column % 1 == 0) & column.between(0, frame[users][known])
        return bool(whole.all()) and not has_words(name, "rate", "percent")

    names = [name for name in numbers if name not in own_counts and not has_words(name, *SQUARES)]
    return [name for name in names if partners[name][1] or is_count(name)]


def _is_segment(probe: pd.DataFrame, name: str, arm: str) -> bool:
    if not has_words(name, *SEGMENTS):
        return False
    groups = probe.groupby(name)[arm].nunique()
    return 2 <= len(groups) <= MOST_LEVELS and bool(groups.max() > 1)
