"""The columns that label the rows of a table of results: which model, and on what it was scored."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any

import pandas as pd

from stats_core.columns import Kind, kind, numeric_columns
from stats_core.models.encoding import is_label
from stats_core.models.reading import names
from stats_core.models.results import MOST_MODELS
from stats_core.roles import Guess, identifiers
from stats_core.roles.direction import metric_word
from stats_core.tables import Table

PROBE_ROWS = 5000
_MOST_TRIED = 8


@dataclass(frozen=True, eq=False)
class Profile:
    """What the columns of the compared rows hold, judged on a `sample` spread over them."""

    table: Table
    frame: pd.DataFrame

    @cached_property
    def sample(self) -> pd.DataFrame:
        spread = self.frame.iloc[:: max(len(self.frame) // PROBE_ROWS, 1) | 1]
        return spread.loc[:, spread.notna().any()]

    @cached_property
    def ids(self) -> list[str]:
        return [name for name in identifiers(self.table) if name in self.sample]

    @cached_property
    def labels(self) -> list[str]:
        """The columns that could label rows: they vary, and hold text, times or whole numbers."""
        return [name for name, column in self.sample.items() if is_label(column) and self.varies(name)]  # type: ignore[misc]

    @cached_property
    def texts(self) -> list[str]:
        return list(filter(self.is_text, self.labels))

    @cached_property
    def keys(self) -> tuple[str, ...]:
        """The columns that are named for what a row is about: a question, fold, data set, run or cluster."""
        return self.named(names.KEYS)

    @cached_property
    def numbers(self) -> list[str]:
        """The columns that could hold results, as a count of the rows, folds or seeds cannot."""
        every = numeric_columns(self.sample, yes_no=True)
        counts = [name for name in names.named(every, names.KEYS) if is_label(self.sample[name])]
        return [name for name in every if name not in (*self.ids, *counts)]

    @cached_property
    def seen(self) -> dict[Any, int]:
        """How many different values each column has in the sample."""
        return self.sample.nunique().to_dict()

    def varies(self, name: Any) -> bool:
        return self.seen[name] > 1 or self.frame[name].nunique() > 1

    def named(self, *roles: Sequence[str]) -> tuple[str, ...]:
        return tuple(names.named(self.labels, *roles))

    def is_text(self, name: str) -> bool:
        return kind(self.sample[name]) is Kind.TEXT

    def distinct(self, name: str) -> int:
        """Exact where there are few values, which is where it matters."""
        return self.seen[name] if self.seen[name] > 1000 else self.frame[name].nunique()

    def rows_by(self, model: Sequence[str]) -> int:
        """The most rows that one model has."""
        return int(self.frame.value_counts(list(model)).max()) if model else len(self.frame)

    def repeats(self, columns: Sequence[str]) -> int:
        """How many rows are alike in these columns to an earlier one."""
        return int(self.frame.duplicated(list(columns)).sum()) if columns else len(self.frame) - 1

    def is_counter(self, name: str) -> bool:
        """Whether whole numbers count something: each comes equally often, and again or in a run."""
        if name not in self.labels or self.distinct(name) > PROBE_ROWS / 5 or self.is_text(name):
            return False
        counts = self.frame[name].value_counts().sort_index()
        if kind(self.frame[name]) is not Kind.NUMBER or set(counts.index) <= {0, 1} or metric_word(name):
            return False
        in_a_run = counts.index[-1] - counts.index[0] == len(counts) - 1 > 1
        return counts.nunique() == 1 and bool(counts.iloc[0] > 1 or in_a_run)

    def is_grid(self, model: Sequence[str]) -> bool:
        """Whether each row is its own mix of settings in words, such as a model and a set of features."""
        settings = [name for name in self.texts if self.repeats([name])]
        return not self.named(names.ROW_ROLES) and not self.repeats(list(dict.fromkeys([*model, *settings])))

    def holds_model_names(self, name: str) -> bool:
        """Whether a column's labels are themselves names of models, such as "Random Forest"."""
        labels = self.sample[name].dropna().unique()[:MOST_MODELS] if self.is_text(name) else []
        short = [label for label in map(str, labels) if len(label) < 80]
        return sum(map(names.names_family, short)) > len(labels) / 3


def _named_model(profile: Profile, besides: Collection[str]) -> list[str]:
    """The columns whose name or labels say that they name the model."""
    free = [name for name in profile.labels if name not in besides]
    named = list(filter(profile.holds_model_names, free))
    known = names.named(free, names.MODEL) or _kinds(profile, named)[:1]
    if known and profile.repeats(known) and profile.is_grid(known):
        # A column that names each mix, such as "svm_tfidf", shows that the mixes are the models.
        known = [name for name in named if not profile.repeats([name])][:1] or known
    return known


def guess_model(
    profile: Profile, scores: Collection[str], *, wide: bool, each_row: bool = False
) -> Guess[Any]:
    """The columns that name the model. In a `wide` table several of the `scores` could be models themselves.

    With `each_row`, every row is known to be a model of its own, so its settings complete its name.
    """
    if known := _named_model(profile, scores):
        return Guess(_telling_apart(profile, known + _settings(profile, scores) * each_row), "evidence")
    if profile.keys and not profile.repeats(profile.keys):
        return Guess((), "evidence")
    metrics, settings = names.metrics(profile.numbers), _settings(profile, scores)
    taken = {*scores, *metrics, *profile.keys, *profile.ids}
    free = _kinds(profile, [name for name in profile.labels if name not in taken])
    free = [name for name in free if profile.is_text(name) or profile.is_counter(name)]
    if wide:
        # Names of rows and of columns that both say nothing could be models either way round.
        rivals = tuple(name for name in free[:1] if profile.is_text(name) and not profile.repeats([name]))
        unsure = rivals and len(profile.frame) <= 200 and not any(map(names.suggests_model, profile.numbers))
        return Guess((), "open" if unsure and not metrics else "evidence", rivals)
    if metrics and not profile.keys and len(settings) > 1 and len(profile.frame) <= 1000:
        grid = _telling_apart(profile, settings)
        if not profile.repeats(grid) and not any(map(profile.is_text, grid)):
            return Guess(grid, "open", tuple(settings))
    free = [
        name for name in free if profile.distinct(name) <= (200 if profile.is_text(name) else MOST_MODELS)
    ]
    free.sort(key=lambda name: (not names.says(name, names.VARIANT), not profile.is_text(name)))
    settled = not free or (len(free) == 1 and metrics and names.says(free[0], names.VARIANT))
    return Guess(tuple(free[:1]), "evidence" if settled else "open", tuple(free))


def _kinds(profile: Profile, columns: Sequence[str]) -> list[str]:
    """A name of its own on every fold is that of a saved file, not of a kind of model."""
    return [name for name in columns if not profile.named(names.FOLD) or profile.repeats([name])]


def _settings(profile: Profile, besides: Collection[str]) -> list[str]:
    """The columns that could be hyperparameters: text, or numbers that come again."""
    taken = {*besides, *profile.keys, *profile.ids, *names.metrics(profile.numbers)}
    return [
        name
        for name in profile.sample.columns
        if name not in taken and not names.is_cost(name) and profile.varies(name)
        if profile.is_text(name) or profile.distinct(name) < len(profile.frame)
    ]


def _telling_apart(profile: Profile, columns: Sequence[str]) -> tuple[str, ...]:
    """The first column, and each later one that tells more rows apart."""
    chosen = [columns[0]]
    for name in columns[1:_MOST_TRIED]:
        if profile.repeats([*chosen, name]) < profile.repeats(chosen):
            chosen.append(name)
    return tuple(chosen)


def pairing_keys(profile: Profile, model: Sequence[str], besides: Collection[str]) -> tuple[str, ...]:
    """Up to three columns whose values come once for each model, as a file's name or a date does."""
    free = [name for name in profile.labels if name not in (*model, *besides)]
    # A row number pairs rows by their order, which is the last resort anyway.
    numbers = numeric_columns(profile.sample)
    free.sort(key=lambda name: (not names.says(name, names.QUESTION), name in numbers))
    tried = [(name,) for name in free[:_MOST_TRIED]]
    for keys in [*tried, *combinations(free[:4], 2), *combinations(free[:4], 3)]:
        if not profile.repeats([*model, *keys]) and profile.repeats(keys) >= len(profile.frame) / 4:
            return keys
    return ()


def subset_column(profile: Profile) -> tuple[str, list[Any]] | None:
    """A column whose values must not be pooled, such as train and test, and its values, likeliest first."""
    for name in profile.texts:
        if profile.distinct(name) > 30:
            continue
        values = profile.frame[name].dropna().unique().tolist()
        texts = {str(value): value for value in values}
        trained = names.named(texts, names.TRAINING)
        if name == "filter" and "doc_id" in profile.frame:  # lm-eval logs each question once for each filter
            return name, values
        if trained and len(values) <= 4:
            return name, sorted(values, key=lambda each: (each in trained, "test" not in str(each).lower()))
        measures = names.says(name, names.MEASURE) or sum(map(names.is_bare_metric, texts)) > len(texts) / 2
        others = [each for each in profile.labels if each != name]
        # Data sets that have one metric each are all wanted.
        if measures and (not others or profile.repeats(others)):
            return name, [texts[text] for text in dict.fromkeys([*names.metrics(texts), *texts])]
    return None


def hidden_factor(profile: Profile, place: Sequence[str], besides: Collection[str]) -> str | None:
    """A column that explains why one model has several results for the same thing."""
    if not (repeats := profile.repeats(place)):
        return None
    left = {
        name: profile.repeats([*place, name])
        for name in profile.labels
        if name not in (*place, *besides, *profile.ids)
        if profile.is_text(name) or profile.is_counter(name)
        if profile.distinct(name) <= min(50, len(profile.frame) / 2)
    }
    best = min(left, key=left.__getitem__, default=None)
    return best if best and left[best] < 0.9 * repeats else None


def cluster_column(profile: Profile, keys: Sequence[str], besides: Collection[str]) -> Guess[str | None]:
    """Rows that come in many groups may be related, as questions about one passage are."""
    if named := [name for name in profile.named(names.CLUSTER) if name not in besides]:
        return Guess(named[0], "evidence")
    units = len(profile.frame) - profile.repeats(keys) if keys else len(profile.frame)
    groups = [
        name
        for name in profile.labels
        if name not in (*keys, *besides) and 20 <= profile.distinct(name) <= units / 2
        if name in profile.ids or (profile.is_counter(name) and profile.distinct(name) >= units / 20)
        if not keys or profile.repeats([*keys, name]) == profile.repeats(keys)
    ]
    return Guess(groups[0], "open", tuple(groups)) if groups else Guess(None, "evidence")
