"""What the names of columns suggest in files of model results. Their values have the last word."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from stats_core.columns import name_words
from stats_core.roles.direction import METRIC_WORDS, PARTIAL_METRICS, metric_word
from stats_core.roles.truth import PREDICTION_WORDS

MODEL = name_words(
    "model classifier regressor algo system estimator learner approach architecture arch framework "
    "setting llm"
)
VARIANT = name_words("variant config configuration version condition experiment name group")
QUESTION = name_words("doc question example item sample prompt instance problem qid query image testset id")
DATASET = name_words("dataset datasets data benchmark task corpus")
FOLD = name_words("fold folds split splits resample cv kfold outer phần")
REPEAT = name_words("repeat repetition rep iteration iter")
RUN = name_words("seed trial replicate run")
ROW_ROLES = (*QUESTION, *DATASET, *FOLD, *REPEAT, *RUN)
CLUSTER = name_words("cluster passage conversation")
KEYS = (*ROW_ROLES, *CLUSTER)
MEASURE = name_words("metric measure")
TRAINING = name_words("train training")
_HELD_OUT = name_words("test testing val valid validation eval dev cv holdout oof")
_FAMILIES = name_words(
    "baseline dummy naive persistence majority linear logistic logreg regression lr ridge lasso svm svc svr "
    "knn neighbors bayes tree forest rf boosting gbm gb xgb xgboost lgb lgbm lightgbm catboost adaboost mlp "
    "nn net cnn rnn lstm gru resnet vgg vit transformer bert gpt llama ensemble arima sarima prophet"
)
_VERSIONS = name_words("random old new base tuned champion challenger candidate prod rule human output guess")
_VAGUE = name_words("score scores return value result metric")
_FILLERS = frozenset(name_words("name id no num number idx index type key params param tags"))
_QUALIFIERS = frozenset((*_HELD_OUT, *TRAINING)).union(
    name_words("mean avg best final is norm roc macro micro weighted balanced top at k metrics summary rate"),
    name_words("log neg root squared absolute percent cross entropy độ"),
)
_COMPOUNDS = {
    "data set": "dataset",
    "test set": "testset",
    "task id": "qid",
    "exact match": "em",
    "random state": "seed",
    "random seed": "seed",
    "mô hình": "model",
    "thuật toán": "model",
    "dự đoán": "pred",
    "dự báo": "pred",
    "câu hỏi": "question",
    "đoạn văn": "passage",
    "bộ dữ liệu": "dataset",
    "tập dữ liệu": "dataset",
    "tập kiểm tra": "testset",
    "lần lặp": "repeat",
    "chính xác": "accuracy",
    "sai số": "error",
    "mất mát": "loss",
    "lần chạy": "run",
}
_COMPOUND = re.compile(rf"\b({'|'.join(_COMPOUNDS)})\b")
# Most European languages share these roots: "Modèle", "Método", "Algorithmus".
_COGNATE = re.compile(r"\b(mod[eè]l|m[eé]th?od|algorith?m)\w{0,2}\b")
SERIAL = re.compile(r"(?:.*[ _-])?(fold|split|cv|seed|run|trial)[ _-]?\d+(?:[ _-].*)?", re.IGNORECASE)
_RATES = name_words("accuracy acc em correct pass passed solved resolved success precision recall")


@lru_cache(maxsize=8192)
def words(name: str) -> tuple[str, ...]:
    """The words of a name, with "pass1" as "pass" and "data set" as one word."""
    text = _COMPOUND.sub(lambda found: _COMPOUNDS[found[0]], " ".join(name_words(name)))
    text = _COGNATE.sub("model", text)
    return tuple(re.sub(r"\b(pass|top|acc|rouge|map|resnet|vgg|gpt|llama)\d+\b", r"\1", text).split())


def named(columns: Iterable[str], *roles: Sequence[str]) -> list[str]:
    """The columns whose names say these roles and nothing else, the roles' first words first.

    "classifier_name" is the column that names the model; "classifier_b" is one model's own column.
    """
    role = [word for each in roles for word in each]
    core = {name: set(words(name)) - _FILLERS or set(words(name)) for name in columns}
    matches = [name for name, found in core.items() if found and found <= set(role)]
    return sorted(matches, key=lambda name: min(map(role.index, core[name])))


def says(name: str, *roles: Sequence[str]) -> bool:
    return bool(named([name], *roles))


def mentions(name: str, role: Sequence[str]) -> bool:
    return not set(words(name)).isdisjoint(role)


def says_prediction(name: str) -> bool:
    return mentions(name, PREDICTION_WORDS)


def names_family(text: str) -> bool:
    """Whether a name or a label is that of a kind of model, as "Random Forest" and "model_b" are."""
    return mentions(text, ("model", *_FAMILIES))


def suggests_model(name: str) -> bool:
    """Whether a column's name is like a model's: "pred_a", "xgboost", "baseline", "B" or "v2"."""
    serial = re.fullmatch(r"[A-Z]|[ab]|[vmVM]\d+", name)
    return bool(serial) or mentions(name, (*MODEL, *PREDICTION_WORDS, *_FAMILIES, *_VERSIONS))


def are_serial(texts: Iterable[str]) -> bool:
    """Whether names are numbered as folds or runs."""
    return all(map(SERIAL.fullmatch, texts))


def metrics(columns: Iterable[str]) -> list[str]:
    """The columns named for a metric, the likeliest headline first: test, validation, then training."""

    def preference(name: str) -> tuple[bool, bool, int, bool]:
        word = metric_word(name)
        place = METRIC_WORDS.index(word) if word else len(METRIC_WORDS)
        return mentions(name, TRAINING), not mentions(name, _HELD_OUT), place, not mentions(name, ["test"])

    return sorted((name for name in columns if metric_word(name) or mentions(name, _VAGUE)), key=preference)


def is_headline(name: str) -> bool:
    """Whether models might be judged by this metric alone, as they are not by recall or a training score."""
    return metric_word(name) not in (None, *PARTIAL_METRICS) and not mentions(name, TRAINING)


def is_bare_metric(name: str) -> bool:
    """Whether a name is only a metric, such as "val_accuracy" or "test_score", with no model in it."""
    rest = {word for word in words(name) if not word.isdigit()} - _QUALIFIERS - {*METRIC_WORDS, *_VAGUE}
    return not rest and bool(metric_word(name) or (mentions(name, _VAGUE) and mentions(name, _HELD_OUT)))


def measure_of(name: str) -> tuple[str | None, frozenset[str]]:
    """What a model's column holds: "rf_test_acc" and "lr_test_acc" hold the same."""
    return metric_word(name), frozenset(words(name)) & {*_HELD_OUT, *TRAINING}


def is_cost(name: str) -> bool:
    return mentions(name, name_words("latency duration runtime seconds time cost params size epoch epochs"))


def is_rate(name: str) -> bool:
    """Whether a metric is usually given as a percentage."""
    return mentions(name, _RATES) or words(name)[-2:] == ("error", "rate")
