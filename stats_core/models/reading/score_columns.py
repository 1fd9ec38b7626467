"""In a table of ready-made scores: which columns are scores, of what metric, and which way is better."""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from stats_core.columns import SPREAD_WORDS, has_words, name_words
from stats_core.messages import msg
from stats_core.models.ranks import MOST_DATASETS
from stats_core.models.reading import names
from stats_core.models.reading.exports import known_goal
from stats_core.models.reading.predictors import Candidates
from stats_core.models.reading.profile import Profile
from stats_core.roles import Direction, Guess, direction, is_total
from stats_core.roles.direction import metric_word

OTHER_METRIC = msg("not the chosen metric")
DISAGREE = msg("These metrics disagree on which model is best.")
_TALLIES = name_words("rank ranks win wins ties losses best average avg mean median std total")


def score_numbers(profile: Profile, besides: Collection[str] = ()) -> list[str]:
    """The numbers that are neither the spread of a score nor a count of something."""
    numbers = [name for name in profile.numbers if name not in besides]
    plain = [n for n in numbers if not (has_words(n, *SPREAD_WORDS) and profile.sample[n].min() >= 0)]
    return [name for name in plain if not profile.is_counter(name)] or numbers


def side_by_side_scores(profile: Profile, numbers: Sequence[str]) -> Candidates:
    """The columns that hold the same measure of different things. None do, if the table is of metrics."""
    if len(serial := list(filter(names.SERIAL.fullmatch, numbers))) > 1:
        numbers = serial
    elif any(map(names.is_bare_metric, numbers)):
        return Candidates()
    groups: dict[object, list[str]] = {}
    for name in names.metrics(filter(metric_word, numbers)):
        groups.setdefault(names.measure_of(name), []).append(name)
    if alike := [group for group in groups.values() if len(group) > 1]:
        rivals = [group for group in alike[1:] if names.is_headline(group[0])]
        leaders = {_stem(leader(profile.sample[each].mean(), each[0]), each) for each in (alike[0], *rivals)}
        return Candidates(
            sure=[name for name in numbers if name in alike[0]],
            doubtful=[name for group in rivals for name in group] if len(leaders) > 1 else [],
            left_out={name: OTHER_METRIC for name in numbers if name not in alike[0]},
        )
    if len(numbers) < 2 or (groups and not any(map(names.suggests_model, numbers))):
        return Candidates()
    if len(numbers) > 2 and list(numbers) == list(map(str, range(len(numbers)))):
        return Candidates(likely=list(numbers))  # 0, 1, 2 count repeats more often than they name models
    return _on_one_scale(profile.sample, numbers)


def _on_one_scale(sample: pd.DataFrame, numbers: Sequence[str]) -> Candidates:
    """Scores of one metric are of much the same size."""
    found, sizes = Candidates(), sample[list(numbers)].astype(float).abs().div(len(sample)).sum()
    models = [name for name in numbers if names.suggests_model(name)]
    usual = sizes[models or list(numbers)].quantile(0.5, interpolation="lower")
    for name in numbers:
        level = usual / 3 <= sizes[name] and sizes[name] / 3 <= usual
        if is_total(name) or names.says(name, ("rank", "diff", "difference", "delta", "best")):
            found.left_out[name] = msg("a summary of the other columns")
        elif name in models or level or (usual <= 1 and sample[name].between(0, 1).all()):
            found.sure.append(name)
        elif names.is_cost(name) or len(models) > 1:
            found.left_out[name] = msg("on another scale than the scores")
        else:
            (found.doubtful if models else found.likely).append(name)
    return found


def closing_tallies(profile: Profile) -> int:
    """How many last rows are a paper's tally of the table, such as mean ranks and wins."""
    columns = side_by_side_scores(profile, score_numbers(profile)).possible
    titles = profile.texts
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
            return Guess(first, "open", tuple(rest), DISAGREE)
    return Guess(first, "evidence", tuple(rest))


def metric_name(profile: Profile, columns: Sequence[str], subset: object) -> str:
    """What the scores measure: the name that they share, or the one that a column of metrics gives."""
    frame = profile.frame
    stated = [frame[name].dropna().unique() for name in names.named(frame.columns, names.MEASURE)]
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
    for name in names.named(profile.labels, names.MEASURE):
        each = {direction(label) for label in profile.frame[name].dropna().unique()[:100]}
        return each.pop() if len(each) == 1 else Guess(named.value, "open")
    return named
