"""Telling from their values which column holds the truth, and which columns predict it."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import combinations, islice
from typing import Any

import numpy as np
import pandas as pd

from stats_core.columns import Kind, as_floats, columns_of, has_words, kind
from stats_core.inference import Floats
from stats_core.messages import Message, msg
from stats_core.models.encoding import encode, is_label, is_probability, label_text, respelled
from stats_core.models.reading import names
from stats_core.models.reading.profile import Profile
from stats_core.models.results import MOST_MODELS, Design
from stats_core.roles import Guess, as_text, positive_class, truth_column, truth_rank, weigh
from stats_core.roles.direction import metric_word

FEATURE = msg("not a prediction")
COPY_OF_TRUTH = msg("gives the true label away")
_BOUNDS = ("lower", "upper", "lo", "hi", "low", "high", "min", "max")


@dataclass
class Candidates:
    """The columns that are `sure` to be models', those that may be, and why the rest are not."""

    sure: list[str] = field(default_factory=list)
    likely: list[str] = field(default_factory=list)
    doubtful: list[str] = field(default_factory=list)
    left_out: dict[str, Message] = field(default_factory=dict)

    @property
    def possible(self) -> list[str]:
        return [*self.sure, *self.likely, *self.doubtful]

    def guess(self, why: Message | None = None) -> Guess[Any]:
        if not (self.likely or self.doubtful):
            return Guess(tuple(self.sure), "evidence")
        first = [*self.sure, *self.likely] or self.doubtful
        return Guess(tuple(first[:MOST_MODELS]), "open", tuple(self.possible), why)


def guess_truth(profile: Profile, *, needed: bool) -> Guess[str | None]:
    """The column of true values, or `None` for a table of ready-made scores."""
    sample = profile.sample
    usable = [
        name
        for name in columns_of(sample, Kind.NUMBER, Kind.YES_NO, Kind.TEXT)
        if truth_rank(name) or name not in (*profile.ids, *profile.keys)
        if truth_rank(name) or profile.varies(name) or names.suggests_model(name)
    ]
    predicted = [name for name in usable if names.says_prediction(name) and not metric_word(name)]
    marked = any(metric_word(name) for name in profile.numbers)
    # A log that has already marked each answer is read by its marks, unless a column is plainly a prediction.
    if not usable or (marked and not predicted and not needed and not _has_labels(profile, usable)):
        return Guess(None, "evidence")
    named = truth_column(profile.table.whole.frame, usable)
    if truth_rank(named.value) and (needed or predicted or _is_predicted(profile, named.value)):
        tracked = _tracked(sample, filter(truth_rank, usable), predicted)
        return Guess(tracked[0], "evidence") if len(tracked) == 1 else named
    return _unnamed_truth(profile, usable, predicted, needed=needed or bool(predicted))


def _unnamed_truth(profile: Profile, usable: list[str], predicted: list[str], *, needed: bool) -> Guess[Any]:
    """The column that the models' columns track. It is settled only if nothing else could be meant."""
    sample = profile.sample
    others = [name for name in usable if not names.suggests_model(name) and not metric_word(name)]
    models = predicted or [name for name in usable if name not in others]
    backed = _tracked(sample, others[:MOST_MODELS], models[:5])
    if len(backed) == 1 and (predicted or backed == [name for name in usable if profile.seen[name] == 2]):
        return Guess(backed[0], "evidence")
    # Scores on the same questions or data sets resemble each other too, as a truth and its predictions do.
    scored_on = (*names.QUESTION, *names.DATASET, *names.FOLD * (len(sample) <= 100), *names.RUN)
    odd_one = backed == others == usable[:1] and set(profile.named(scored_on)) <= set(profile.named(["id"]))
    likely = [*(backed if predicted or odd_one else []), *_like_truth(profile, usable)]
    if not (likely or needed):
        return Guess(None, "evidence")
    if predicted:
        distances = {name: _relative_error(sample[name], sample[predicted[0]]) for name in others}
        others.sort(key=lambda name: (is_label(sample[name]), distances[name]))
    return weigh((), [*likely, *others, *usable])


def _tracked(sample: pd.DataFrame, truths: Iterable[str], predictions: Sequence[str]) -> list[str]:
    return [name for name in truths if any(_predicts(sample[name], sample[each]) for each in predictions)]


def _is_predicted(profile: Profile, truth: str) -> bool:
    """A column of fractions that is only called "class" or "label" needs clear predictions beside it."""
    found = read_predictions(profile, truth)[1]
    return bool(found.possible if is_label(profile.sample[truth]) or truth_rank(truth) > 1 else found.sure)


def _has_labels(profile: Profile, usable: Sequence[str]) -> bool:
    """Whether a named truth has a model's labels beside it, and not only marks."""
    truths = [name for name in usable if truth_rank(name)]
    models = [n for n in usable if names.suggests_model(n) and not metric_word(n) and n not in truths]
    return any(shares_labels(profile.sample[a], profile.sample[b]) for a in truths[:1] for b in models)


def _like_truth(profile: Profile, usable: Sequence[str]) -> list[str]:
    """The first of several columns with the same text labels, or a yes/no column that numbers predict."""
    sample = profile.sample
    texts = list(filter(profile.is_text, usable))[:MOST_MODELS]
    shared = (a for a, b in combinations(texts, 2) if shares_labels(sample[a], sample[b]))
    graded = [name for name in profile.numbers if profile.seen[name] > 2][:5]
    binary = [
        name
        for name in usable[:MOST_MODELS]
        if profile.seen[name] == 2 and not names.says(name, names.MODEL, names.VARIANT)
        if len(sample) >= 30 and any(abs(skill(sample[name], sample[each])) > 0.3 for each in graded)
    ]
    return [*islice(shared, 1), *binary]


def _predicts(truth: pd.Series, column: pd.Series) -> bool:
    if truth.name == column.name or len(truth) < 3:
        return False
    if is_label(truth) and shares_labels(truth, column):
        return skill(truth, column) > _chance(truth)
    if truth.nunique() == 2:
        return is_probability(column) and abs(skill(truth, column)) > _chance(truth)
    return _relative_error(truth, column) < 1


def shares_labels(truth: pd.Series, column: pd.Series) -> bool:
    """Whether a column holds the truth's labels. A model may also abstain, or answer something else."""
    present = truth.notna() & column.notna()
    if not (present.any() and is_label(column) and is_label(truth)) or kind(column) is Kind.TIME:
        return False
    (actual, guessed), _ = encode([truth[present], respelled(truth, column)[present]])
    known = guessed <= actual.max()
    if kind(column) is Kind.TEXT:
        return bool(known.mean() > 0.3 and len(np.unique(guessed[known])) > min(actual.max() - 1, 0))
    if actual.max() > 20:  # so many whole numbers are classes only if they are often hit exactly
        return bool(np.mean(actual == guessed) >= 0.2)
    return bool(known.mean() > 0.5 and len(np.unique(guessed[~known])) <= max(actual.max(), 1))


def skill(truth: pd.Series, column: pd.Series, positive: object = None) -> float:
    """From 0 for chance to 1: Cohen's kappa for labels, and twice the AUC less 1 for scores."""
    present = truth.notna() & column.notna()
    truth, column = truth[present], column[present]
    if min(truth.nunique(), column.nunique()) < 2:
        return 0
    if shares_labels(truth, column):
        (actual, guessed), classes = encode([truth, respelled(truth, column)])
        shares = [np.bincount(each, minlength=len(classes)) / len(each) for each in (actual, guessed)]
        return float(1 - np.mean(actual != guessed) / (1 - shares[0] @ shares[1]))
    if truth.nunique() != 2 or kind(column) in (Kind.TEXT, Kind.TIME):
        return 0
    yes, ranks = truth == (truth.iloc[0] if positive is None else positive), column.rank()
    return float(2 * (ranks[yes].mean() - ranks[~yes].mean()) / len(ranks))


def _chance(truth: pd.Series) -> float:
    return min(2 / math.sqrt(len(truth)), 0.3)


def _relative_error(truth: pd.Series, column: pd.Series) -> float:
    """A column's typical distance from the truth, over that of always guessing the middle."""
    if kind(truth) is not Kind.NUMBER or kind(column) is not Kind.NUMBER:
        return np.inf
    constant = float((truth - truth.quantile(0.5, "lower")).abs().quantile(0.75, "higher"))
    return float((truth - column).abs().quantile(0.75, "higher")) / (constant or float(truth.std()) or np.inf)


def read_predictions(
    profile: Profile, truth: str, besides: Sequence[str] = (), wanted: Design | None = None
) -> tuple[Design, Candidates]:
    """Whether the models give labels, scores or numbers, and which columns are theirs."""
    sample, found = profile.sample, Candidates()
    actual = sample[truth] if truth in sample else pd.Series(np.nan, sample.index)
    taken = {truth, *besides, *profile.ids, *profile.keys}
    columns = [name for name in sample.columns if name not in taken]
    for name in columns:
        if truth_rank(name) and not names.suggests_model(name) and _determines(actual, sample[name]):
            found.left_out[name] = COPY_OF_TRUTH
        elif metric_word(name) and name in profile.numbers:
            found.left_out[name] = msg("a metric, not a prediction")
    columns = [name for name in columns if name not in found.left_out]
    labels = [name for name in columns if shares_labels(actual, sample[name])]
    numbers = [name for name in columns if name in profile.numbers and name not in labels]
    design = wanted or _design(sample, actual, labels, numbers)
    if design == Design.ERRORS:
        _sort_regressors(found, actual, sample[[name for name in columns if name in profile.numbers]])
    else:
        found.left_out |= _not_predictions(sample, actual, labels, numbers, design)
        _sort_classifiers(
            found, actual, sample[[n for n in columns if n in labels + numbers]], labels, design
        )
    unread = [n for n in columns if names.says_prediction(n) or names.names_family(n)]
    unread = [name for name in unread if name not in (*labels, *numbers)]
    found.left_out |= dict.fromkeys(unread, msg("its labels differ from the true ones"))
    return design, found


def _design(sample: pd.DataFrame, actual: pd.Series, labels: list[str], numbers: list[str]) -> Design:
    if actual.nunique() != 2:
        near = [n for n in numbers if names.suggests_model(n) and _relative_error(actual, sample[n]) < 1]
        numeric = kind(actual) is Kind.NUMBER and len(near) >= len(labels)
        return Design.ERRORS if numeric else Design.LABELS
    models = [name for name in labels if names.suggests_model(name)]
    if not models and not any(map(names.suggests_model, numbers)):
        skilled = [n for n in labels if skill(actual, sample[n]) > _chance(actual) and not _is_flag(n)]
        models = skilled if numbers else labels
    scored = [name for name in numbers if is_probability(sample[name]) and sample[name].min() < 0.5]
    # Labels that only cut some probabilities in two give way if that lets more models take part.
    more = len(_without_complements(sample, scored)) > len(models)
    covered = more and all(any(_cuts(sample[name], sample[each]) for each in scored) for name in models)
    return Design.LABELS if models and not covered else Design.SCORES


def _sort_classifiers(
    found: Candidates, actual: pd.Series, sample: pd.DataFrame, labels: list[str], design: Design
) -> None:
    """Rate each column as a model's, by its name (`plain`), its kind of values (`shaped`) and its skill."""
    columns = [name for name in sample.columns if name not in found.left_out]
    skills = {name: abs(skill(actual, sample[name])) for name in columns}
    plain = [
        name
        for name in columns
        if names.suggests_model(name)
        or (has_words(name, "score", str(actual.name)) and (name in labels or is_probability(sample[name])))
        if name in labels or design == Design.SCORES or skills[name] > _chance(actual)
    ]
    least = max(_chance(actual), max(skills.values(), default=0) / 3)
    shaped = [n for n in columns if (n in labels and not _is_flag(n)) or is_probability(sample[n])]
    # Among evident features, a column that only looks like a prediction may be one more of them.
    featured = any(n not in plain and (n not in shaped or skills[n] < least) for n in columns)
    featured |= not plain and any(n not in columns + labels and not is_probability(sample[n]) for n in sample)
    predicted = any(map(names.says_prediction, plain))
    for name in columns:
        many_classes = name in labels and kind(sample[name]) is Kind.TEXT and actual.nunique() > 2
        if name in plain or many_classes or (name in shaped and skills[name] >= least and not featured):
            found.sure.append(name)
        elif plain and skills[name] < 2 / 3 * max(skills[each] for each in plain):
            if name in shaped and len(plain) < 2 and not predicted:
                found.doubtful.append(name)
            else:
                found.left_out[name] = FEATURE
        else:
            (found.likely if skills[name] >= least and not _is_flag(name) else found.doubtful).append(name)


def _not_predictions(
    sample: pd.DataFrame, actual: pd.Series, labels: list[str], numbers: list[str], design: Design
) -> dict[str, Message]:
    """The columns that are no further model's predictions of a class, with the reason."""
    positive = label_text(positive_class(actual).value) if actual.nunique() == 2 else ""
    kept, by_labels = _without_complements(sample, numbers, positive), design == Design.LABELS
    reasons = {}
    for name in numbers:
        column = sample[name]
        if by_labels and not (positive and is_probability(column)):
            reasons[name] = msg("numbers, not labels")
        elif name not in kept:
            reasons[name] = msg("the other class’s probability")
        elif len(column) >= 30 and column.nunique() <= 10 and _determines(actual, column):
            reasons[name] = COPY_OF_TRUTH
        elif by_labels and (column.min() >= 0.5 or any(_cuts(sample[n], column) for n in labels)):
            reasons[name] = msg("the probability behind a column of labels")
    return reasons | dict.fromkeys(() if by_labels else labels, msg("labels, not probabilities"))


def _without_complements(sample: pd.DataFrame, columns: list[str], positive: str = "") -> list[str]:
    """Two probabilities that add up to one are one model. The positive class's, or the later, is kept."""
    kept: dict[str, Floats] = {}
    positive_last = sorted(columns, key=lambda name: has_words(name, positive))
    for name in reversed(positive_last):
        values = as_floats(sample[name])
        others = islice(kept.values(), MOST_MODELS if is_probability(sample[name]) else 0)
        if all((np.abs(values + each - 1) > 0.01).any() for each in others):
            kept[name] = values
    return [name for name in columns if name in kept]


def _determines(labels: pd.Series, column: pd.Series) -> bool:
    """Whether each value of a column goes with just one label."""
    return bool(labels.groupby(column).nunique().max() == 1)


def _cuts(labels: pd.Series, column: pd.Series) -> bool:
    """Whether two labels are a column cut at one threshold."""
    ranges = column.groupby(labels).agg(["min", "max"]).sort_values(["min", "max"])
    return len(ranges) == 2 and bool(ranges["max"].iloc[0] <= ranges["min"].iloc[1])


def _is_flag(name: str) -> bool:
    """Whether a name asks a question about an example: "is_member", "has_card" or "promo_flag"."""
    return names.mentions(name, ("is", "has", "was", "flag", "có", "là"))


def _sort_regressors(found: Candidates, actual: pd.Series, sample: pd.DataFrame) -> None:
    """Columns near the truth are predictions, unless evident features stand beside them."""
    columns = list(sample.columns)
    errors = {name: _relative_error(actual, sample[name]) for name in columns}
    for name in columns:
        above = float((sample[name] > actual).mean()) if errors[name] < np.inf else 0.5
        named, binary = names.suggests_model(name), sample[name].nunique() == 2 < actual.nunique()
        if has_words(name, *_BOUNDS) and abs(above - 0.5) > 0.15:
            found.left_out[name] = msg("a bound of a prediction interval")
        elif not errors[name] < (30 if named else 3) or (binary and not named):
            found.left_out[name] = FEATURE
    near = [name for name in columns if name not in found.left_out]
    plain = [name for name in near if names.suggests_model(name)]
    predicted = any(map(names.says_prediction, plain))
    featured = predicted or FEATURE in found.left_out.values() or not any(errors[name] < 1 for name in near)
    for name in near:
        if name in plain or not featured:
            found.sure.append(name)
        elif predicted and errors[name] >= 1:
            found.left_out[name] = FEATURE
        else:
            (found.likely if errors[name] < 1 and not predicted else found.doubtful).append(name)


def guess_positive(profile: Profile, truth: str, columns: Sequence[str]) -> Guess[Any]:
    """The class that the scores are for. Scores that run against it put it in doubt."""
    sample, named = profile.sample, positive_class(profile.table.whole.frame[truth])
    scored = [name for name in columns if name in profile.numbers and not is_label(sample[name])]
    if not scored or truth not in sample or not named.rivals:
        return named
    other = named.rivals[0]
    skills = [skill(sample[truth], sample[name], named.value) for name in scored[:MOST_MODELS]]
    # A feature may run either way, so only what is plainly a model's score can speak against a yes and a no.
    plain = all(is_probability(sample[name]) or names.suggests_model(name) for name in scored)
    against = (plain or not named.settled) and np.median(skills) < -max(_chance(sample[truth]), 0.2)
    likelier, rival = (other, named.value) if against else (named.value, other)
    if all(has_words(n, label_text(likelier)) and not has_words(n, label_text(rival)) for n in scored):
        return Guess(likelier, "evidence", (rival,))
    why = msg("The scores are higher for “{label}”.", label=as_text(likelier))
    return named if named.settled and not against else Guess(likelier, "open", (rival,), why)
