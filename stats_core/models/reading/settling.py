"""What the readings of predictions and of ready-made scores share."""

from collections.abc import Iterable

from stats_core.messages import InputError, msg
from stats_core.models.inputs import COLUMNS, Layout
from stats_core.models.reading.predictors import Candidates
from stats_core.models.reading.profile import Profile
from stats_core.models.reading.score_columns import metric_name
from stats_core.models.results import Design
from stats_core.roles import Understanding

NO_MODELS = msg(
    "No column looks like a model’s scores or predictions. Choose the columns, "
    "or use “Train and compare” to fit models to this table."
)
_AS_THEY_ARE = ("keys", "truth", "positive", "folds", "cluster", "published", "missing")


def layout_of(found: Understanding) -> Layout:
    design, model, subset = Design(found["design"]), found["model"], found.get("subset")
    columns = found.get("columns") or (found["metric"],)
    metric = found["metric"] if design.has_truth else metric_name(rows_of(found), columns, subset)
    return Layout(
        design,
        columns,
        model=model[0] if len(model) == 1 else model or None,
        metric=metric,
        higher_is_better=found.get("goal") != "lower",
        only=None if subset is None else (found["subset_column"], subset),
        **{name: found[name] for name in _AS_THEY_ARE if name in found.answers},
    )


def rows_of(found: Understanding) -> Profile:
    frame, subset = found.table.frame, found.get("subset")
    return Profile(found.table, frame if subset is None else frame[frame[found["subset_column"]] == subset])


def settle_columns(found: Understanding, candidates: Candidates, among: Iterable[str]) -> tuple[str, ...]:
    why = msg("If these are features and not predictions, use “Train and compare” instead.")
    if not (candidates.possible or "columns" in found.given):
        raise InputError(NO_MODELS)
    guessed = candidates.guess(why if found.get("truth") else None)
    columns: tuple[str, ...] = found.settle(COLUMNS, guessed, list(among))
    if not columns:
        raise InputError(NO_MODELS)
    reasons = dict.fromkeys(candidates.possible, msg("not chosen")) | candidates.left_out
    reasons = {name: why for name, why in reasons.items() if name not in columns}
    for reason in dict.fromkeys(reasons.values()):
        found.leave_out([name for name, why in reasons.items() if why == reason], reason)
    return columns


def other_columns(found: Understanding, *taken: str) -> list[str]:
    return [name for name in found.table.frame.columns if name not in taken]
