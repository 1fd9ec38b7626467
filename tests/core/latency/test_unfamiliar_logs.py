"""Request logs whose names and layouts belong to no known tool."""

import numpy as np
import pandas as pd
import pytest

from stats_core import InputError, OpenQuestions, latency, read_table
from tests.support import check_renaming

TIMES = np.random.default_rng(0).lognormal(4, 0.5, 100).round(1)
BAD = np.arange(100) % 10 == 0


def table(columns):
    return read_table(pd.DataFrame(columns).to_csv(index=False).encode(), name="log.csv")


def read(columns, **chosen):
    return latency.from_table(table(columns), **chosen)


@pytest.mark.parametrize(
    ("other", "whole"),
    [
        ("dns_ms", "total_ms"),
        ("db_duration_ms", "total_ms"),
        ("queue_latency_ms", "total_latency_ms"),
        ("time_namelookup", "time_total"),
        ("upstream_response_time", "request_time"),
        ("request_processing_time", "target_processing_time"),
        ("timeout_duration_ms", "time_ms"),
        ("total_cpu_ms", "latency_ms"),
    ],
)
def test_the_whole_request_is_preferred_to_one_step(other, whole):
    assert read({other: TIMES / 9, whole: TIMES}).layout.column == whole


@pytest.mark.parametrize("name", ["area_code", "country_code", "result_count", "result_size"])
def test_numbers_that_only_look_like_statuses_fail_no_request(name):
    assert read({"latency_ms": TIMES, name: np.where(BAD, 510, 212)}).failed == 0


def test_a_setting_about_errors_fails_no_request():
    assert read({"latency_ms": TIMES, "retry_on_error": True, "timeout": 1}).failed == 0


@pytest.mark.parametrize(
    ("name", "failed", "fine"),
    [
        ("Trạng thái", "Lỗi", "Thành công"),
        ("Mã trạng thái", 500, 200),
        ("status", False, True),
        ("status", "HTTP 500", "HTTP 200"),
        ("status_code", "STATUS_CODE_ERROR", "STATUS_CODE_UNSET"),
        ("no_error", False, True),
        ("is_timeout", 1, 0),
    ],
)
def test_failures_are_found(name, failed, fine):
    assert read({"latency_ms": TIMES, name: np.where(BAD, failed, fine)}).durations.tolist() == list(
        TIMES[~BAD]
    )


@pytest.mark.parametrize(("name", "unit"), [("Thời gian (giây)", "s"), ("Độ trễ (mili giây)", "ms")])
def test_vietnamese_units(name, unit):
    assert read({name: TIMES}).unit == unit


def test_the_hits_of_a_search_are_not_requests():
    moments = pd.date_range("2025-01-13", periods=100, freq="s")
    assert len(read({"ts": moments, "duration_ms": TIMES, "hits": BAD * 7 + 2}).durations) == 100


def test_cumulative_buckets_are_not_durations():
    with pytest.raises(InputError):
        read({"le": [5, 10, 25, 50], "count": [1, 5, 20, 50]})


@pytest.mark.parametrize("resolution", ["s", "us", "ns"])
def test_timedeltas_are_milliseconds_and_their_blanks_are_left_out(resolution):
    summary = latency.summarize(pd.Series(pd.to_timedelta([1, 3, None], unit="s").as_unit(resolution)))
    assert (summary.n, summary.mean) == (2, 2000)


@pytest.mark.parametrize(
    ("name", "cells", "doubt"),
    [
        ("status", BAD * 14, "A status of 0 is a success"),
        ("error_count", BAD * 2, "above zero"),
    ],
)
def test_small_codes_are_outcomes_and_the_assumption_is_stated(name, cells, doubt):
    requests = read({"latency_ms": TIMES, name: cells})
    assert requests.bad.tolist() == BAD.tolist()
    found = latency.understand(table({"latency_ms": TIMES, name: cells}))
    assert doubt in " ".join(map(str, (found.read_as, *requests.notes)))


def test_a_running_total_is_no_outcome():
    assert read({"latency_ms": TIMES, "error_count": BAD.cumsum()}).bad is None


@pytest.mark.parametrize(
    ("columns", "asked", "answers", "total", "failed"),
    [
        ({"status": 1 + np.arange(100) % 3}, "outcome", {"outcome": None}, 100, 0),
        ({"status": np.where(BAD, "E17", "A")}, "outcome", {"outcome": "status", "success": "A"}, 100, 10),
        ({"status": np.where(BAD, "SLOW", "OK")}, "success", {"success": ["OK", "SLOW"]}, 100, 0),
        ({"sc": np.where(BAD, 503, 200)}, "outcome", {"outcome": "sc"}, 100, 10),
        ({"antwort": np.where(BAD, "timeout", "ok")}, "outcome", {"outcome": "antwort"}, 100, 10),
        ({"reply": np.where(BAD, "LOSS", "ok")}, "outcome", {"outcome": "reply", "success": "ok"}, 100, 10),
        ({"n": np.where(BAD, 1000, 10)}, "count", {"count": None}, 100, 0),
        ({"response_time_ms": TIMES[::-1]}, "column", {"column": "latency_ms"}, 100, 0),
    ],
)
def test_what_only_a_name_or_only_the_values_suggest_is_asked(columns, asked, answers, total, failed):
    columns = {"latency_ms": TIMES} | columns
    assert latency.understand(table(columns)).questions[0].option == asked
    requests = read(columns, **answers)
    assert (requests.total, requests.failed) == (total, failed)


def test_offsets_that_each_worker_wrote_in_turn_give_the_order():
    assert read({"offset_s": [1, 3, 0.5, 2], "latency_s": [0.2, 0.4, 0.1, 0.3]}).durations.tolist() == [
        0.1,
        0.2,
        0.3,
        0.4,
    ]


def test_pooled_versions_are_named():
    assert "mix every “version”" in str(latency.understand(latency.release_example()).left_out[0])


def test_a_setting_is_never_taken_for_the_timings():
    with pytest.raises(OpenQuestions):
        read({"warmup_time_s": 2, "score": TIMES})


@pytest.mark.parametrize("mark", [0, -1, np.nan])
def test_a_target_asks_whether_rows_without_a_time_failed(mark):
    pings = table({"seq": range(100), "rtt_ms": np.where(BAD, mark, TIMES)})
    assert [each.option for each in latency.understand(pings, view="target").questions] == ["untimed"]
    assert latency.analyze(pings, limit=1000, untimed="failed").failed == 10


@pytest.mark.parametrize("share", [0.3, 0.6, 1])
def test_meaningless_names_give_the_same_answer_or_a_question(share):
    def target(frame, words):
        found = latency.analyze(frame, limit=300)
        return found.verdict, found.n, found.slow, found.failed

    def comparison(frame, words):
        found = latency.analyze(frame, view="compare")
        return found.verdict, found.changes

    for frame, answer in ((latency.load_test_example(), target), (latency.release_example(), comparison)):
        check_renaming(frame, answer, answer(frame, {}), seeds=range(6), columns=share, labels=share)


@pytest.mark.parametrize("name", ["latency_ms", "value"])
def test_a_total_beside_listed_values_counts_them(name):
    assert read({name: [10, 20, 50, 100], "total": [500, 900, 90, 10]}, column=name).total == 1500
    assert read({"latency_ms": TIMES, "total": np.arange(100) % 7}).total == 100


@pytest.mark.parametrize("success", [0, 1])
@pytest.mark.parametrize("failed", [BAD, ~BAD, BAD & False, BAD | True])
def test_a_status_of_0_and_1_is_settled_by_the_user_and_never_by_the_majority(success, failed):
    columns = {"latency_ms": TIMES, "status": np.where(failed, 1 - success, success)}
    with pytest.raises(InputError, match="Which values of “status” mean success"):
        read(columns)
    assert read(columns, success=success).bad.tolist() == failed.tolist()


@pytest.mark.parametrize("success", [0, 1])
@pytest.mark.parametrize("failed", [BAD, ~BAD, BAD & False])
def test_error_messages_show_which_status_is_a_failure(success, failed):
    messages = np.where(failed & (np.arange(100) < 50), "refused", "")
    columns = {"latency_ms": TIMES, "status": np.where(failed, 1 - success, success), "error": messages}
    assert read(columns).bad.tolist() == failed.tolist()


def test_a_clean_run_takes_its_success_code_from_the_other_runs():
    columns = {"latency_ms": TIMES, "status": (np.arange(100) > 94) * 14, "run": np.arange(100) // 50}
    assert [run.failed for run in latency.runs_from_table(table(columns), "run")] == [0, 5]


def test_paths_are_the_endpoints_whatever_their_column_is_called():
    columns = {"latency_ms": TIMES, "method": np.where(BAD, "PUT", "GET"), "asked": ["/a", "/b"] * 50}
    assert list(read(columns).groups) == ["/a", "/b"]


def test_the_time_of_a_request_is_its_start_at_the_finest_resolution():
    sent = 1.7e12 + np.random.default_rng(1).permutation(100)
    assert read({"out_time": sent + TIMES, "in_time": sent, "latency_ms": TIMES}).layout.time == "in_time"
    moments = pd.date_range("2025-01-13 23:59", periods=100, freq="s")
    assert read({"day": moments.date, "at": moments, "latency_ms": TIMES}).layout.time == "at"


def test_a_status_column_that_cannot_be_read_is_named():
    found = latency.understand(table({"latency_ms": TIMES, "status": "ENOTFOUND"}))
    assert "Not used: status" in str(found.left_out[0])


def test_a_start_and_an_end_that_are_always_as_far_apart_are_no_request():
    window = {"_start": "2025-03-01T10:00:00Z", "_stop": "2025-03-01T11:00:00Z", "_value": TIMES}
    with pytest.raises(OpenQuestions, match="_value"):
        read(window)
    assert sorted(read(window, column="_value").durations) == sorted(TIMES)
