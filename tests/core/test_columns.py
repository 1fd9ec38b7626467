import pandas as pd
import pytest

from stats_core import InputError
from stats_core.columns import measure_columns, require_columns


@pytest.mark.parametrize(("name", "sentence"), [("c", "no column “c”"), ("b", "exactly one column")])
def test_a_missing_or_repeated_column_is_refused(name, sentence):
    with pytest.raises(InputError, match=sentence):
        require_columns(pd.DataFrame(columns=["a", "b", "b"]), "a", None, name)


def test_measures_are_the_numbers_that_are_not_ids():
    frame = pd.DataFrame({"": [1, 2, 3], "userId": [7, 7, 9], "price index": [1.5, 2, 3], "age": [1, 2, 3]})
    assert measure_columns(frame.assign(paid=True, name="a")) == ["price index", "age"]
