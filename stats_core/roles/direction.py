"""Whether higher or lower is better. A name settles it only where no other word could turn it round."""

import re
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from stats_core.columns import name_words
from stats_core.inference import floats
from stats_core.messages import msg
from stats_core.roles.guess import Guess
from stats_core.roles.role import Role

Direction: TypeAlias = Literal["higher", "lower"]

GOAL = Role(
    name="goal",
    label=msg("Goal"),
    help=msg("Whether a higher or a lower value is better."),
    question=msg("Is higher or lower better?"),
    says=msg("{value}."),
    choices={"higher": msg("Higher is better"), "lower": msg("Lower is better")},
    switches={"--higher-is-better": "higher", "--lower-is-better": "lower"},
    follows=("metric", "subset", "validation"),
)

# Metrics of models, the likeliest headline first. The partial ones tell only one side of the story.
_MODEL_SCORES = name_words(
    "accuracy acc em correct pass passed solved resolved auc auroc auprc f1 fscore mcc kappa map ndcg mrr "
    "bleu rouge meteor chrf dice jaccard iou miou psnr ssim silhouette r2 reward success"
)
_MODEL_LOSSES = name_words(
    "loss logloss crossentropy error errors err mae rmse mse mape rmsle msle smape wape mase crps wer cer "
    "brier perplexity ppl fid nll ece eer bpc bpb misclassification regret deviance"
)
PARTIAL_METRICS = name_words("precision recall sensitivity specificity fpr fnr")
METRIC_WORDS = (*_MODEL_SCORES, *_MODEL_LOSSES, *PARTIAL_METRICS)
_HIGHER = (
    *_MODEL_SCORES,
    *PARTIAL_METRICS[:-2],
    *name_words("successes throughput conversion conversions converted convert cvr ctr retention retained"),
    *name_words("revenue arpu profit satisfaction"),
)
# More of these is good only when nothing qualifies them: "rage clicks" and "late orders" are harms.
_EVENTS = name_words(
    "click clicks clicked order orders ordered purchase purchases purchased bought buyers sale sales signup "
    "signups subscribed subscriptions enrolled enrollments bookings booked installs activated"
)
_LOWER = (
    *_MODEL_LOSSES,
    *PARTIAL_METRICS[-2:],
    *name_words("latency runtime cost costs churn churned bounce bounced crash crashed crashes refund"),
    *name_words("refunded refunds cancelled canceled unsubscribe unsubscribed complaints failed failure"),
    *name_words("failures abandoned"),
)
_SIGNED = frozenset(name_words("r2 mcc kappa silhouette reward"))
_LEANS_LOWER = name_words("time duration seconds ms rank delay distance")
_NEGATIONS = frozenset(name_words("no not non never without free lost avoided prevented không chưa"))
_QUALIFIERS = frozenset(
    name_words(
        "rate ratio pct percent percentage share count num number n of total sum mean avg average median is "
        "if has had did was made value amount score usd eur gbp vnd ms s us ns seconds sec day days week "
        "month d test val valid validation eval dev train training best final norm macro micro weighted at "
        "top k metric metrics epoch step none flag user users cnt scores cv roc pr testing learn"
    )
)
_PHRASES = {
    "cross entropy": "crossentropy",
    "exact match": "em",
    "pr auc": "auprc",
    "auc pr": "auprc",
    "r squared": "r2",
    "r²": "r2",
    "rouge l": "rouge",
    "rougel": "rouge",
    "io u": "iou",
    "sign up": "signup",
    "sign ups": "signup",
    "signed up": "signup",
    "click through": "ctr",
    "load time": "latency",
    "page load": "latency",
    "response time": "latency",
    "wait time": "latency",
    "chuyển đổi": "conversion",
    "mua hàng": "purchase",
    "doanh thu": "revenue",
    "chính xác": "accuracy",
    "sai số": "error",
    "mất mát": "loss",
    "lỗi": "error",
    "rời bỏ": "churn",
    "chi phí": "cost",
    "tỷ lệ": "rate",
}
_PHRASE = re.compile(rf"\b({'|'.join(_PHRASES)})\b")
_KNOWN = frozenset((*_HIGHER, *_EVENTS, *_LOWER))


def direction(name: object, values: ArrayLike | None = None) -> Guess[Direction]:
    """What a metric's name says, unless its values contradict it, as an error that is never positive does."""
    words = _words(name)
    numbers = np.empty(0) if values is None else floats(values).ravel()
    negated = bool((numbers < 0).any()) and not (numbers > 0).any() and _SIGNED.isdisjoint(words)
    lower = any(word in _LOWER for word in words)
    higher = any(word in _HIGHER or word in _EVENTS for word in words)
    rest = [word for word in words if word not in _KNOWN]
    if lower and not higher and words[0] in ("neg", "negative"):
        # A negative log-likelihood is a loss like any other; scikit-learn's negated losses are below zero.
        return _guess("higher", negated or (not numbers.size and words[0] == "neg"))
    if lower == higher:
        return _guess("lower" if lower or not set(words).isdisjoint(_LEANS_LOWER) else "higher", False)
    if negated and lower:
        why = msg("“{name}” is never above zero, so its sign may have been flipped.", name=str(name))
        return Guess("higher", "open", ("lower",), why)
    if not _NEGATIONS.isdisjoint(rest):
        return _guess("higher" if lower else "lower", lower and rest == ["free"] and words[-1] == "free")
    if {"auc", "auroc"} & set(words) and (numbers < 0.4).sum() > np.isfinite(numbers).sum() / 2:
        why = msg("“{name}” is far below 0.5, which is worse than chance.", name=str(name))
        return Guess("higher", "open", ("lower",), why)
    # The last word says what is measured: "accuracy drop" is no accuracy.
    plain = words[-1] in _KNOWN and (not rest or words[-1] not in _EVENTS)
    return _guess("lower" if lower else "higher", plain and not negated)


def metric_word(name: object) -> str | None:
    """The model metric that a name mentions, as one of `METRIC_WORDS`: "acc" for "rf_top1_acc"."""
    words = _words(name)
    return next((word for word in METRIC_WORDS if word in words), None)


def _guess(value: Direction, settled: bool) -> Guess[Direction]:
    return Guess(value, "evidence" if settled else "open", ("lower" if value == "higher" else "higher",))


def _words(name: object) -> list[str]:
    """The words that say what is measured: no units, statistics, periods or denominators."""
    spaced = re.sub(r"\(.*?\)|\[.*?\]", " ", str(name).replace("mAP", "map").replace("mIoU", "miou"))
    spaced = _PHRASE.sub(lambda found: _PHRASES[found[0]], " ".join(name_words(spaced)))
    words: list[str] = []
    for word in spaced.partition(" per ")[0].split():
        # What follows "Dice without" says how the metric was computed, and does not turn it round.
        if word in ("no", "without") and words and words[-1] in METRIC_WORDS:
            break
        stem = word if word in _KNOWN else word.strip("0123456789")
        if stem in _KNOWN or (len(stem) > 1 and stem not in _QUALIFIERS):
            words.append(stem)
    return words
