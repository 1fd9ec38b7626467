from functools import partial

import numpy as np
import pandas as pd
import pytest

from signal_or_noise.datasets import Dataset
from signal_or_noise.export.document import report_html
from signal_or_noise.export.text import cells, report_text
from signal_or_noise.figures.style import Style
from signal_or_noise.language import translator
from signal_or_noise.reports.blocks import Chart, Grid, unfolded
from signal_or_noise.reports.latency.compare import compare
from signal_or_noise.reports.latency.describe import describe
from signal_or_noise.reports.latency.groups import groups
from signal_or_noise.reports.latency.outliers import with_outliers
from signal_or_noise.reports.latency.reported import reported
from signal_or_noise.reports.latency.source import COLD_START, LESSON, LOAD_TEST, RELEASE, Log, Options
from signal_or_noise.reports.latency.target import target
from signal_or_noise.reports.latency.timeline import timeline
from stats_core import InputError, Table, latency
from tests.support import NOT_A_NUMBER, check_report, dataset

PLAIN = Options()
RNG = np.random.default_rng(0)
TIMES = RNG.lognormal(3, 0.5, 400)


def saved(folder, name, **columns):
    pd.DataFrame(columns).to_csv(folder / name, index=False)
    return dataset(folder / name)


def in_memory(key, **columns):
    return Dataset(key, Table(pd.DataFrame(columns)), "table", key)


def pair(before, after):
    names = {"before": [each.name for each in before], "after": [each.name for each in after]}
    return Log.of(*before, *after, **names)


def charts(report):
    return [block.figure(Style()) for block in unfolded(report.blocks) if isinstance(block, Chart)]


def test_the_lesson_shows_its_statistics_and_its_mistake():
    text = check_report(with_outliers(Log.of(LESSON.dataset), PLAIN, 0))
    for words in (
        "Median 20.3 ms",
        "Mean 22.9 ms",
        "variance 153.7",
        "IQR 13.2 ms",
        "quote the median",
        "Dividing by n",
    ):
        assert words in text


def test_outliers_move_the_mean():
    report = with_outliers(Log.of(LESSON.dataset), PLAIN, 10, log=True)
    text = check_report(report)
    assert "mean from 22.9 ms to 32.6 ms, and the median only from 20.3 ms to 20.4 ms" in text
    assert "timeouts" not in text


def test_a_warmup_is_suggested_and_then_named_as_left_out():
    log = Log.of(COLD_START.dataset, view="time")
    assert "the first 30 s look like a warm-up" in check_report(timeline(log, PLAIN))
    assert "The first 30 s look like a warm-up" in check_report(describe(Log.of(COLD_START.dataset), PLAIN))
    trimmed = check_report(timeline(log, Options("jmeter", warmup=40), log=True))
    assert "Left out as warm-up: the first 40 s" in trimmed and "look like" not in trimmed


@pytest.mark.parametrize("view", ["describe", "time", "groups", "target", "compare"])
def test_the_snippet_gives_the_report_under_other_settings(tmp_path, view):
    rows = latency.release_example().assign(
        other_s=lambda rows: rows["latency_ms"] / 700, zone=["a", "b", "c"] * 8000
    )
    given = {"column": "other_s", "group": "zone", "outcome": ()} | (
        {"before": "v2"} if view == "compare" else {}
    )
    log, options = (
        Log.of(saved(tmp_path, "log.csv", **rows[::7]), view=view, **given),
        Options("jmeter", warmup=20),
    )
    make = {"describe": [describe], "time": [timeline], "groups": [groups, 50], "compare": [compare, 12]}
    report, *settings = make.get(view, [partial(target, unit="s"), 0.25, 90])
    assert "other_s in s" in check_report(report(log, options, *settings))


def load_test(tmp_path, name, seed, fails=None):
    rows = latency.load_test_example(rng=seed)
    return saved(
        tmp_path, name, **(rows.assign(status=rows["status"].mask(fails(rows), 503)) if fails else rows)
    )


def test_every_view_says_when_an_outage_began_and_how_long_it_lasted(tmp_path):
    crash = load_test(tmp_path, "new.csv", 2, lambda rows: rows["timestamp"] > "2025-03-03 09:04:15")
    reports = (
        describe(Log.of(crash), PLAIN),
        timeline(Log.of(crash, view="time"), PLAIN),
        target(Log.of(crash, view="target"), PLAIN, 500, 99),
        compare(pair([load_test(tmp_path, "old.csv", 1)], [crash]), PLAIN, 5),
    )
    for report in reports:
        assert report.verdict.tone == "bad"
        assert "outage for 45 s, beginning 255 s into the run" in check_report(report)


def test_no_table_calls_a_crashed_run_the_same_or_unclear(tmp_path):
    crash = load_test(tmp_path, "new.csv", 2, lambda rows: rows["timestamp"] > "2025-03-03 09:04:15")
    report = compare(pair([load_test(tmp_path, "old.csv", 1)], [crash]), PLAIN, 5)
    overall, by_group = (block.frame for block in report.blocks if isinstance(block, Grid))
    assert {str(each) for each in (overall.iloc[-1, -1], *by_group.iloc[:, 1])} == {"more failures"}
    assert str(report.figures[-1].label) == "Error rate"


def test_an_endpoint_that_fails_entirely_is_named(tmp_path):
    new = load_test(tmp_path, "new.csv", 2, lambda rows: rows["endpoint"] == "/checkout")
    assert "“/checkout”: 100%" in str(
        compare(pair([load_test(tmp_path, "old.csv", 1)], [new]), PLAIN, 5).verdict.text
    )
    for report in (describe(Log.of(new), PLAIN), target(Log.of(new), PLAIN, 500, 99)):
        assert "In “/checkout”, 100% of requests failed" in str(report.verdict.detail)


def test_groups_name_the_slowest():
    assert "“/checkout” is the slowest" in check_report(
        groups(Log.of(LOAD_TEST.dataset, view="groups"), PLAIN)
    )


@pytest.mark.parametrize(("limit", "words"), [(400, "Target met"), (200, "Target missed")])
def test_targets(limit, words):
    assert words in check_report(target(Log.of(LOAD_TEST.dataset, view="target"), PLAIN, limit, 99))


def test_a_run_over_budget_is_never_called_met(tmp_path):
    log = Log.of(saved(tmp_path, "run.csv", latency_ms=[5] * 96 + [1502] * 6), view="target")
    assert "Not met in this run, but cannot tell yet if that is chance: 5.9%" in check_report(
        target(log, PLAIN, 1500, 95)
    )


def test_two_versions_in_one_table():
    log = Log.of(RELEASE.dataset, view="compare")
    text = check_report(compare(log, PLAIN, 5))
    assert "It is slower" in text and "shows in /search" in text and "With one run on each side" in text
    assert "p99.9 (ms) 343 387" in text and "Error rate (%) 0.34 " in text
    assert "It is faster" in str(
        compare(Log.of(RELEASE.dataset, by="version", before="v2"), PLAIN, 5).verdict.text
    )
    assert "the same within 50%" in str(compare(log, PLAIN, 50).verdict.text)
    with pytest.raises(InputError, match="chosen twice"):
        Log.of(RELEASE.dataset, by="version", before="v1", after="v1")


@pytest.mark.parametrize(("n", "drift"), [(20_000, 1), (30, 0)])
def test_a_drift_is_not_blamed_on_too_few_requests(tmp_path, n, drift):
    times = np.random.default_rng(0).lognormal(4, 0.3, (2, n)) * np.linspace(1, 1 + drift, n)
    old, new = (saved(tmp_path, f"{at}.csv", latency_ms=each) for at, each in enumerate(times))
    text = check_report(compare(pair([old], [new]), PLAIN, 5))
    assert ("too unsteady for a range" in text) == ("leave out any warm-up" in text) == bool(drift)
    assert ("too little data" in text) == ("It takes roughly" in text) == (not drift)


def test_several_runs_from_files_in_other_units(tmp_path):
    runs = [saved(tmp_path, f"a{at}.csv", latency_ns=RNG.permutation(TIMES) * 1e6) for at in range(4)]
    files = [saved(tmp_path, f"{at}.csv", latency_s=RNG.permutation(TIMES) / 500) for at in range(2)]
    text = check_report(compare(pair(runs, files), Options("nearest", skip=5), 7))
    assert "It is slower" in text and "Runs before: 4. Runs after: 2." in text


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("locust_stats.csv", "half of the requests finish within 3 ms, and 95% within 8 ms"),
        ("locust_stats_history.csv", "p95 of the whole run are unknown"),
        ("hdr_percentiles.hgrm", "within 11.167, and 95% within 127.231."),
    ],
)
def test_real_summaries(data, name, words):
    assert words in check_report(reported(Log.of(dataset(data / "latency" / name))))


def test_real_failures_lead_the_headline(data):
    k6 = Log.of(dataset(data / "latency/k6_loopback.csv"))
    assert str(k6.found.read_as).startswith("Read as k6: http_req_duration in ms.")
    assert str(describe(k6, PLAIN).verdict.text).startswith("9.1% (7.4% to 11.1%) of requests failed")
    before, after = ([dataset(data / f"latency/llmperf_{host}_70b.json")] for host in ("anyscale", "lepton"))
    assert "86.7%" in check_report(compare(pair(before, after), PLAIN, 5))


def test_hostile_names_stay_text(tmp_path):
    name, label = "<b>'latency\" **ms**", "=1+1<img src=x>"
    log = Log.of(saved(tmp_path, "odd.csv", **{name: TIMES, "route": [label, "[a](b)"] * 200}), view="groups")
    report = groups(log, PLAIN)
    text = check_report(report)
    assert name in text and label in text
    assert "<img src=x>" not in report_html(report, "en")


AWKWARD = {
    "one row": {"latency_ms": [7.0]},
    "two rows": {"latency_ms": [7.0, 3], "status": [200, 500]},
    "constant": {"latency_ms": [5.0] * 500},
    "zeros": {"latency_ms": [0.0] * 500},
    "mostly zeros": {"latency_ms": np.where(TIMES > 30, TIMES, 0)},
    "huge": {"latency_ms": TIMES * 1e300},
    "tiny": {"latency_ms": TIMES * 1e-300},
    "vast range": {"latency_ms": 10 ** RNG.uniform(-200, 200, 400)},
    "blanks": {"latency_ms": [np.nan, np.inf, -np.inf, 4, 2, -3]},
    "all blank": {"latency_ms": [np.nan] * 3},
    "no rows": {"latency_ms": np.empty(0)},
    "all failed": {"latency_ms": TIMES, "status": 503},
    "one moment": {"latency_ms": TIMES, "time": pd.Timestamp("2025-01-01")},
    "counted": {"latency_ms": [5, 10, 500], "count": [10**9, 10**8, 1], "status": [200, 200, 500]},
}


@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_tables_get_an_answer_or_one_sentence(name):
    rows = len(AWKWARD[name]["latency_ms"])
    route = pd.Series(["/a", "/b", None] * rows, dtype="str")[:rows]
    file, twin = (in_memory(key, **AWKWARD[name], route=route) for key in ("one", "two"))
    usual = in_memory("usual", latency_ms=TIMES, status=200)
    views = [
        lambda: describe(Log.of(file), PLAIN),
        lambda: describe(Log.of(file), PLAIN, log=True),
        lambda: timeline(Log.of(file), PLAIN),
        lambda: groups(Log.of(file), PLAIN),
        lambda: target(Log.of(file), PLAIN, 0, 99.9999, log=True),
        lambda: compare(pair([file], [twin]), PLAIN, 0),
        lambda: compare(pair([file, twin], [usual]), PLAIN, 100, log=True),
        lambda: compare(pair([usual], [file]), PLAIN, 5),
    ]
    answers = 0
    for view in views:
        try:
            report = view()
        except InputError as error:
            assert str(error).endswith(".")
            continue
        answers += 1
        assert not NOT_A_NUMBER.search(report_text(report, translator("en")))
        assert all(figure.data for figure in charts(report))
    assert (answers == 0) == (name in ("all blank", "no rows"))


def test_charts_do_not_grow_with_the_file():
    rows = 300_000
    log = in_memory("big", latency_ms=RNG.lognormal(3, 0.5, rows), route=(np.arange(rows) % 200).astype(str))
    figures = [figure for view in (describe, groups, timeline) for figure in charts(view(Log.of(log), PLAIN))]
    assert sum(len(figure.to_json()) for figure in figures) < 100_000


@pytest.mark.parametrize(("low", "high", "quoted"), [(0.85, 0.93, "p90"), (0.998, 1, "p99.9")])
def test_the_verdict_quotes_the_percentile_that_moved(low, high, quoted):
    shares = np.random.default_rng(0).random((2, 50_000))
    before, after = np.digitize(shares, [0.85, 0.93, 0.998]) * 100.0 + 100
    after[(low < shares[1]) & (shares[1] < high)] *= 1.4
    report = compare(pair([in_memory("a", latency_ms=before)], [in_memory("b", latency_ms=after)]), PLAIN, 5)
    assert f"slower: {quoted} went" in str(report.verdict.text)


def test_each_cell_of_a_table_has_the_digits_that_its_interval_supports():
    times = np.random.default_rng(0).lognormal(0, 0.5, 4000) * np.tile([300, 3], 2000)
    log = in_memory("mixed", latency_ms=times, route=["/slow", "/fast"] * 2000)

    def decimals(report, heading):
        grid = next(block for block in unfolded(report.blocks) if isinstance(block, Grid))
        at = [str(each.label) for each in grid.columns.values()].index(heading)
        return [len(row[at].partition(".")[2]) for row in cells(grid, translator("en"), 100)]

    assert decimals(groups(Log.of(log), PLAIN), "p50") == [0, 2]
    assert set(decimals(timeline(Log.of(log), PLAIN), "p95 (ms)")) == {0}


def test_a_verdict_on_one_group_names_it_once():
    times, rare = np.random.default_rng(0).lognormal(3, 0.2, (2, 20_000)), np.arange(20_000) % 100 == 0
    times[:, rare] *= [[0.1], [0.2]]
    before, after = (
        [in_memory(str(at), latency_ms=times[at], route=np.where(rare, "/rare", "/main"))] for at in range(2)
    )
    report = compare(pair(before, after), PLAIN, 5)
    assert str(report.verdict.text).startswith("“/rare” is slower: p50")
    assert "/rare" not in str(report.verdict.detail)


def test_a_share_is_not_rounded_onto_its_own_bound():
    log = in_memory("log", latency_ms=np.where(np.arange(100_000) % 250, 10.0, 500.0))
    assert "0.40% (0.36% to 0.44%)" in str(
        target(Log.of(log), PLAIN, 300, 99).verdict.text
    )  # SciPy's binomtest


def test_summaries_with_no_total_still_name_the_row_that_fails_most():
    rows = {
        "route": ["/a", "/b"],
        "requests": [100, 200],
        "failed": [2, 170],
        "p50_ms": [9, 1],
        "p95_ms": [20, 2],
    }
    verdict = reported(Log.of(in_memory("summary", **rows))).verdict
    assert verdict.tone == "caution" and "In “/b”, 85% of requests failed" in str(verdict.detail)


def test_a_log_of_months_is_told_in_days():
    moments = pd.date_range("2025-01-01", periods=2400, freq="h")
    status = np.where((moments.month == 2) & (moments.hour % 3 == 0), 503, 200)
    log = in_memory("log", time=moments, latency_ms=np.tile(TIMES, 6), status=status)
    text = report_text(timeline(Log.of(log, view="time"), PLAIN), translator("en"))
    assert "partial outage for 28 days, beginning 31 days into" in text and "Days since the start" in text
