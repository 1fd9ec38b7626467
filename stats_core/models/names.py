"""What the names of columns say in files of model results."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import PurePath

from stats_core.columns import name_words

MODEL = name_words(
    "model classifier algorithm algo method system estimator learner approach architecture arch setting llm"
)
MAYBE_MODEL = name_words("group variant config configuration version condition experiment run name")
TRUTH = name_words(
    "true truth gt gold actual label labels target obs observed outcome y class reference expected answer "
    "nhãn"
)
# Beside another word, or as the name of what is predicted, these still point to the truth.
OUTCOME = name_words("true truth actual gold churn churned fraud spam survived defaulted diagnosis clicked")
PREDICTION = name_words("pred preds predicted prediction predictions hat yhat ypred prob proba probability")
QUESTION = name_words(
    "doc question example item sample prompt instance problem qid subject query image testset id"
)
DATASET = name_words("dataset datasets benchmark task corpus")
FOLD = name_words("fold folds split resample cv kfold")
REPEAT = name_words("repeat repetition rep seed random iteration iter trial replicate run lần")
ROW_ROLES = tuple(word for word in (*QUESTION, *DATASET, *FOLD, *REPEAT) if word != "random")
CLUSTER = name_words("cluster passage conversation")
# Numbers that describe an example or the cost of a run, and are nobody's prediction.
DESCRIPTIVE = name_words(
    "age year length tokens size count weight epoch step time timestamp date gender sex n"
)
_MODEL_NAMES = (
    *MODEL,
    *PREDICTION,
    *name_words(
        "baseline dummy random majority old new base tuned champion challenger candidate prod rule human "
        "linear logistic logreg lr svm svc knn nb bayes tree forest rf boosting gbm xgb xgboost lgbm "
        "lightgbm catboost mlp nn net cnn rnn lstm bert gpt ensemble output guess"
    ),
)
_FILLERS = frozenset(name_words("name id no num number idx index type key state ground params param tags"))
_COMPOUNDS = {
    ("data", "set"): "dataset",
    ("test", "set"): "testset",
    ("task", "id"): "qid",
    ("exact", "match"): "em",
    ("mô", "hình"): "model",
    ("thuật", "toán"): "algorithm",
    ("nhãn", "thật"): "label",
    ("nhãn", "đúng"): "label",
    ("thực", "tế"): "actual",
    ("dự", "đoán"): "pred",
    ("dự", "báo"): "pred",
    ("chính", "xác"): "accuracy",
    ("sai", "số"): "error",
    ("mất", "mát"): "loss",
    ("lần", "chạy"): "run",
}

_RATES = name_words("accuracy acc em correct pass passed solved resolved success precision recall")
_HIGHER = (*_RATES[:-2], *name_words("auc auroc f1 mcc map ndcg mrr bleu rouge dice iou r2"), *_RATES[-2:])
_LOWER = (
    *name_words("loss logloss error err mae rmse mse mape wer cer brier perplexity ppl fid"),
    *name_words(
        "errors rmsle msle smape wape mase crps nll ece eer fpr fnr bpc bpb misclassification regret"
    ),
)
_VAGUE = name_words("score reward return value result metric")
_COSTS = name_words("latency duration runtime seconds time cost")
_METRICS = (*_HIGHER, *_LOWER, *_VAGUE)
_HELD_OUT = name_words("test val valid validation eval dev")
_QUALIFIERS = frozenset(_HELD_OUT).union(
    name_words("train training mean avg best final is norm roc macro micro weighted balanced top at"),
    name_words("metrics summary rate log neg root squared absolute độ"),
)


@lru_cache(maxsize=8192)
def words(name: str) -> tuple[str, ...]:
    """The words of a name, with "pass1" as "pass" and "data set" as one word."""
    found = [re.sub(r"^(pass|top|acc|rouge)\d+$", r"\1", word) for word in name_words(name)]
    for at in range(len(found) - 1, 0, -1):
        if joined := _COMPOUNDS.get((found[at - 1], found[at])) if at < len(found) else None:
            found[at - 1 : at + 1] = [joined]
    return tuple(found)


def named(columns: Iterable[str], role: Sequence[str]) -> list[str]:
    """The columns whose names say this role and nothing else, the role's first words first.

    "classifier_name" is the column that names the model; "classifier_b" is one model's own column.
    """
    core = {name: set(words(name)) - _FILLERS or set(words(name)) for name in columns}
    matches = [name for name, found in core.items() if found and found <= set(role)]
    return sorted(matches, key=lambda name: min(map(role.index, core[name])))


def mentions(name: str, role: Sequence[str]) -> bool:
    return not set(words(name)).isdisjoint(role)


def suggests_model(name: str) -> bool:
    """Whether a name is like a model's: "pred_a", "xgboost", "baseline", "B" or "v2"."""
    numbered = len(words(name)) == 1 and re.fullmatch(r"[a-z]|.*\d", words(name)[0])
    return bool(numbered) or mentions(name, _MODEL_NAMES)


def is_flag(name: str) -> bool:
    """Whether a name asks a question about an example: "is_member", "has_card" or "promo_flag"."""
    asks = words(name)[:1] in (("is",), ("has",), ("was",), ("có",), ("là",)) or words(name)[-1:] == ("flag",)
    return asks and not mentions(name, (*MODEL, *PREDICTION))


def metric_word(name: str) -> str | None:
    return next((word for word in _METRICS if word in words(name)), None)


def metrics(columns: Iterable[str]) -> list[str]:
    """The columns named for a metric, the likeliest headline first: held out before training."""

    def preference(name: str) -> tuple[bool, bool, int]:
        return (
            mentions(name, ("train", "training")),
            not mentions(name, _HELD_OUT),
            _METRICS.index(metric_word(name) or ""),
        )

    return sorted((name for name in columns if metric_word(name)), key=preference)


def is_bare_metric(name: str) -> bool:
    """Whether a name is only a definite metric, such as "val_accuracy", with no model in it."""
    rest = {word for word in words(name) if not word.isdigit()} - _QUALIFIERS
    return bool(rest) and rest <= set(_METRICS) and not rest <= set(_VAGUE)


def is_cost(name: str) -> bool:
    return mentions(name, _COSTS)


def is_rate(name: str) -> bool:
    """Whether a metric is usually given as a percentage."""
    return mentions(name, _RATES) or words(name)[-2:] == ("error", "rate")


def higher_is_better(name: str) -> bool:
    return mentions(name, ("neg", *_HIGHER)) or not mentions(name, (*_LOWER, *_COSTS, "rank"))


def short_names(files: Sequence[str]) -> list[str]:
    """What tells the files apart: "gsm8k_base.jsonl" and "gsm8k_tuned.jsonl" give "base" and "tuned"."""
    parts = [
        re.split(r"(?<=[_/\\ ])|(?=[_/\\ ])", file.removesuffix(PurePath(file).suffix)) for file in files
    ]
    for end in (0, -1):
        while all(len(each) > 1 and each[end] == parts[0][end] for each in parts):
            for each in parts:
                each.pop(end)
    return numbered(["".join(each) for each in parts])


def numbered(names: Sequence[str]) -> list[str]:
    """Make repeated names distinct by their position."""
    seen = Counter(names)
    return [name if seen[name] == 1 else f"{name} ({at})" for at, name in enumerate(names, 1)]
