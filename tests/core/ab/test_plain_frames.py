"""Frames as pandas itself reads them."""

import io

import numpy as np
import pandas as pd
import pytest

from stats_core import ab

USERS = pd.DataFrame(
    {"user": range(400), "arm": ["a", "b"] * 200, "won": [True, True, False, True, False] * 80}
)


def test_true_and_false_with_a_blank_are_a_rate():
    frame = pd.read_csv(io.StringIO(USERS.to_csv(index=False) + "400,a,\n"))
    assert ab.analyze(frame, arm="arm", control="a", metric="won").comparisons["b"].difference.value == 0


def test_a_column_called_zero_can_be_the_unit():
    frame = pd.concat([USERS] * 3).set_axis(range(3), axis=1)
    assert ab.analyze(frame, arm=1, control="a", metric=2, unit=0).users == {"a": 200, "b": 200}


def test_a_long_table_sorted_by_group_has_the_moments_that_pandas_gives():
    rng = np.random.default_rng(0)
    arms = pd.Series(["b"] * 300_000 + [None] * 5 + ["control"] * 300_000, dtype="str")
    frame = pd.DataFrame({"id": np.arange(arms.size) << 32, "arm": arms, "y": rng.normal(size=arms.size)})
    found = ab.analyze(frame, arm="arm", control="control", metric="y", unit="id").comparisons["b"]
    expected = frame.groupby("arm").y.agg(["size", "mean", "var"])
    for arm, sample in (("control", found.control), ("b", found.treatment)):
        assert [sample.users, sample.mean, sample.variance] == pytest.approx(expected.loc[arm].tolist())
