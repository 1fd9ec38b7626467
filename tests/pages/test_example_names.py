import re

import pytest

from signal_or_noise.reports.ab import readout
from signal_or_noise.reports.models import compare
from tests.support import Visit

EXAMPLES = [
    *(("ab", "file", each.code) for each in readout.EXAMPLES),
    *(("models", "results", each.code) for each in compare.EXAMPLES),
    *(("correlation", view, code) for view in ("heatmap", "target") for code in ("lesson", "shop")),
    *(("explore", "findings", code) for code in ("taxis", "homes")),
    *(("explore", "groups", code) for code in ("taxis", "survey")),
    ("explore", "time", "signups"),
    ("explore", "drivers", "homes"),
    ("overfitting", "data", "braking"),
]


def digits(text):
    return set(re.findall(r"\d+", re.sub(r"(?<=\d)[.,](?=\d)", "", text)))


@pytest.mark.parametrize(("page", "view", "example"), EXAMPLES)
def test_an_example_gives_the_same_answer_under_its_vietnamese_names(page, view, example):
    english = Visit(page, view=view, example=example)
    said, controls = english.verdict, set(english.controls())
    vietnamese = english.go(page, view=view, example=example, lang="vi")
    assert not vietnamese.questions
    assert digits(vietnamese.verdict) >= digits(said) > set() and vietnamese.verdict != said
    assert set(vietnamese.controls()) == controls
    assert "feature_" not in vietnamese.verdict


def test_the_data_pages_example_has_vietnamese_headings():
    assert Visit("data", view="column", lang="vi").verdict.startswith("“Số món” nằm trong khoảng từ 1 đến 7")
