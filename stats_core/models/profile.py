"""The columns that label the rows of a table of results: which model, and on what it was scored."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any

import pandas as pd

from stats_core.columns import Kind, kind, numeric_columns
from stats_core.models import names
from stats_core.models.encoding import is_label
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
    def numbers(self) -> list[str]:
        """The columns that could hold results, as a count of the rows, folds or seeds cannot."""
        every = numeric_columns(self.sample, yes_no=True)
        keys = names.named(every, (*names.ROW_ROLES, *names.CLUSTER))
        return [n for n in every if n not in self.ids and not (n in keys and is_label(self.sample[n]))]

    def varies(self, name: Any) -> bool:
        column = self.frame[name]
        return any(part.nunique() > 1 for part in (column.iloc[:100], self.sample[name], column))

    def named(self, role: Sequence[str]) -> tuple[str, ...]:
        return tuple(names.named(self.labels, role))

    def is_text(self, name: str) -> bool:
        return kind(self.sample[name]) is Kind.TEXT

    def distinct(self, name: str) -> int:
        """Exact where there are few values, which is where it matters."""
        seen = self.sample[name].nunique()
        return seen if seen > 1000 else self.frame[name].nunique()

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
        settings = [name for name in self.labels if self.is_text(name) and self.repeats([name])]
        return not self.named(names.ROW_ROLES) and not self.repeats(list(dict.fromkeys([*model, *settings])))

    def holds_model_names(self, name: str) -> bool:
        """Whether a column's labels are themselves names of models, such as "Random Forest"."""
        labels = self.sample[name].dropna().unique()[:MOST_MODELS] if self.is_text(name) else []
        short = [label for label in map(str, labels) if len(label) < 80]
        return sum(map(names.names_family, short)) > len(labels) / 3


def model_columns(profile: Profile, besides: Collection[str], *, wide: bool, each_row: bool) -> Guess[Any]:
    """The columns that name the model. In a `wide` table several columns could be models themselves.

    With `each_row`, every row is known to be a model of its own, so its settings complete its name.
    """
    keys = {name for role in (names.ROW_ROLES, names.CLUSTER) for name in profile.named(role)}
    free = [
        name for name in profile.labels if name not in besides and kind(profile.sample[name]) is not Kind.TIME
    ]
    known = names.named(free, names.MODEL)
    free = [name for name in free if name not in keys or profile.holds_model_names(name)]
    # A name of its own on every fold is that of a saved file, not of a kind of model.
    kinds = [name for name in free if not profile.named(names.FOLD) or profile.repeats([name])]
    known = known or list(filter(profile.holds_model_names, kinds))[:1]
    results = names.metrics(profile.numbers)
    settings = [
        name
        for name in profile.sample.columns
        if name not in (*besides, *keys, *profile.ids, *results) and not names.is_cost(name)
        if profile.varies(name) and (profile.is_text(name) or profile.distinct(name) < len(profile.frame))
    ]
    if known and profile.repeats(known) and profile.is_grid(known):
        # A column that names each mix, such as "svm_tfidf", shows that the mixes are the models.
        own = [name for name in free if profile.holds_model_names(name) and not profile.repeats([name])]
        known = own[:1] or known
    if known:
        return Guess(_telling_apart(profile, [*known, *settings[:_MOST_TRIED] * each_row]), "evidence")
    free = [name for name in kinds if name not in profile.ids and name not in results]
    free = [name for name in free if profile.is_text(name) or profile.is_counter(name)]
    if keys and not profile.repeats(sorted(keys)):
        return Guess((), "evidence")
    if wide:
        # Names of rows and of columns that both say nothing could be models either way round.
        rows = [name for name in free[:1] if profile.is_text(name) and not profile.repeats([name])]
        unsure = rows and len(profile.frame) <= 200 and not any(map(names.suggests_model, profile.numbers))
        return Guess((), "open" if unsure and not results else "evidence", tuple(rows))
    if results and not keys and len(settings) > 1 and len(profile.frame) <= 1000:
        grid = _telling_apart(profile, settings)
        if not profile.repeats(grid) and not any(map(profile.is_text, grid)):
            return Guess(grid, "open", tuple(settings))
    free = [name for name in free if profile.distinct(name) <= max(MOST_MODELS, 200 * profile.is_text(name))]
    free.sort(key=lambda name: (not names.named([name], names.VARIANT), not profile.is_text(name)))
    if not free:
        return Guess((), "evidence")
    alone = len(free) == 1 and results and names.named(free, names.VARIANT)
    return Guess((free[0],), "evidence" if alone else "open", tuple(free))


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
    free.sort(
        key=lambda name: (not names.named([name], names.QUESTION), name in numeric_columns(profile.sample))
    )
    tried = [(name,) for name in free[:_MOST_TRIED]]
    for keys in [*tried, *combinations(free[:4], 2), *combinations(free[:4], 3)]:
        if not profile.repeats([*model, *keys]) and profile.repeats(keys) >= len(profile.frame) / 4:
            return keys
    return ()


def subset_column(profile: Profile) -> tuple[str, list[Any]] | None:
    """A column whose values must not be pooled, such as train and test, and its values, likeliest first."""
    for name in filter(profile.is_text, profile.labels):
        if profile.distinct(name) > 30:
            continue
        values = profile.frame[name].dropna().unique().tolist()
        texts = {str(value): value for value in values}
        trained = names.named(texts, names.TRAINING)
        if name == "filter" and "doc_id" in profile.frame:  # lm-eval logs each question once for each filter
            return name, values
        if trained and len(values) <= 4:
            return name, sorted(values, key=lambda each: (each in trained, "test" not in str(each).lower()))
        measures = names.named([name], ("metric", "measure")) or (
            sum(map(names.is_bare_metric, texts)) > len(texts) / 2
        )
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
        if (profile.is_text(name) or profile.is_counter(name)) and profile.distinct(name) <= 50
        if profile.distinct(name) <= len(profile.frame) / 2
    }
    best = min(left, key=left.__getitem__, default=None)
    return best if best and left[best] < 0.9 * repeats else None


def cluster_column(profile: Profile, keys: Sequence[str], besides: Collection[str]) -> Guess[str | None]:
    """Many small groups of questions may be related, as those about one passage are."""
    if named := [name for name in profile.named(names.CLUSTER) if name not in besides]:
        return Guess(named[0], "evidence")
    units = len(profile.frame) - profile.repeats(keys) if keys else len(profile.frame)
    groups = [
        name
        for name in profile.labels
        if name not in (*keys, *besides) and max(20, units / 20) <= profile.distinct(name) <= units / 2
        if profile.is_counter(name) or name in profile.ids
        if not keys or profile.repeats([*keys, name]) == profile.repeats(keys)
    ]
    return Guess(groups[0], "open", tuple(groups)) if groups else Guess(None, "evidence")
