"""Each step against pandas, or against a table small enough to work out by hand."""

import json
import subprocess
import sys

import ibis
import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from stats_core import InputError, prepare, read_table
from stats_core.prepare import (
    Define,
    Drop,
    EventMetrics,
    ExpandLists,
    Join,
    Metric,
    SideBySide,
    SplitSpread,
    Stack,
    Transpose,
    Unpivot,
)
from tests.support import HOSTILE_NAMES, ROOT

pytestmark = pytest.mark.filterwarnings("ignore:The .future.infer_string")
EVERY_STEP = [
    Stack(["other"], ["a", "b"]),
    Join("other", "id", repeats="first"),
    Unpivot(["x", "y"]),
    SideBySide([["x"], ["y"]], into=["z"]),
    Transpose("text", ["[1, 2]"], ["x", "y"]),
    ExpandLists(["text"], "place"),
    SplitSpread(["text"]),
    Define("big", "x", "above", 1),
    Define("when", "at", "date_part", "weekday"),
    Drop(["x"]),
    EventMetrics(
        "id", [Metric("n", "count"), Metric("sum", "sum", column="x")], "other", groups=["text"],
        assigned_at="at", time="at", within=1,
    ),
]  # fmt: skip


class SparkOptions(ibis.config.Config):
    """What Spark's back end would register, so that its SQL compiles without Spark."""

    treat_nan_as_null: bool = False


def plain():
    at = pd.to_datetime(["2026-01-01", "2026-01-05"])
    return pd.DataFrame({"id": [1, 2], "x": [1.0, 2.0], "y": [3, 4], "text": ["[1, 2]", "3 ± 1"], "at": at})


def awkward():
    return pd.DataFrame(
        {
            "id": [3, 1, 2],
            "x": pd.array([2**62 + 1, None, 5], "Int64"),
            "X": pd.array([True, None, False], "boolean"),
            "at": pd.to_datetime(["2026-01-01 10:00", None, "2026-06-01 10:00"]).tz_localize("Asia/Tokyo"),
            "tier": pd.Categorical(["b", "a", "b"], ["b", "a"], ordered=True),
            **{name: ["007", None, name] for name in HOSTILE_NAMES},
        }
    )


@pytest.mark.parametrize("step", EVERY_STEP, ids=lambda step: type(step).__name__)
def test_a_step_is_saved_printed_and_portable(step, monkeypatch):
    assert prepare.from_json(json.loads(json.dumps(prepare.to_json([step])))) == (step,)
    assert eval(repr(step)) == step
    tables = {"main": plain(), "other": plain()}
    table = prepare.apply(tables, [step])
    assert str(table.steps[0]).startswith(str(step))
    main, other = (ibis.memtable(frame) for frame in tables.values())
    expression = step.apply(main, {"other": other})
    monkeypatch.setattr(ibis.options, "pyspark", SparkOptions())
    assert "SELECT" in ibis.to_sql(expression, "postgres")
    assert "SELECT" in ibis.to_sql(expression, "pyspark")
    direct = ibis.duckdb.connect(enable_external_access=False).execute(expression)
    assert (list(direct.columns), len(direct)) == (list(table.frame.columns), len(table.frame))


def test_row_order_names_and_types_survive():
    frame = awkward()
    stacked = prepare.apply({"a": frame, "b": frame}, [Stack(["b"])]).frame
    assert_frame_equal(stacked, pd.concat([frame, frame], ignore_index=True))
    ids = pd.DataFrame({"id": [1, 2, 3]})
    joined = prepare.apply({"a": ids, "b": frame}, [Join("b", "id")]).frame
    assert_frame_equal(joined, ids.merge(frame))
    defined = prepare.apply(frame, [Define("new", HOSTILE_NAMES[2], "equals", HOSTILE_NAMES[2])]).frame
    assert_frame_equal(defined, frame.assign(new=[False, False, True]))


def test_a_large_join_keeps_the_order_of_pandas():
    random = np.random.default_rng(0)
    left = pd.DataFrame({"id": random.integers(0, 200_000, 300_000)})
    right = pd.DataFrame({"id": random.permutation(200_000)[:150_000], "value": random.random(150_000)})
    joined = prepare.apply({"a": left, "b": right}, [Join("b", "id")])
    assert_frame_equal(joined.frame, left.merge(right, how="left"))


def test_stacking_matches_spellings_widens_types_and_names_gaps():
    first = pd.DataFrame({"User ID": [1], "paid": [True], "code": [7.0]})
    second = pd.DataFrame({"user_id": [2], "paid": [0], "code": ["x"], "extra": [1.5]})
    table = prepare.apply({"a": first, "b": second}, [Stack(["b"], ["old", "new"], "group")])
    assert table.frame.fillna(-1).to_dict("list") == {
        "group": ["old", "new"], "User ID": [1, 2], "paid": [1, 0], "code": ["7", "x"], "extra": [-1, 1.5],
    }  # fmt: skip
    assert "Not every table has extra" in str(table.steps[0])


def test_units_are_kept_and_never_mixed():
    table = read_table(b"a,b,c\n1 ms,2 ms,3 s\n2 ms,3 ms,4 s\n")
    assert prepare.apply(table, [Unpivot(["a", "b"])]).units == {"value": "ms", "c": "s"}
    with pytest.raises(InputError, match="mix values in ms and s"):
        prepare.apply(table, [Unpivot(["a", "c"])])


def test_a_join_accounts_for_its_rows_and_never_multiplies_them_unasked():
    tables = {
        "a": pd.DataFrame({"id": [1, 2, None, 7], "v": list("abcd")}),
        "b": pd.DataFrame({"key": ["001", "001", "007", "009", None], "v": [10, 11, 12, 13, 14]}),
    }
    with pytest.raises(InputError, match="would multiply rows"):
        prepare.apply(tables, [Join("b", "id", "key")])
    first = prepare.apply(tables, [Join("b", "id", "key", "first")])
    assert first.frame["v (2)"].fillna(0).tolist() == [10, 0, 0, 12]
    assert "2 of 4 rows found a match. 2 rows of “b” matched nothing" in str(first.steps[0])
    every = prepare.apply(tables, [Join("b", "id", "key", "all")])
    assert every.frame["v (2)"].fillna(0).tolist() == [10, 11, 0, 0, 12]
    assert "repeat there: 1. The table now has 5 rows" in str(every.steps[0])
    with pytest.raises(InputError, match="Both tables repeat"):
        prepare.apply({"a": tables["b"], "b": tables["b"]}, [Join("b", "key", repeats="all")])
    with pytest.raises(InputError, match="No value of “v” is found"):
        prepare.apply(tables, [Join("b", "v", "key", "first")])


def test_unpivoting_is_pandas_melt_without_the_blanks():
    frame = pd.DataFrame({"run": [1, 2, 3], "old": [1.5, 2.5, None], "new": [3, 4, 5]})
    melted = frame.melt("run", var_name="group").dropna().reset_index(drop=True)
    assert_frame_equal(prepare.apply(frame, [Unpivot(["old", "new"])]).frame, melted, check_like=True)


def test_transposing():
    frame = pd.DataFrame({"what": ["users", "orders"], "B": [100, 7], "A": [90, 5]})
    turned = prepare.apply(frame, [Transpose("what", ["users", "orders"], ["B", "A"])]).frame
    assert turned.to_dict("list") == {"group": ["B", "A"], "users": [100, 90], "orders": [7, 5]}


def test_lists_as_python_numpy_and_json_print_them():
    cells = ["[1, 2e-1]", "[3. 4.\n 5.]", "[np.float64(6.0), oops]", "[[7], [-8]]", None]
    table = prepare.apply(pd.DataFrame({"m": list("abcde"), "s": cells}), [ExpandLists(["s"], "at")])
    assert table.frame["s"].fillna(0).tolist() == [1, 0.2, 3, 4, 5, 6, 0, 7, -8, 0]
    assert "".join(table.frame["m"]) == "aabbbccdde"
    assert table.frame["at"].tolist() == [1, 2, 1, 2, 3, 1, 2, 1, 2, 1]
    assert "1 value was not a number" in str(table.steps[0])
    tags = prepare.apply(pd.DataFrame({"t": ["new york; paris"]}), [ExpandLists(["t"], numbers=False)])
    assert tags.frame["t"].tolist() == ["new york", "paris"]


def test_values_with_a_spread():
    cells = ["68.4 (7.1)", "68.4±7.1", "**−3 +/- 1**", "1,200.5% (2%)", "4", "see text"]
    frame = prepare.apply(pd.DataFrame({"m": cells}), [SplitSpread(["m"])]).frame.fillna(0)
    assert frame.to_dict("list") == {"m": [68.4, 68.4, -3, 1200.5, 4, 0], "m sd": [7.1, 7.1, 1, 2, 0, 0]}
    comma = prepare.apply(pd.DataFrame({"m": ["68,4 ± 7,1"]}), [SplitSpread(["m"], ",")]).frame
    assert comma.iloc[0].tolist() == [68.4, 7.1]


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        (("x", "equals", "6"), [True, False, False]),
        (("x", "filled"), [True, False, True]),
        (("x", "above", 5), [True, None, False]),
        (("x", "divided_by", "y"), [1.5, None, None]),
        (("at", "date_part", "hour"), [23, 1, None]),
        (("at", "date_part", "weekday"), ["Thursday", "Friday", None]),
    ],
)
def test_defining_a_column(rule, expected):
    at = pd.to_datetime(["2026-01-01 23:00", "2026-01-02 01:00", None])
    frame = pd.DataFrame({"x": [6, None, 1], "y": [4, 1, 0], "at": at})
    for each in (frame, frame.assign(at=at.tz_localize("UTC"))):
        new = prepare.apply(each, [Define("new", *rule)]).frame["new"]
        assert [None if pd.isna(cell) else cell for cell in new] == expected


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        (Define("x", "y", "filled"), "already a column “x”"),
        (Define("new", "text", "above", 1), "holds text"),
        (Define("new", "x", "above", "many"), "cannot be compared"),
        (Define("new", "x", "date_part", "year"), "does not hold dates"),
        (Unpivot(["x", "gone"]), "no column “gone”"),
        (Unpivot(["x"]), "at least two"),
        (Stack(["gone.csv"]), "not loaded"),
    ],
)
def test_a_step_that_does_not_fit_names_the_cause(step, cause):
    with pytest.raises(InputError, match=cause):
        prepare.apply(plain(), [step])


def test_ibis_loads_only_for_a_step():
    script = (
        "import sys, pandas; from stats_core import prepare;"
        "prepare.apply(pandas.DataFrame({'a': [1]}), []);"
        "sys.exit('ibis' in sys.modules or 'duckdb' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], cwd=ROOT).returncode == 0
