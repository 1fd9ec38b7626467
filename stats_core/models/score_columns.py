"""In a table of ready-made scores: which columns are scores, what a row is, and which way is better."""

import re
from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from stats_core.columns import SPREAD_WORDS, has_words, name_words
from stats_core.messages import msg
from stats_core.models import names
from stats_core.models.exports import known_goal
from stats_core.models.predictors import Candidates
from stats_core.models.profile import Profile, pairing_keys
from stats_core.models.ranks import MOST_DATASETS
from stats_core.models.results import Design
from stats_core.roles import Direction, Guess, direction, is_total
from stats_core.roles.direction import metric_word

OTHER_METRIC = msg("not the chosen metric")
_NUMBERED = re.compile(r"(?:.*[ _-])?(fold|split|cv|seed|run|trial)[ _-]?\d+(?:[ _-].*)?", re.IGNORECASE)
_TALLIES = name_words("rank ranks win wins ties losses best average avg mean median std total")
_SCORED = (Design.PAIRED, Design.FOLDS, Design.DATASETS, Design.INDEPENDENT)


def score_numbers(profile: Profile, besides: Collection[str] = ()) -> list[str]:
    """The numbers that are neither the spread of a score nor a count of something."""
    numbers = [name for name in profile.numbers if name not in besides]
    plain = [n for n in numbers if not (has_words(n, *SPREAD_WORDS) and profile.sample[n].min() >= 0)]
    return [name for name in plain if not profile.is_counter(name)] or numbers


def side_by_side_scores(profile: Profile, numbers: Sequence[str]) -> Candidates:
    """The columns that hold the same measure of different things. None do, if the table is of metrics."""
    found, sample = Candidates(), profile.sample
    serial = [name for name in numbers if _NUMBERED.fullmatch(name)]
    if len(serial) > 1:
        numbers = serial
    elif any(map(names.is_bare_metric, numbers)):
        return found
    groups: dict[object, list[str]] = {}
    for name in names.metrics(filter(metric_word, numbers)):
        groups.setdefault(names.measure_of(name), []).append(name)
    if alike := [group for group in groups.values() if len(group) > 1]:
        found.sure = [name for name in numbers if name in alike[0]]
        rivals = [group for group in alike[1:] if names.is_headline(group[0])]
        leaders = {_stem(leader(sample[group].mean(), group[0]), group) for group in (alike[0], *rivals)}
        found.doubtful = [name for group in rivals for name in group] * (len(leaders) > 1)
        found.left_out = {name: OTHER_METRIC for name in numbers if name not in found.sure}
        return found
    if len(numbers) < 2 or (groups and not any(map(names.suggests_model, numbers))):
        return found
    sizes = sample[list(numbers)].astype(float).abs().div(len(sample)).sum()
    models = [name for name in numbers if names.suggests_model(name)]
    usual = sizes[models or list(numbers)].quantile(0.5, interpolation="lower")
    for name in numbers:
        level = (usual / 3 <= sizes[name] and sizes[name] / 3 <= usual) or (
            usual <= 1 and sample[name].between(0, 1).all()
        )
        if is_total(name) or names.named([name], ("rank", "diff", "difference", "delta", "best")):
            found.left_out[name] = msg("a summary of the other columns")
        elif name in models or level:
            found.sure.append(name)
        elif names.is_cost(name) or len(models) > 1:
            found.left_out[name] = msg("on another scale than the scores")
        else:
            (found.doubtful if models else found.likely).append(name)
    return found


def closing_tallies(profile: Profile) -> int:
    """How many last rows are a paper's tally of the table, such as mean ranks and wins."""
    columns = side_by_side_scores(profile, score_numbers(profile)).possible
    titles = list(filter(profile.is_text, profile.labels))
    if len(columns) < 2 or not titles or not 3 < len(profile.frame) <= MOST_DATASETS:
        return 0
    scores, k = profile.frame[columns].astype(float), len(columns)
    named = profile.frame[titles[0]].map(lambda label: has_words(label, *_TALLIES)).to_numpy(bool)
    ranks = np.isclose(scores.sum(axis=1), k * (k + 1) / 2, atol=0.01 * k) & scores.ge(1).all(axis=1)
    for count in range(min(6, len(scores) - 3), 0, -1):
        rows, last = scores[:-count], scores[-count:]
        outside = (last.lt(rows.min()) | last.gt(rows.max())).any(axis=1)
        central = last.sub(rows.mean()).abs().lt(rows.std() / 2).all(axis=1)
        if ((named[-count:] & (outside | central)) | (ranks[-count:] & outside)).all():
            return count
    return 0


def are_serial(columns: Sequence[str]) -> bool:
    """Whether columns are numbered as folds or runs."""
    return all(map(_NUMBERED.fullmatch, columns))


def _stem(name: object, group: Sequence[str]) -> frozenset[str]:
    return frozenset(names.words(str(name))) - set(_shared_words(group))


def _shared_words(columns: Sequence[str]) -> list[str]:
    return [word for word in names.words(columns[0]) if all(word in names.words(each) for each in columns)]


def leader(means: pd.Series, metric: str) -> object:
    """The best of some mean scores, by the direction that their metric's name suggests."""
    signed = means.dropna().astype(float) * (1 if direction(metric, means).value == "higher" else -1)
    return signed.idxmax() if len(signed) else None


def guess_metric(
    profile: Profile, numbers: Sequence[str], model: Sequence[str], *, tested: bool
) -> Guess[str]:
    """The headline metric. It is open where another would put a different model first."""
    named = names.metrics(numbers)
    first, *rest = dict.fromkeys([*named, *sorted(numbers, key=names.is_cost)])
    if not named:
        alone = all(map(names.is_cost, rest))
        return Guess(first, "evidence" if alone else "open", tuple(rest))
    rivals = [name for name in named[1:20] if names.is_headline(name) or not metric_word(first)]
    rivals = [name for name in rivals if not (names.mentions(name, names.TRAINING) or names.is_cost(name))]
    if model and tested and rivals:
        means = profile.frame.groupby(list(model))[[first, *rivals]].mean()
        if len({leader(means[name], name) for name in means.columns}) > 1:
            return Guess(first, "open", tuple(rest), msg("These metrics disagree on which model is best."))
    return Guess(first, "evidence", tuple(rest))


def design_of_columns(columns: Sequence[str]) -> Guess[Design]:
    """What each column is, where each row is a model."""
    if len(columns) < 2:
        return Guess(Design.SINGLE, "evidence")
    if match := _NUMBERED.fullmatch(columns[0]):
        return Guess(Design.FOLDS if match[1].lower() in names.FOLD else Design.INDEPENDENT, "evidence")
    why = msg("Each row is a model. Its columns may be data sets, or different metrics of a single run.")
    return Guess(Design.DATASETS, "open", (Design.SINGLE, Design.FOLDS, Design.INDEPENDENT), why)


def design_of_rows(profile: Profile, columns: Sequence[str], model: Sequence[str]) -> Guess[Design]:
    """What one row is, from the columns that label it, or else from the scores themselves."""
    values = profile.sample.reindex(columns=list(columns)).astype(float)
    marks = bool((values.isin([0, 1]) | values.isna()).all(axis=None))
    rows = int(profile.frame.value_counts(list(model)).max()) if model else len(profile.frame)
    questions = questions_in(profile, model)
    if rows == 1:
        return Guess(Design.SINGLE, "evidence")
    # Without a question's name, one of several 0/1 columns may be the truth that the rest predict.
    if marks and (
        len(columns) == 1 or all(metric_word(each) or names.suggests_model(each) for each in columns)
    ):
        return Guess(Design.PAIRED, "evidence")
    if questions and (not names.named(questions, ["id"]) or (rows > 100 and metric_word(columns[0]))):
        return Guess(Design.PAIRED, "evidence")
    for role, design in (
        (names.DATASET, Design.DATASETS),
        (names.FOLD, Design.FOLDS),
        (names.RUN, Design.INDEPENDENT),
    ):
        if profile.named(role):
            return Guess(Design.PAIRED if design == Design.DATASETS and marks else design, "evidence")
    if (named := _design_by_labels(profile, model)) and not marks:
        return Guess(named, "evidence")
    if rows > MOST_DATASETS and metric_word(columns[0]):
        return Guess(Design.PAIRED, "evidence")
    ragged = profile.frame.value_counts(list(model)).nunique() > 1 if model else values.count().nunique() > 1
    if only_repeats(profile) and not ragged:
        return Guess(Design.FOLDS, "evidence")
    likeliest = Design.INDEPENDENT if ragged else Design.FOLDS if rows in (3, 5, 10) else Design.PAIRED
    if model and profile.is_grid(model) and rows <= 30:
        likeliest = Design.SINGLE
    others = [Design.SINGLE] if model else [Design.LABELS if marks else Design.ERRORS]
    return Guess(likeliest, "open", (*_SCORED, *others))


def only_repeats(profile: Profile) -> bool:
    """Whether rows are numbered repeats, which may be splits of one data set: the more careful reading."""
    return bool(profile.named(names.REPEAT)) and not profile.named(names.FOLD)


def _design_by_labels(profile: Profile, model: Sequence[str]) -> Design | None:
    if "fit_time" in profile.frame and "score_time" in profile.frame:  # scikit-learn's cross_validate
        return Design.FOLDS
    for name in [name for name in profile.labels if profile.is_text(name) and name not in model][:1]:
        labels = profile.sample[name].dropna().astype(str).unique()
        if are_serial(list(labels)):
            return design_of_columns(list(labels)).value
        if not model and len(profile.frame) <= 200 and not profile.repeats([name]):
            return Design.DATASETS
    return None


def questions_in(profile: Profile, model: Sequence[str]) -> tuple[str, ...]:
    """The column that names the question. An ID that no two models share, such as a run's, pairs nothing."""
    other_keys = profile.named((*names.DATASET, *names.FOLD, *names.REPEAT, *names.RUN))
    named = [
        name for name in profile.named(names.QUESTION) if not (other_keys and names.named([name], ["id"]))
    ]
    named = [name for name in named if name not in model and not (model and not profile.repeats([name]))]
    return tuple(sorted(named, key=lambda name: name not in profile.ids)[:1])


def guess_keys(
    profile: Profile, design: Design, model: Sequence[str], columns: Sequence[str]
) -> tuple[str, ...]:
    """The columns that say which question, fold or data set a row is about."""
    datasets, folds = profile.named(names.DATASET), profile.named(names.FOLD)
    repeats, questions = profile.named((*names.REPEAT, *names.RUN)), questions_in(profile, model)
    named = {
        Design.PAIRED: questions + datasets if questions else (),
        Design.FOLDS: datasets + repeats + folds,
        Design.DATASETS: datasets or questions,
    }[design]
    if named := tuple(name for name in named if name not in model):
        return named
    if model:
        return pairing_keys(profile, model, columns)
    texts = [name for name in profile.labels if profile.is_text(name)]
    return tuple(texts[:1]) if design == Design.DATASETS else ()


def metric_name(profile: Profile, columns: Sequence[str], subset: object) -> str:
    """What the scores measure: the name that they share, or the one that a column of metrics gives."""
    frame = profile.frame
    stated = [frame[name].dropna().unique() for name in names.named(frame.columns, ("metric", "measure"))]
    if stated and len(stated[0]) == 1 and isinstance(stated[0][0], str):
        return stated[0][0]
    if isinstance(subset, str) and metric_word(subset):
        return subset
    shared = columns[0] if len(columns) == 1 else " ".join(_shared_words(columns))
    return shared if metric_word(shared) or len(columns) == 1 else str(frame.columns.name or "score")


def guess_goal(profile: Profile, columns: Sequence[str], metric: str) -> Guess[Direction]:
    values = profile.sample.reindex(columns=list(columns)).select_dtypes(["number", "bool", "boolean"])
    scores = values.to_numpy(float, na_value=np.nan)
    named = direction(metric, scores)
    if known_goal(profile.table.frame, columns):
        # A scorer that was made without `greater_is_better=False` leaves an error positive.
        contradicted = named.settled and named.value == "lower"
        return Guess("lower", "open", ("higher",)) if contradicted else Guess("higher", "format")
    for name in names.named(profile.labels, ("metric", "measure")):
        each = {direction(label) for label in profile.frame[name].dropna().unique()[:100]}
        return each.pop() if len(each) == 1 else Guess(named.value, "open")
    return named
