import pandas as pd
import pytest

from stats_core.roles import positive_class, truth_column


@pytest.mark.parametrize(
    ("name", "yes", "no"),
    [
        ("x", 1, 0),
        ("x", 1.0, -1.0),
        ("x", True, False),
        ("x", "Yes", "No"),
        ("x", "Có", "Không"),
        ("x", "spam", "ham"),
        ("x", "hired", "not hired"),
        ("x", "toxic", "non-toxic"),
        ("churn", "churned", "stayed"),
    ],
)
def test_a_yes_beside_a_no_settles_the_positive_class_however_common_it_is(name, yes, no):
    found = positive_class(pd.Series([yes, yes, yes, no], name=name))
    assert (found.value, found.rivals, found.settled) == (yes, (no,), True)


@pytest.mark.parametrize(("rare", "common"), [("M", "B"), (1, 2), ("cat", "dog"), ("M", "F"), ("S", "N")])
def test_other_labels_leave_it_open(rare, common):
    found = positive_class(pd.Series([common, common, rare, None], name="class"))
    assert (found.value, found.settled) == (rare, False)


@pytest.mark.parametrize(
    ("names", "truth", "settled"),
    [
        (["pred_label", "label"], "label", True),
        (["label", "y_true"], "y_true", True),
        (["forecast", "actual_sales"], "actual_sales", True),
        (["label", "target"], "label", False),
        (["first", "second"], "first", False),
    ],
)
def test_the_plainest_name_settles_the_truth_unless_another_is_as_plain(names, truth, settled):
    found = truth_column(pd.DataFrame({name: [0, 1, 1] for name in names}))
    assert (found.value, found.settled, len(found.rivals)) == (truth, settled, 1)


def test_a_column_that_never_changes_is_not_taken_for_the_truth():
    assert not truth_column(pd.DataFrame({"target": ["sales"] * 3, "units": [3, 4, 5]})).settled
