import json

import numpy as np
import pandas as pd
import pytest

from stats_core import InputError, Table, latency, read_table

RAW = [
    *("ab.tsv", "jmeter_report.csv", "jmeter_xml.jtl", "k6_loopback.csv", "k6_loopback.jsonl"),
    *(f"llmperf_{host}_70b.json" for host in ("anyscale", "lepton", "together")),
]


def read(text, **chosen):
    return latency.from_table(read_table(text.encode()), **chosen)


def frame(**columns):
    return Table(pd.DataFrame(columns))


def figures(requests):
    found = latency.summarize(requests)
    tail = {f"p{p}": found.percentiles[p].value for p in (95, 99)}
    return {name: getattr(found, name) for name in ("n", "mean", "median", "min", "max")} | tail


@pytest.mark.parametrize("name", RAW)
def test_real_files(data, expected, name):
    table, right = read_table(data / "latency" / name), expected[f"latency/{name}"]
    requests = latency.from_table(table)
    assert latency.suits(table.frame)
    assert (requests.unit, requests.failed) == (right["unit"], right.get("failed", 0))
    assert figures(requests.durations) == pytest.approx(right.get("ok_only", right["all"]))
    assert figures(latency.from_table(table, outcome=None)) == pytest.approx(right["all"])
    for column in ("ttft_s", "inter_token_latency_s") if "llmperf" in name else ():
        assert figures(latency.from_table(table, column=column)) == pytest.approx(right[f"{column}_ok"])


def test_real_endpoints_and_rules(data, expected):
    k6 = latency.from_table(read_table(data / "latency/k6_loopback.csv"), outcome=None)
    for name, right in expected["latency/k6_loopback.csv"]["by_name"].items():
        assert figures(k6.groups[name]) == pytest.approx(right)
    jmeter = latency.from_table(read_table(data / "latency/jmeter_report.csv"), outcome=None)
    found = [
        latency.summarize(jmeter, rule=rule).percentiles[95].value for rule in ("k6", "nearest", "jmeter")
    ]
    assert found == pytest.approx(list(expected["latency/jmeter_report.csv"]["p95_by_method"].values()))


def test_token_counts_are_never_times(data, expected):
    table = read_table(data / "latency/azure_llm_conv.csv")
    with pytest.raises(InputError, match="No column looks like a duration"):
        latency.from_table(table)
    chosen = latency.from_table(table, column="ContextTokens")
    assert chosen.unit is None
    assert figures(chosen) == pytest.approx(expected["latency/azure_llm_conv.csv"]["ContextTokens"])


def test_real_summaries_are_shown_as_reported(data, expected):
    names = ("locust_stats.csv", "locust_stats_history.csv", "hdr_percentiles.hgrm")
    tables = [read_table(data / "latency" / name) for name in names]
    for table in tables:
        assert latency.suits(table.frame)
        with pytest.raises(InputError, match="summaries"):
            latency.from_table(table)
    locust, history, hdr = map(latency.reported, tables)
    tail = {
        name: locust.percentiles[p] for name, p in {"median": 50, "p95": 95, "p99": 99, "p100": 100}.items()
    }
    assert {"n": locust.n, "failed": locust.failed, "max": locust.max, **tail} == pytest.approx(
        expected["latency/locust_stats.csv"]["reported"]
    )
    assert (history.percentiles, len(history.rows), history.unit) == ({}, 56, "ms")
    right = expected["latency/hdr_percentiles.hgrm"]
    assert (hdr.n, hdr.unit) == (right["n"], None)
    assert [hdr.percentiles[p] for p in (50, 95, 99)] == list(right["first_value_at_or_above"].values())


@pytest.mark.parametrize(
    "name",
    ["tables/penguins.csv", "tables/ames.csv", "models/ucr128_dl4tsc.csv", "latency/azure_llm_conv.csv"],
)
def test_other_tables_do_not_suit(data, name):
    assert not latency.suits(read_table(data / name).frame)


@pytest.mark.parametrize(
    "text",
    [
        "endpoint,p50_ms,p95_ms\n/a,10,40\n/b,20,90\n",
        "minute,avg_latency_ms,count\n1,12.5,100\n2,30.1,7\n",
        "Label,# Samples,Average,Median,90% Line,95% Line\nhome,10,5,4,8,9\ncart,5,7,6,9,12\n",
    ],
)
def test_any_table_of_summaries_is_no_sample(text):
    with pytest.raises(InputError, match="summaries"):
        read(text)
    found = latency.reported(read_table(text.encode()))
    assert (found.percentiles, found.unit, len(found.rows)) == ({}, "ms", 2)


def test_jmeter_reads_elapsed_in_order_of_start():
    requests = read(
        "timeStamp,elapsed,label,responseCode,success,Latency\n"
        "1700000000900,30,a,200,true,1\n1700000000100,900,a,404,true,2\n1700000000500,5,b,200,false,3\n"
    )
    assert (requests.durations.tolist(), requests.failed, requests.unit) == ([900, 30], 1, "ms")


def test_jmeter_without_a_header():
    rows = [
        f"170000000{at}000,{100 + at},home,200,OK,T 1-1,text,{str(at != 2).lower()},512,1,1,40"
        for at in range(5)
    ]
    requests = read("\n".join(rows))
    assert (requests.durations.tolist(), requests.failed, requests.unit) == ([100, 101, 103, 104], 1, "ms")


def test_k6_reads_one_metric():
    text = "metric_name,timestamp,metric_value,expected_response,name\n" + "".join(
        f"http_req_duration,170000000{at},{10 + at},{str(at > 0).lower()},/a\nvus,170000000{at},7,,\n"
        f"iteration_duration,170000000{at},500,,\n"
        for at in range(3)
    )
    assert (read(text).durations.tolist(), read(text).failed) == ([11, 12], 1)
    assert read(text, metric="iteration_duration").durations.tolist() == [500] * 3
    assert read(text, metric="vus").unit is None


def test_hey():
    requests = read(
        "response-time,DNS+dialup,DNS,Request-write,Response-delay,Response-read,status-code,offset\n"
        "0.0300,0.001,0,0,0.02,0,200,0.5000\n0.0100,0.001,0,0,0.01,0,200,0.1000\n0.0010,0,0,0,0,0,503,0.7000\n"
    )
    assert (requests.durations.tolist(), requests.unit, requests.failed) == ([0.01, 0.03], "s", 1)
    assert requests.clock == pytest.approx([0, 0.4, 0.6])
    assert "no row for a request" in str(requests.notes[0])


@pytest.mark.parametrize("errors", [("", "", ""), ("", "connection refused", "unexpected EOF")])
def test_vegeta(errors):
    codes = (200, 0 if errors[1] else 200, 200)
    rows = list(zip(range(3), codes, (1_500_000_000, 1_510_000_000, 1_505_000_000), errors, strict=True))
    csv = "".join(
        f"170000000{at}123456789,{code},{ns},0,12,{error},b2s=,,{at},GET,http://localhost/,\n"
        for at, code, ns, error in rows
    )
    lines = "\n".join(
        json.dumps(
            {
                "seq": at,
                "code": code,
                "timestamp": f"2025-01-01T00:00:0{at}Z",
                "latency": ns,
                "bytes_out": 0,
                "bytes_in": 12,
                "error": error,
            }
        )
        for at, code, ns, error in rows
    )
    for requests in (read(csv), read(lines)):
        assert (requests.unit, requests.durations[0], requests.failed) == ("ns", 1.5e9, 2 if errors[1] else 0)
        assert requests.clock == pytest.approx([0, 1, 2])


def test_apachebench_order_by_duration_is_not_taken_for_bursts():
    rng = np.random.default_rng(0)
    times = np.sort(rng.lognormal(3, 0.5, 3000))
    table = frame(seconds=1_700_000_000 + rng.integers(3, size=3000), ctime=0, dtime=times, ttime=times)
    assert latency.summarize(latency.from_table(table)).effective_n[50] > 1500


@pytest.mark.parametrize(
    ("text", "durations", "unit"),
    [
        ("12.5\n7\n9\n", [12.5, 7, 9], None),
        ("latency\n12\n7\n9\n", [12, 7, 9], None),
        ("took\n120 ms\n1.2 s\n80 ms\n", [120, 1200, 80], "ms"),
        ("id,bytes,responseTimeMs\n1,900,12\n2,100,7\n", [12, 7], "ms"),
        ("tokens_per_s,output_tokens,Duration (s)\n20.5,100,4.5\n30.5,50,1.5\n", [4.5, 1.5], "s"),
        ("timeout_ms,handler_us\n500,12\n500,7\n", [12, 7], "us"),
        ("latency_us_east\n12\n7\n", [12, 7], None),
        ("latency_ns\n1500000000\n1510000000\n", [1.5e9, 1.51e9], "ns"),
        (
            "start,end\n2025-01-01 10:00:00.000,2025-01-01 10:00:00.250\n"
            "2025-01-01 10:00:01.000,2025-01-01 10:00:03.000\n",
            [250, 2000],
            "ms",
        ),
        ("start_ms,end_ms\n0,40\n10,25\n", [40, 15], "ms"),
        ("start,end\n0,40\n10,25\n", [40, 15], None),
        ("latency_ms,count\n5,2\n9,0\n20,1\n", [5, 5, 20], "ms"),
        ("n,latency_ms\n1,9\n2,7\n3,8\n4,5\n", [9, 7, 8, 5], "ms"),
        ("elapsed_s,latency_ms\n0.1,9\n0.2,7\n0.4,8\n", [9, 7, 8], "ms"),
        ("latency_ms\n9\n1.7976931348623157e308\n7\n", [9, 7], "ms"),
        ("retry_count,latency_ms\n2,9\n0,7\n", [9, 7], "ms"),
    ],
)
def test_plain_tables(text, durations, unit):
    requests = read(text)
    assert (requests.durations.tolist(), requests.unit) == (durations, unit)


def test_nanoseconds_since_1970_are_subtracted_exactly():
    starts = 1_700_000_000_000_000_001 + np.array([0, 5000])
    requests = latency.from_table(frame(start=starts, end=starts + np.array([7, 3])))
    assert (requests.durations.tolist(), requests.unit) == ([7, 3], "ns")


@pytest.mark.parametrize(
    "text",
    [
        "prompt_tokens\n5\n9\n",
        "price,weight\n5,1\n9,2\n",
        "timestamp,value\n2025-01-01,5\n2025-01-02,9\n",
        "tokens_per_s\n5\n9\n",
    ],
)
def test_no_duration_is_not_invented(text):
    with pytest.raises(InputError, match="No column looks like a duration"):
        read(text)


@pytest.mark.parametrize(
    ("name", "cells", "failed"),
    [
        ("status", [200, 302, 404, 503], 2),
        ("status_code", [200, 0, None, 204], 2),
        ("status", ["OK", "ok", "DEADLINE_EXCEEDED", "error"], 2),
        ("status", ["200 OK", "2xx", "503 Unavailable", "200 OK"], 1),
        ("status", ["Failed - no such host"] * 4, 4),
        ("status", ["OK (cached)", "Error: reset", "ok", "Success - retried"], 1),
        ("grpc_status", [0, 0, 14, 0], 1),
        ("success", [1, 1, 0, 1], 1),
        ("success", [True, True, True, True], 0),
        ("is_error", [True, False, False, False], 1),
        ("error", [None, "", "timeout", "-"], 1),
        ("error_code", [None, 429, 429, None], 2),
        ("error_rate", [0.1, 0.2, 0.1, 0.3], 0),
    ],
)
def test_failures(name, cells, failed):
    assert latency.from_table(frame(latency_ms=[4, 2, 3, 1], **{name: cells})).failed == failed


def test_rows_without_a_duration_are_named_unless_they_failed():
    requests = latency.from_table(frame(latency_ms=[5, np.nan, -1, np.inf, np.nan], status=[200] * 4 + [504]))
    assert (requests.total, requests.failed) == (2, 1)
    assert str(requests.notes[0]).startswith("3 rows have a blank")


@pytest.mark.parametrize(("heap", "words"), [(30_000.0, "may be timeouts"), (0.0, "may be failures")])
def test_unmarked_failures_are_pointed_out(heap, words):
    times = np.random.default_rng(0).lognormal(3, 0.5, 300)
    assert latency.from_table(frame(latency_ms=times)).notes == ()
    assert words in str(
        latency.from_table(frame(latency_ms=np.where(np.arange(300) % 20, times, heap))).notes[0]
    )


def test_the_order_of_timed_rows_does_not_matter():
    rows = latency.load_test_example().drop_duplicates("timestamp")
    first, second = (
        latency.summarize(latency.from_table(Table(each)))
        for each in (rows, rows.sample(frac=1, random_state=0))
    )
    assert first == second


@pytest.mark.parametrize(
    ("chosen", "words"),
    [
        ({"column": "nope"}, "no column “nope”"),
        ({"column": "name"}, "holds text"),
        ({"unit": "days"}, "“days” cannot be used"),
        ({"count": "weight"}, "whole numbers"),
        ({"start": "name"}, "both be times"),
    ],
)
def test_bad_choices_name_their_cause(chosen, words):
    with pytest.raises(InputError, match=words):
        latency.from_table(frame(latency_ms=[1, 2], name=["a", "b"], weight=[0.5, 1]), **chosen)
