import contextlib

import numpy as np
import pandas as pd
import pytest

from signal_or_noise.datasets import Dataset
from signal_or_noise.export.document import report_html
from signal_or_noise.export.text import report_text
from signal_or_noise.figures.style import Style
from signal_or_noise.language import translator
from signal_or_noise.reports.ab.formulas import formulas_report
from signal_or_noise.reports.ab.plan import plan_report
from signal_or_noise.reports.ab.readout import EXAMPLES, counts_report, file_report
from signal_or_noise.reports.blocks import Chart, Download, unfolded
from stats_core import InputError, Table, ab
from tests.support import NOT_A_NUMBER, check_report, dataset

LESSON = {"baseline": 0.05, "lift": 0.1, "relative": True, "daily_users": 3000, "start": "2027-03-01"}


def guessed(data, **changes):
    """The report with every question answered by its likeliest candidate."""
    likeliest = ab.understand(data.table, **changes).arguments
    return file_report(data, ab.understand(data.table, **likeliest), ab.Design())


@pytest.mark.parametrize(
    ("design", "phrases"),
    [
        (
            {},
            [
                "31,234 users per group",
                "3 weeks, until 21 Mar 2027",
                "5.0% → 5.5% (+0.5 points, +10% relative)",
            ],
        ),
        (
            {"baseline": 0.18, "lift": 0.04},
            ["45,388 users per group", "(+4 points, +22.2% relative), you need 1,569"],
        ),
        ({"daily_users": 100, "traffic": 0.5}, ["out of reach", "2,231 new users a day", "all your traffic"]),
        ({"split": (9, 1)}, ["153,873 and 17,097", "174% more"]),
        ({"looks": 5, "variants": 3}, ["Interim checks: when", "Dunnett"]),
        ({"solve": "lift", "weeks": 2}, ["With 42,000 users", "+0.61 points"]),
        ({"solve": "power", "weeks": 1}, ["gamble"]),
        ({"no_worse": True}, ["29,870", "to rule out 5.0% → 4.5%"]),
        ({"higher_is_better": False}, ["28,408", "(−0.5 points, −10% relative)"]),
        ({"baseline": 50, "spread": 25}, ["394 users per group", "50 → 55 (+5, +10% relative)"]),
    ],
)
def test_plans(design, phrases):
    text = check_report(plan_report(ab.Design(**LESSON | design)))
    assert [phrase for phrase in phrases if phrase not in text] == []


def test_the_lessons_on_formulas_and_peeking():
    text = check_report(formulas_report(ab.Design(**LESSON)))
    assert "30,245 78.7%" in text


@pytest.mark.parametrize(
    ("a", "b", "design", "phrase"),
    [
        (
            (1562, 31234),
            (1740, 31234),
            {},
            "Ship it. “B” changes the conversion rate by +0.57 points (+0.22 to +0.92).",
        ),
        ((500, 10_000), (580, 10_000), LESSON, "42,468 more users, about 15 days"),
        ((1562, 31234), (1570, 31234), LESSON, "A gain of 0.5 points or more is ruled out"),
        ((1562, 31234), (1550, 31234), LESSON | {"no_worse": True}, "Any loss is smaller"),
        ((100, 1000), (120, 1000), {"lift": 0.1, "relative": True}, "Inconclusive"),
        ((0, 10), (0, 30), {}, "not enough data"),
        ((0, 2000), (6, 2000), {}, "Fisher’s exact test"),
        ((0, 0), (5, 50), {}, "Invalid"),
        ((50, 80, 900), (52, 80, 100), {"split": (9, 1)}, "Sums cannot show skew"),
        ((0.3, 3, 1800), (0, 0, 200), {"split": (9, 1), "lift": 0.1, "relative": True}, "not enough data"),
        ((5, 0, 90), (6, 0, 90), {}, "does not vary"),
    ],
)
def test_typed_numbers(a, b, design, phrase):
    assert phrase in check_report(counts_report({"A": a, "B": b}, ab.Design(**design)))


@pytest.mark.parametrize(
    ("example", "changes", "phrase"),
    [
        (0, {}, "The split holds for every value of “device”"),
        (0, {"metric": "revenue", "per": "visits", "before": "visits_before"}, "delta method"),
        (1, {}, "Sums cannot show skew"),
        (2, {}, "Invalid: this test cannot be trusted. Sample ratio mismatch: where “date” is 5 Mar 2026"),
    ],
)
def test_examples(example, changes, phrase):
    assert phrase in check_report(guessed(EXAMPLES[example].dataset, **changes))


def test_help_and_exploration_stay_on_the_page():
    report = guessed(EXAMPLES[0].dataset)
    on_page, sent = (
        " ".join(str(getattr(block, "title", "")) for block in report.blocks),
        check_report(report),
    )
    for title in ("exploratory", "Lift over time"):
        assert title in on_page
        assert title not in sent
    assert report_html(report, "en").count("<figure>") == 1


def test_real_files(data):
    text = check_report(guessed(dataset(data / "experiments/cookie_cats.csv")))
    assert "−0.82 points (−1.33 to −0.31)" in text
    assert "a user with 49,854" in text
    text = check_report(guessed(dataset(data / "experiments/hillstrom_email.csv"), metric="spend"))
    assert "“Mens E-Mail” changes “spend” by +0.77" in text


def test_hostile_names_stay_text(tmp_path):
    name, label = "=1+1 <img src=x> **{b}** \"q'", "<script>![a](b)</script>"
    frame = ab.checkout_example(2000).rename(columns={"converted": name}).replace("new checkout", label)
    frame.to_csv(tmp_path / "test.csv", index=False)
    report = guessed(dataset(tmp_path / "test.csv"), metric=name)
    text = check_report(report)
    assert name in text
    assert label in text
    assert "<img src=x>" not in report_html(report, "en")


def awkward_tables():
    rng, arms = np.random.default_rng(0), np.tile(["control", "b"], 100)
    base = pd.DataFrame({"variant": arms, "y": rng.normal(size=200)})
    yield from (base.head(rows) for rows in (0, 1, 2, 3, 4))
    yield base[["variant"]]
    for y in (
        np.nan,
        0.0,
        1.0,
        7.1,
        np.inf,
        base.y * 1e300,
        base.y * 1e-300,
        base.y * 1e60,
        base.y * 1e-60,
        -abs(base.y),
    ):
        yield base.assign(y=y)
    yield base.assign(y=base.y.where(base.variant == "b"))
    yield base.assign(y=base.y.where(base.variant == "b", 0))
    yield base.assign(y=base.y.where(base.index == 3, 0))
    yield base.assign(user_id=1)
    yield base.assign(user_id=np.nan, day=np.nan, device=None)
    yield base.assign(date=pd.NaT)
    yield base.assign(date=pd.date_range("2026-01-01", periods=200, tz="Asia/Tokyo"), variant=arms == "b")
    yield base.assign(day=np.arange(200), device=np.where(base.index < 3, "tv", "phone"))
    yield pd.DataFrame({"variant": ["a", "b"], "users": [0, 5], "conversions": [0, np.nan]})
    yield pd.DataFrame({"variant": np.arange(100_000).astype(str), "y": 1})
    yield pd.concat([base, pd.DataFrame(rng.random((200, 2000))).add_prefix("x")], axis=1)


@pytest.mark.parametrize("frame", list(awkward_tables()))
def test_awkward_tables_give_a_report_or_one_sentence(frame):
    text = None
    with contextlib.suppress(InputError):
        report = guessed(Dataset("awkward.csv", Table(frame), "None", "awkward"))
        text = report_text(report, translator("en"))
        for block in unfolded(report.blocks):
            if isinstance(block, Chart):
                assert "NaN" not in block.figure(Style()).to_json()
            elif isinstance(block, Download):
                assert len(block.make())
    assert text is None or not NOT_A_NUMBER.search(text)


@pytest.mark.parametrize(
    "given",
    [
        {"metric": "visits", "goal": "lower", "must_not_rise": ["revenue"], "segments": [], "day": None},
        {"control": "new checkout", "split": "1/1", "unit": None, "others": []},
        {"metric": "revenue", "blanks_as_zero": True, "missing": [9999]},
        {"metric": "device", "positive": "phone", "goal": "higher", "skip_groups": ["both"]},
    ],
    ids=str,
)
def test_the_snippet_gives_the_reports_numbers_under_any_settings(given, tmp_path):
    frame = ab.checkout_example(3000).replace({"revenue": {0: np.nan}, "device": {"tablet": "phone"}})
    frame.loc[:5, "revenue"] = 9999
    if "skip_groups" in given:
        frame.loc[:5, "variant"] = "both"
    frame.to_csv(tmp_path / "test.csv", index=False)
    data = dataset(tmp_path / "test.csv")
    found = ab.understand(data.table, **ab.understand(data.table, **given).arguments)
    assert "a year" in check_report(
        file_report(data, found, ab.Design(**LESSON, looks=3, alpha=0.1, value=30))
    )


def test_pinned_plans_are_in_the_report():
    pinned = [ab.Design(**LESSON | {"lift": 0.2, "looks": 3})]
    assert "Interim checks: 2" in check_report(plan_report(ab.Design(**LESSON), pinned=pinned))
