"""How a table of model results is read, once everything about it is settled."""

from dataclasses import dataclass

from stats_core.models.confusion import COUNT_METRICS
from stats_core.models.results import Design

METRICS = {
    Design.LABELS: ("accuracy", *COUNT_METRICS),
    Design.SCORES: ("auc", "log_loss", "brier", "accuracy"),
    Design.ERRORS: ("mae", "rmse"),
}


@dataclass(frozen=True)
class Layout:
    """Each of `columns` is a model, unless `model` is the column, or the columns, that name the models.

    With `model` and several `columns`, each row is a model and each column a fold, run or data set. `keys`
    say which example, question, fold or data set a row is about; without them rows pair by their order.
    `only` keeps the rows with one value of one column. `published` asks for Nadeau and Bengio's own test of
    folds. `missing` are values that stand for a blank.
    """

    design: Design
    columns: tuple[str, ...]
    model: str | tuple[str, ...] | None = None
    keys: tuple[str, ...] = ()
    truth: str | None = None
    positive: object = None
    metric: str | None = None
    higher_is_better: bool = True
    folds: int | None = None
    cluster: str | None = None
    only: tuple[str, object] | None = None
    published: bool = False
    missing: tuple[float, ...] = ()
