import numpy as np
import pytest

from stats_core.roles import baseline, direction


@pytest.mark.parametrize(
    ("name", "values", "better"),
    [
        ("converted", [0, 1], "higher"),
        ("retention_7", [0, 1], "higher"),
        ("Revenue per user (USD)", [3.5], "higher"),
        ("crash_free", [0, 1], "higher"),
        ("prompt_level_strict_acc", [0, 1], "higher"),
        ("metrics/mAP50-95(B)", [0.4], "higher"),
        ("neg_mean_squared_error", [-3.0], "higher"),
        ("cost_per_conversion", [2.0], "lower"),
        ("val_cross_entropy", [0.3], "lower"),
        ("latency_ms", [20], "lower"),
        ("Tỷ lệ lỗi", [0.1], "lower"),
    ],
)
def test_a_plain_name_settles_the_direction(name, values, better):
    found = direction(name, values)
    assert (found.value, found.settled) == (better, True)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("score", [1.0]),
        ("", [1.0]),
        ("zorp", [1.0]),
        ("rage_clicks", [1]),
        ("accuracy_drop", [0.1]),
        ("revenue_loss", [4.0]),
        ("lost_revenue", [4.0]),
        ("not_converted", [0, 1]),
        ("time_to_purchase", [4.0]),
        ("session_seconds", [40]),
        ("mse", [-3.0, -2.0]),
        ("refunds", [0, -2.0, np.nan]),
        ("auc", [0.1, 0.2]),
    ],
)
def test_an_unknown_turned_or_contradicted_name_leaves_it_open(name, values):
    assert not direction(name, values).settled


@pytest.mark.parametrize(
    ("labels", "column", "first"),
    [
        (["treatment", "Control"], "", "Control"),
        (["canary", "stable"], "", "stable"),
        (["new", "current"], "", "current"),
        (["Variant B", "Variant A"], "", "Variant A"),
        (["v1.10", "v1.9"], "", "v1.9"),
        ([1, 0], "treated", 0),
        ([False, True], "is_control", True),
    ],
)
def test_words_and_versions_settle_the_baseline(labels, column, first):
    found = baseline(labels, column=column)
    assert (found.value, found.settled) == (first, True)


@pytest.mark.parametrize(
    "labels", [["red", "blue"], [1, 2, 3], [0, 1], ["gate_30", "gate_40"], ["control 1", "control 2", "new"]]
)
def test_other_labels_leave_it_open(labels):
    assert not baseline(labels, column="zorp").settled


def test_times_order_sides_that_took_turns_unless_their_versions_disagree():
    days = baseline(["load_01-10", "load_30-09"], spans={"load_30-09": (0, 5), "load_01-10": (90, 95)})
    assert (days.value, days.settled) == ("load_30-09", True)
    assert not baseline(["v1", "v2"], spans={"v2": (0, 5), "v1": (90, 95)}).settled
    assert not baseline(["red", "blue"], spans={"red": (0, 50), "blue": (1, 51)}).settled
