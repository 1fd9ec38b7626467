"""Every view of every page, with awkward tables, controls at their limits, and mangled links."""

import random
import re
from functools import partial

import numpy as np
import pandas as pd
import pytest
import streamlit as st
from streamlit.dataframe_util import convert_arrow_bytes_to_pandas_df

from tests.support import HOSTILE_NAMES, NOT_A_NUMBER, PAGES, Visit

pytestmark = pytest.mark.slow
rng = np.random.default_rng(0)


def experiment(values):
    """Names that every page recognises, over the same awkward numbers."""
    rows = len(values)
    arms = np.resize(["control", "treatment"], rows)
    numbers = {name: rng.permutation(values) for name in ("latency_ms", "revenue", "loss", "val_loss")}
    return pd.DataFrame({"variant": arms, "epoch": np.arange(rows), **numbers})


TABLES = {
    "no rows": experiment([]),
    "one row": experiment([3.5]),
    "two rows": experiment([3.5, 4]),
    "one column": pd.DataFrame({"x": rng.random(30)}),
    "only text": pd.DataFrame({"a": list("xyz") * 9, "b": list("uvu") * 9}),
    "all blank": experiment(np.full(30, np.nan)),
    "constant": experiment(np.full(30, 7.0)),
    "infinite": experiment([np.inf, -np.inf, *rng.random(28)]),
    "huge": experiment(rng.random(30) * 1e300),
    "tiny": experiment(rng.random(30) * 1e-300),
    "2,000 columns": pd.DataFrame(rng.random((12, 2000)).round(3)).add_prefix("c"),
    "100,000 categories": experiment(rng.random(100_000).round(3)).assign(
        variant=[f"v{n}" for n in range(100_000)]
    ),
    "duplicate names": pd.DataFrame(rng.random((30, 3)), columns=["a", "a", "a"]),
    "hostile names": pd.DataFrame(rng.random((30, len(HOSTILE_NAMES))), columns=HOSTILE_NAMES),
}


@pytest.fixture(autouse=True)
def open_folds(monkeypatch):
    """A closed fold is not drawn, so its faults would go unseen."""
    monkeypatch.setattr(st, "expander", partial(st.expander, expanded=True))


def assert_sound(visit, doing):
    assert visit.verdict, doing
    grids = [
        convert_arrow_bytes_to_pandas_df(g.proto.arrow_data.styler.display_values)
        for g in visit.app.dataframe
    ]
    charts = [re.sub(r'"bdata":".*?"', "", chart.proto.spec) for chart in visit.app.get("plotly_chart")]
    for text in (visit.text, *charts, *(grid.to_csv(na_rep="nan") for grid in grids)):
        assert not NOT_A_NUMBER.search(text), doing


@pytest.mark.parametrize("table", TABLES)
def test_an_awkward_table_gets_an_answer_or_a_sentence(table):
    visit = Visit("data").upload(("awkward.csv", TABLES[table].to_csv(index=False).encode()))
    for page in ("data", *PAGES):
        for view in visit.go(page).views():
            assert_sound(visit, (page, view))


@pytest.mark.parametrize("page", [page for page in PAGES if page != "explore"])
def test_every_number_can_go_to_its_limits(page):
    visit, tried = Visit(page), set()
    for view in visit.views():
        for name, control in visit.controls().items():
            if control.type in ("slider", "number_input") and name not in tried:
                tried.add(name)
                for value in (control.min, control.max):
                    assert_sound(visit.set(**{name: type(control.value)(value)}), (view, name, value))
                visit.set(**{name: control.value})
    assert tried


@pytest.mark.parametrize("page", PAGES)
def test_choices_can_be_combined_at_random(page):
    visit, draws = Visit(page), random.Random(0)
    for view in visit.views():
        for _ in range(0 if view in ("race", "train") else 25):  # those two take seconds for each choice
            lists = {name: each for name, each in visit.controls().items() if each.type == "selectbox"}
            if names := sorted(set(lists) - {"lang"}):
                name = draws.choice(names)
                code = draws.choice(list(lists[name].format_func.__self__))
                assert_sound(visit.set(**{name: code}), (view, name, code))


@pytest.mark.parametrize("page", PAGES)
def test_swapping_the_file_leaves_no_stale_result(page):
    first, second = (experiment(rng.lognormal(3, 1, 200)).to_csv(index=False).encode() for _ in "ab")
    visit = Visit(page).upload(("same.csv", first)).upload(("same.csv", second))
    fresh = Visit(page).upload(("same.csv", second))
    assert visit.text == fresh.text


def filtered_visit(values):
    """A visitor who has seen every page, and then keeps the rows whose revenue is in a range."""
    visit = Visit("data").upload(("rows.csv", experiment(values).to_csv(index=False).encode()))
    before = {page: visit.go(page).text for page in PAGES}
    return visit.go("data").set(filter=["revenue"]), before


def test_a_filter_that_keeps_nothing_is_named_and_the_results_stay():
    visit, before = filtered_visit(np.r_[1:50, 101:150].astype(float))
    visit.set(least=60.0)
    narrowed = {page: visit.go(page).verdict for page in PAGES}
    assert "This filter is not applied" in visit.go("data").set(most=70.0).text
    assert {page: visit.go(page).verdict for page in PAGES} == narrowed
    assert narrowed["latency"] not in before["latency"]


def test_a_filter_that_keeps_one_row_reaches_every_view():
    visit, before = filtered_visit(np.arange(1.0, 99))
    visit.set(least=98.0)
    for page in ("latency", "correlation"):
        assert visit.go(page).verdict not in before[page]
    for page in PAGES:
        for view in visit.go(page).views():
            assert_sound(visit, (page, view))


def test_a_chosen_column_outlasts_a_filter():
    visit, _ = filtered_visit(np.arange(1.0, 99))
    visit.go("latency").set(column="loss").go("data").set(least=50.0)
    assert visit.go("latency").controls()["column"].value == "loss"
