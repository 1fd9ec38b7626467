"""IDs, time, totals and missing codes: each decided once, on the unfiltered table."""

import numpy as np
import pandas as pd
import pytest

from stats_core import read_table
from stats_core.roles import (
    MISSING,
    Understanding,
    identifiers,
    is_total,
    settle_missing,
    time_column,
    total_rows,
)
from stats_core.tables import Table
from stats_core.tables.codes import find_codes
from stats_core.tables.filters import parse_condition

RNG = np.random.default_rng(0)
AGES = RNG.integers(18, 80, 200)


def table_of(options=None, **columns):
    return read_table(pd.DataFrame(columns).to_csv(index=False).encode(), **options or {})


def understood(table, *columns, **given):
    found = Understanding([MISSING], table, given)
    settle_missing(found, columns)
    return found


def coded(values, code, cells=5):
    return np.r_[values[cells:], [code] * cells]


def test_a_filter_does_not_turn_a_row_counter_into_a_measure():
    table = table_of(Order=range(1, 201), age=AGES).where("age", at_least=70)
    assert list(identifiers(table)) == ["Order"]


def test_a_certain_code_is_blank_for_everyone_unless_kept():
    assert table_of(age=coded(AGES, -999)).frame["age"].isna().sum() == 5
    kept = table_of({"keep_placeholders": True}, age=coded(AGES, -999))
    assert understood(kept, "age").require().table.frame["age"].min() == -999
    assert understood(pd.DataFrame({"age": coded(AGES, -999)}), "age").table.frame["age"].min() >= 18


def test_a_doubtful_code_is_asked_about_only_where_it_is_used():
    table = table_of(rating=coded(AGES % 5 + 1, 9999), age=AGES)
    assert table.frame["rating"].max() == 9999
    assert not understood(table, "age").questions
    assert understood(table.where("rating", at_most=5), "rating").questions[0].candidates == (9999,)
    assert understood(table, "rating", missing=["9999"]).require().table.frame["rating"].max() == 5
    assert understood(table, "rating", missing=[]).require().table.frame["rating"].max() == 9999


def test_refunds_and_timeouts_are_never_blanked_unasked():
    price = coded(AGES, -50)
    table = table_of(price=price, subtotal=price, total=price, ms=coded(AGES, 30_000))
    assert table.frame.notna().all().all()
    assert not understood(table, "ms").questions


def test_the_time_is_open_only_where_dates_disagree():
    days = pd.Series(pd.date_range("2025-01-01", periods=200))
    one, other = (RNG.permutation(days) for _ in range(2))
    guess = time_column(
        Table(pd.DataFrame({"born": one, "ordered": other, "sent": other + pd.Timedelta("1D")}))
    )
    assert (guess.value, guess.settled) == ("ordered", True)
    assert not time_column(Table(pd.DataFrame({"a": one, "b": other}))).settled
    assert time_column(Table(pd.DataFrame({"born": one}))).value is None


def test_totals_need_both_a_label_and_numbers_that_bear_it_out():
    frame = pd.DataFrame({"arm": list("aaabbb"), "os": ["ios", "web", "All"] * 2, "n": [4, 9, 13, 5, 7, 12]})
    assert total_rows(frame, within=["arm"]).tolist() == [False, False, True] * 2
    assert not total_rows(frame.assign(n=[4, 9, 30, 5, 7, 2]), within=["arm"]).any()
    assert [is_total(each) for each in ("Overall", "macro avg", "Allen", 3)] == [True, True, False, False]


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("day>=01/04/2004", 91 + 31),
        ("day<=2004-06", 31 + 91),
        ("day>2004-06", 31),
        ("day=2004-Q2", 91),
        ("day < 2 March 2004", 1),
        ("n=1, 2", 2),
        ("n!=1", 152),
        ("a>b=yes", 77),
    ],
)
def test_filters_are_read_as_the_file_writes_its_values(text, rows):
    days = pd.date_range("2004-03-01", "2004-07-31").strftime("%d/%m/%Y")
    table = table_of(day=days, n=range(153), **{"a>b": np.arange(153) % 2 == 0})
    column, conditions = parse_condition(text, table.frame.columns)
    assert len(table.where(column, **conditions).frame) == rows


@pytest.mark.parametrize(
    ("cells", "first"),
    [
        (["2020-01", "2020-02"], "2020-01-01"),
        (["Mar 2020", "April 2020"], "2020-03-01"),
        (["03/2020", "11/2020"], "2020-03-01"),
        (["2020Q3", "2020-Q4"], "2020-07-01"),
        (["Q2 2020", "Q3 2020"], "2020-04-01"),
        (["2020-W01", "2020-W53"], "2019-12-30"),
    ],
)
def test_months_quarters_and_weeks_are_read_as_their_first_day(cells, first):
    assert table_of(when=cells, n=[1, 2]).frame["when"][0] == pd.Timestamp(first)


def test_an_overall_row_is_kept_apart_from_the_data():
    table = read_table(b"task,score\na,10.5\nb,20.5\nc,35\nOverall,22\n")
    assert table.frame["task"].tolist() == ["a", "b", "c"]
    assert table.totals.to_dict("records") == [{"task": "Overall", "score": 22}]


SPREAD = np.random.default_rng(7).lognormal(3, 0.5, 200).round()


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        ([*SPREAD, 9999, 9999], [9999]),
        ([*SPREAD, -200, -200], [-200]),
        ([*SPREAD, 999.9, 999.9], [999.9]),
        ([*SPREAD, -99, -99, -999, -999], [-999, -99]),
        ([1, 2, 3, 4, 5] * 9 + [99] * 4, [99]),
        ([*SPREAD / 100, -1, -1], [-1]),
        ([*SPREAD, 9999], [9999]),
        ([*SPREAD + 1000, 0, 0, 0], []),
        ([*SPREAD, 150, 150, 150], []),
        ([*SPREAD, 512.3292, 512.3292, 512.3292], []),
        ([9, 19, 99] * 9, []),
        ([-1, 0, 1] * 9, []),
        ([-1, 1] * 9, []),
        ([*range(18, 100), 99, 99], []),
    ],
)
def test_placeholders_are_told_from_real_extremes(values, codes):
    assert [each.code for each in find_codes({"x": np.array(values, float)})] == codes
