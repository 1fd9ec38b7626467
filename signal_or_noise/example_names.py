"""The examples' column names and labels in the reader's language, as verdicts and charts quote them.

Names that a tool writes, such as `val_loss` or `latency_ms`, stay as the reader's own files will have them.
"""

from dataclasses import replace

from signal_or_noise.datasets import Dataset
from signal_or_noise.language import translator
from signal_or_noise.reports.correlation.source import FEATURES
from stats_core import Table
from stats_core.messages import msg

_SHOP = (
    *(msg("customer_id"), msg("plan"), msg("age"), msg("web_visits"), msg("app_visits"), msg("all_visits")),
    *(msg("minutes"), msg("pages_seen"), msg("basket_size"), msg("rating"), msg("discount"), msg("revenue")),
)
_CHECKOUT = (
    *(msg("control"), msg("new checkout"), msg("device"), msg("phone"), msg("desktop"), msg("tablet")),
    *(msg("variant"), msg("visits"), msg("visits_before"), msg("date"), msg("user_id")),
    *(msg("converted"), msg("users"), msg("conversions"), msg("revenue_sum"), msg("revenue_sum_squares")),
)
_MODELS = (
    *(msg("Model A"), msg("Model B"), msg("linear"), msg("tree"), msg("forest"), msg("nearest neighbours")),
    *(msg("stays"), msg("leaves"), msg("label"), msg("actual"), msg("test set"), msg("dataset"), msg("sex")),
    *(msg("model"), msg("question"), msg("passage"), msg("correct"), msg("repeat"), msg("fold")),
)
_TAXIS = (
    *(msg("pickup time"), msg("area"), msg("passengers"), msg("payment"), msg("miles"), msg("fare")),
    *(msg("tip"), msg("total"), msg("Suburbs"), msg("Downtown"), msg("Airport"), msg("card"), msg("cash")),
)
_HOMES = (
    *(msg("floor area (m²)"), msg("bedrooms"), msg("age (years)"), msg("district"), msg("garden")),
    *(msg("price"), msg("price per m²"), msg("Riverside"), msg("Old town"), msg("yes"), msg("no")),
)
_SIGNUPS = (msg("month"), msg("channel"), msg("sign-ups"), msg("Search"), msg("Paid ads"), msg("Referral"))
_SURVEY = (
    *(msg("Department"), msg("Sales"), msg("Engineering"), msg("Warehouse"), msg("Marketing")),
    *(msg("Works remotely"), msg("Yes"), msg("No"), msg("Years here")),
    *(msg("My manager listens to me"), msg("I have the tools I need")),
    *(msg("Strongly agree"), msg("Agree"), msg("Neutral"), msg("Disagree"), msg("Strongly disagree")),
)
_BRAKING = (msg("speed_kmh"), msg("stopping_distance_m"))
NAMES = (*FEATURES.values(), *_SHOP, *_CHECKOUT, *_MODELS, *_TAXIS, *_HOMES, *_SIGNUPS, *_SURVEY, *_BRAKING)


def translated(example: Dataset, language: str) -> Dataset:
    frame, say = example.frame, translator(language).say
    names = {str(name): say(name) for name in NAMES if say(name) != str(name)}
    held: set[object] = set(frame.select_dtypes("str").to_numpy().ravel())
    columns = {name: names[name] for name in frame.columns if name in names}
    labels = {name: said for name, said in names.items() if name in held}
    if not (columns or labels):
        return example
    code = f"Table({example.code}.frame.rename(columns={columns}).replace({labels}))"
    return replace(example, table=Table(frame.rename(columns=columns).replace(labels)), code=code, key=code)
