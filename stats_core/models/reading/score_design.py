"""What a table's ready-made scores were measured on, and which columns pair them."""

from collections.abc import Sequence

from stats_core.messages import msg
from stats_core.models.ranks import MOST_DATASETS
from stats_core.models.reading import names
from stats_core.models.reading.profile import Profile, pairing_keys
from stats_core.models.results import Design
from stats_core.roles import Guess
from stats_core.roles.direction import metric_word

_BY_KEY = {names.DATASET: Design.DATASETS, names.FOLD: Design.FOLDS, names.RUN: Design.INDEPENDENT}
_SCORED = (Design.PAIRED, Design.FOLDS, Design.DATASETS, Design.INDEPENDENT)


def design_of_columns(columns: Sequence[str]) -> Guess[Design]:
    """What each column is, where each row is a model."""
    if len(columns) < 2:
        return Guess(Design.SINGLE, "evidence")
    if match := names.SERIAL.fullmatch(columns[0]):
        return Guess(Design.FOLDS if match[1].lower() in names.FOLD else Design.INDEPENDENT, "evidence")
    why = msg("Each row is a model. Its columns may be data sets, or different metrics of a single run.")
    return Guess(Design.DATASETS, "open", (Design.SINGLE, Design.FOLDS, Design.INDEPENDENT), why)


def design_of_rows(profile: Profile, columns: Sequence[str], model: Sequence[str]) -> Guess[Design]:
    """What one row is, from the columns that label it, or else from the scores themselves."""
    values = profile.sample.reindex(columns=list(columns)).astype(float)
    marks = bool((values.isin([0, 1]) | values.isna()).all(axis=None))
    rows = profile.rows_by(model)
    questions = questions_in(profile, model)
    if rows == 1:
        return Guess(Design.SINGLE, "evidence")
    # Without a question's name, one of several 0/1 columns may be the truth that the rest predict.
    if marks and (len(columns) == 1 or all(metric_word(n) or names.suggests_model(n) for n in columns)):
        return Guess(Design.PAIRED, "evidence")
    if questions and (not names.named(questions, ["id"]) or (rows > 100 and metric_word(columns[0]))):
        return Guess(Design.PAIRED, "evidence")
    for role, design in _BY_KEY.items():
        if profile.named(role):
            return Guess(Design.PAIRED if design == Design.DATASETS and marks else design, "evidence")
    if (named := _design_by_labels(profile, model)) and not marks:
        return Guess(named, "evidence")
    if rows > MOST_DATASETS and metric_word(columns[0]):
        return Guess(Design.PAIRED, "evidence")
    counts = profile.frame.value_counts(list(model)) if model else values.count()
    ragged = counts.nunique() > 1
    if only_repeats(profile) and not ragged:
        return Guess(Design.FOLDS, "evidence")
    likeliest = Design.INDEPENDENT if ragged else Design.FOLDS if rows in (3, 5, 10) else Design.PAIRED
    if model and (counts.median() < 2 or (profile.is_grid(model) and rows <= 30)):
        likeliest = Design.SINGLE
    others = [Design.SINGLE] if model else [Design.LABELS if marks else Design.ERRORS]
    return Guess(likeliest, "open", (*_SCORED, *others))


def only_repeats(profile: Profile) -> bool:
    """Whether rows are numbered repeats, which may be splits of one data set: the more careful reading."""
    return bool(profile.named(names.REPEAT)) and not profile.named(names.FOLD)


def _design_by_labels(profile: Profile, model: Sequence[str]) -> Design | None:
    if "fit_time" in profile.frame and "score_time" in profile.frame:  # scikit-learn's cross_validate
        return Design.FOLDS
    for name in [name for name in profile.texts if name not in model][:1]:
        labels = profile.sample[name].dropna().astype(str).unique()
        if names.are_serial(list(labels)):
            return design_of_columns(list(labels)).value
        if not model and len(profile.frame) <= 200 and not profile.repeats([name]):
            return Design.DATASETS
    return None


def questions_in(profile: Profile, model: Sequence[str]) -> tuple[str, ...]:
    """The column that names the question. An ID that no two models share, such as a run's, pairs nothing."""
    other_keys = profile.named(names.DATASET, names.FOLD, names.REPEAT, names.RUN)
    named = [name for name in profile.named(names.QUESTION) if not (other_keys and names.says(name, ["id"]))]
    named = [name for name in named if name not in model and not (model and not profile.repeats([name]))]
    return tuple(sorted(named, key=lambda name: name not in profile.ids)[:1])


def guess_keys(
    profile: Profile, design: Design, model: Sequence[str], columns: Sequence[str]
) -> tuple[str, ...]:
    """The columns that say which question, fold or data set a row is about."""
    datasets, folds = profile.named(names.DATASET), profile.named(names.FOLD)
    repeats, questions = profile.named(names.REPEAT, names.RUN), questions_in(profile, model)
    named = {
        Design.PAIRED: questions + datasets if questions else (),
        Design.FOLDS: datasets + repeats + folds,
        Design.DATASETS: datasets or questions,
    }[design]
    if named := tuple(name for name in named if name not in model):
        return named
    if model:
        return pairing_keys(profile, model, columns)
    return tuple(profile.texts[:1]) if design == Design.DATASETS else ()
