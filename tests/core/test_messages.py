import math
import pickle
from datetime import date

import numpy as np
import pandas as pd
import pytest

from signal_or_noise.language import translator
from stats_core.messages import ENGLISH, InputError, Number, msg, plural


@pytest.mark.parametrize(
    ("value", "english", "vietnamese"),
    [
        (31234, "31,234", "31.234"),
        (np.float64(1234.56), "1,235", "1.235"),
        (-0.57862, "−0.5786", "−0,5786"),
        (Number(0.055, ".1%"), "5.5%", "5,5%"),
        (Number(-0.0001, "+.2f"), "0.00", "0,00"),
        (1e300, "1e+300", "1e+300"),
        (math.nan, "—", "—"),
        (math.inf, "—", "—"),
        (pd.NA, "—", "—"),
        (np.True_, "yes", "có"),
        (date(2027, 3, 5), "5 Mar 2027", "5 thg 3, 2027"),
        (["a", "b", "c"], "a, b and c", "a, b và c"),
        ("1,234.5", "1,234.5", "1,234.5"),
    ],
)
def test_values_are_worded_in_each_language(value, english, vietnamese):
    assert (ENGLISH.say(value), translator("vi").say(value)) == (english, vietnamese)


def test_the_count_picks_the_form():
    assert [str(plural("{n} row", "{n} rows", n=n)) for n in (0, 1, 2000)] == [
        "0 rows",
        "1 row",
        "2,000 rows",
    ]


def test_a_long_list_is_cut_short():
    assert ENGLISH.say(list("abcdefghijkl")) == "a, b, c, d, e, f, g and 5 more"


def test_users_text_is_never_a_template():
    assert str(msg("Column {name}.", name="{name.__class__}")) == "Column {name.__class__}."


def test_an_input_error_is_a_sentence_that_crosses_processes():
    error = pickle.loads(pickle.dumps(InputError(msg("Only {n} rows.", n=3))))
    assert isinstance(error, ValueError)
    assert str(error) == "Only 3 rows."
