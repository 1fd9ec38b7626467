"""The inputs of a model comparison, each declared once, and the `Layout` that holds their values."""

from dataclasses import dataclass, replace

from stats_core import roles
from stats_core.messages import msg
from stats_core.models.confusion import COUNT_METRICS
from stats_core.models.results import Design
from stats_core.roles import GOAL, MISSING, POSITIVE, Role

DESIGNS = {
    Design.LABELS: msg("a predicted label"),
    Design.SCORES: msg("a predicted probability"),
    Design.ERRORS: msg("a predicted number"),
    Design.PAIRED: msg("a score on one question or test set"),
    Design.FOLDS: msg("a score on one cross-validation fold"),
    Design.DATASETS: msg("a score on one data set"),
    Design.INDEPENDENT: msg("the score of one seed or run"),
    Design.SINGLE: msg("a model’s only score"),
}
METRICS = {
    Design.LABELS: ("accuracy", *COUNT_METRICS),
    Design.SCORES: ("auc", "log_loss", "brier", "accuracy"),
    Design.ERRORS: ("mae", "rmse"),
}
METRIC_NAMES = {
    "accuracy": msg("Accuracy"),
    "f1": msg("F1"),
    "precision": msg("Precision"),
    "recall": msg("Recall"),
    "balanced_accuracy": msg("Balanced accuracy"),
    "mcc": msg("MCC"),
    "auc": msg("AUC"),
    "log_loss": msg("Log loss"),
    "brier": msg("Brier score"),
    "mae": msg("MAE"),
    "rmse": msg("RMSE"),
}

SUBSET_COLUMN = Role(
    name="subset_column",
    label=msg("Subset column"),
    help=msg("A column whose values must not be pooled, such as train and test."),
    optional=True,
)
SUBSET = Role(
    name="subset",
    label=msg("Subset"),
    help=msg("The value of the subset column whose rows are compared. None takes all rows."),
    column=False,
    optional=True,
)
TRUTH = replace(roles.TRUTH, optional=True)
MODEL = Role(
    name="model",
    flag="--model-column",
    label=msg("Model name column"),
    help=msg("The column that names the model, or the hyperparameters that together identify it."),
    question=msg("Which columns name the model? Choose none if each model has a column of its own."),
    says=msg("Model names: {value}."),
    many=True,
    optional=True,
)
DESIGN = Role(
    name="design",
    label=msg("Each result is"),
    help=msg("What the models were scored on. It decides the statistical test."),
    question=msg("What is each result?"),
    says=msg("Each result is {value}."),
    choices=DESIGNS,
)
COLUMNS = Role(
    name="columns",
    flag="--column",
    label=msg("Result columns"),
    help=msg("The columns of the models’ scores or predictions."),
    question=msg("Which columns hold the models’ scores or predictions?"),
    says=msg("Results: {value}."),
    many=True,
)
METRIC = Role(
    name="metric",
    label=msg("Metric"),
    help=msg("For predictions: accuracy, f1, auc, log_loss, mae, rmse and so on. For scores, their column."),
    question=msg("Which metric should the models be judged by?"),
    says=msg("Metric: {value}."),
)
PREDICTION_METRIC = replace(METRIC, choices=METRIC_NAMES, says=None)
KEYS = Role(
    name="keys",
    flag="--key",
    label=msg("Pair rows by"),
    help=msg("The columns that say which example, fold or data set a row is about."),
    says=msg("Paired by: {value}."),
    many=True,
)
FOLDS = Role(
    name="folds",
    label=msg("Folds in one repeat"),
    help=msg("The k of k-fold cross-validation: 10 for ten repeats of 10-fold."),
    question=msg("How many folds were there in one repeat of the cross-validation?"),
    says=msg("Folds: {value}."),
    column=False,
)
PUBLISHED = Role(
    name="published",
    label=msg("Repeats of the folds"),
    help=msg(
        "Repeats reuse the same rows. Counting them as more data, as Nadeau "
        "and Bengio’s published test does, finds more differences, false ones included."
    ),
    choices={False: msg("Count once"), True: msg("Count as more data")},
    switches={"--published": True},
)
CLUSTER = Role(
    name="cluster",
    label=msg("Cluster"),
    help=msg("A column whose equal values mark related rows, such as questions about one passage."),
    question=msg("Does a column mark related rows, such as one patient’s scans or one passage’s questions?"),
    says=msg("Rows are clustered by “{value}”."),
    optional=True,
)
NO_CLUSTERS = msg("Clusters apply only to shared questions, numeric targets, accuracy and AUC.")
ROLES = (
    *(DESIGN, COLUMNS, MODEL, KEYS, TRUTH, POSITIVE, METRIC, GOAL),
    *(FOLDS, PUBLISHED, CLUSTER, SUBSET_COLUMN, SUBSET, MISSING),
)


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
