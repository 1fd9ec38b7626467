"""The docs' summaries of the benchmarks hide no miss."""

from benchmarks.calibration import _summary
from benchmarks.calibration.study import Study, Trial
from benchmarks.speed import library
from benchmarks.speed.race import Race


def test_a_method_shows_its_worst_rate_and_a_miss_stands_alone():
    def outcome(name, limit, *rates):
        return _summary.Outcome(
            Study(name, "ties", "coverage", 0.95, limit, None, "Wald"), 100, Trial(*rates)
        )

    outcomes = [outcome("p50", 0.9, 0.96, 0.4), outcome("p95", 0.9, 0.91), outcome("p99", 0.93, 0.92, 0.8)]
    assert list(_summary.summary(outcomes)) == [
        ("A percentile", 2, "95% coverage", "91.0% (90%)", "40.0% (Wald)"),
        ("**Missed:** p99; ties", 1, "95% coverage", "92.0% (93%)", "80.0% (Wald)"),
    ]


def test_only_races_that_are_well_ahead_share_a_row():
    costs = [library.Cost(Race("Sum", None, 10, "pandas"), 10, 1.0, 0, {}, peer) for peer in (3.0, 1.9, 8.0)]
    assert list(library.summary(costs)) == [
        ("Sum", "10", "1.00 s", "1.90×", "pandas"),
        ("2 other races", "", "", "3.0–8.0×", "pandas"),
    ]


def test_a_missed_target_and_fast_growth_are_marked():
    race = Race("Sum", None, 10, "pandas", target=2)
    costs = [
        library.Cost(race, 10, 2.0, 0, {}, 3.0),
        library.Cost(race, 100, 20.0, 0, {"time": 10}, None),
        library.Cost(race, 1000, 200.0, 0, {"time": 10, "memory": 15}, None),
    ]
    assert list(library.summary(costs)) == [
        ("Sum", "10", "2.00 s", "1.50× **(missed 2×)**", "pandas"),
        ("Sum", "1,000", "200.00 s", "**memory grew 15.0×**", ""),
    ]
