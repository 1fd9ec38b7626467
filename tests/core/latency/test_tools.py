"""Files as their tools mean them. The layouts follow the sources of JMeter, k6, Locust and oha."""

import json

import pytest

from stats_core import InputError, latency, read_table
from tests.support import command

SUMMED = '"Number of samples in transaction : 2, number of failing samples : 0"'


def jtl(*rows):
    def line(at, label, ms, message="OK", thread="Users"):
        return f"17000000{at:02}000,{ms},{label},{message},{thread} 1-1,true"

    lines = [line(at, *row) for at, row in enumerate(rows)]
    return read_table(
        "\n".join(["timeStamp,elapsed,label,responseMessage,threadName,success", *lines]).encode()
    )


@pytest.mark.parametrize(
    ("rows", "samples", "durations"),
    [
        ([("a", 10), ("b", 20), ("Buy", 30, SUMMED)], "requests", [10, 20]),
        ([("a", 10), ("b", 20), ("Buy", 30, SUMMED)], "transactions", [30]),
        ([("a", 10), ("b", 20), ("Buy", 30, SUMMED)], "all", [10, 20, 30]),
        ([("Buy", 30, SUMMED), ("Buy", 35, SUMMED), ("ping", 2)], None, [30, 35, 2]),
        ([("Home", 30), ("Home-0", 20), ("Home-1", 9), ("Home-1-0", 4)], None, [30]),
        ([("step-1", 30), ("step-2", 20), ("step", 9)], None, [30, 20, 9]),
        ([("login", 900, "OK", "setUp Thread Group"), ("a", 20), ("a", 9)], None, [20, 9]),
    ],
)
def test_jmeter_counts_each_request_once(rows, samples, durations):
    requests = latency.from_table(jtl(*rows), **({"samples": samples} if samples else {}))
    assert requests.durations.tolist() == durations
    assert bool(requests.notes) == (len(durations) < len(rows))


def k6(*rows):
    lines = [
        f"{metric},170000000{at},{ms},{ok},{group},{status}"
        for at, (metric, ms, ok, group, status) in enumerate(rows)
    ]
    return read_table(
        "\n".join(["metric_name,timestamp,metric_value,expected_response,group,status", *lines]).encode()
    )


def test_k6_leaves_out_setup_and_teardown():
    groups = ["::setup", "::setup::login", "", "::setup account", "::teardown"]
    table = k6(*(("http_req_duration", at + 1, "true", group, 200) for at, group in enumerate(groups)))
    assert latency.from_table(table).durations.tolist() == [3, 4]


def test_k6_grpc_succeeds_with_status_0_and_is_asked_about_beside_http():
    calls = [("grpc_req_duration", at + 1, "", "", status) for at, status in enumerate((0, 14, 0))]
    assert latency.from_table(k6(*calls)).durations.tolist() == [1, 3]
    mixed = k6(*calls, ("http_req_duration", 7, "true", "", 200))
    assert latency.understand(mixed).questions[0].candidates == ("http_req_duration", "grpc_req_duration")
    assert latency.from_table(mixed, metric="grpc_req_duration").failed == 1


@pytest.mark.parametrize(
    ("heading", "total", "rates"),
    [
        (
            "Label,# Samples,Average,Median,90% Line,95% Line,99% Line,Min,Max,Error %",
            "TOTAL",
            "10.00% 30.00% 25.00%",
        ),
        (
            "Etykieta,# Próbki,Średnia,Mediana,90% linii,95% linii,99% linii,Min,Maks,% błędów",
            "RAZEM",
            "10% 30% 25%",
        ),
        (
            "sampler_label,count,average,median,x_90%_line,x_95%_line,x_99%_line,min,max,error%",
            "TOTAL",
            "0.1 0.3 0.25",
        ),
    ],
)
def test_jmeters_aggregate_report_in_any_language(heading, total, rates):
    rows = ("a,100,20,18,30,40,50,5,60", "b,300,40,35,60,70,80,9,90", f"{total},400,35,31,55,66,78,5,90")
    lines = [
        f"{heading},Throughput",
        *(f"{row},{rate},1.5" for row, rate in zip(rows, rates.split(), strict=True)),
    ]
    found = latency.analyze(read_table("\n".join(lines).encode()))
    assert (found.tool, found.n, found.failed) == ("JMeter", 400, 100)
    assert found.percentiles == {50: 31, 90: 55, 95: 66, 99: 78}


def test_an_empty_aggregate_report_is_refused():
    heading = "Label,# Samples,Average,Median,90% Line,95% Line,99% Line,Min,Max,Error %,Throughput"
    with pytest.raises(InputError, match="no requests"):
        latency.analyze(read_table(f"{heading}\nTOTAL,0,0,0,0,0,0,{2**63 - 1},{-(2**63)},0.000%,0".encode()))


def from_json(document):
    return read_table(json.dumps(document).encode(), name="results.json")


@pytest.mark.parametrize("wrap", [dict, lambda values: {"values": values}])
def test_k6s_summary_counts_passes_as_failures(wrap):
    metrics = {
        "http_req_blocked": {"avg": 1, "med": 1, "p(95)": 2},
        "http_req_duration": {"avg": 30, "med": 25, "p(95)": 80},
        "http_req_failed": {"passes": 5, "fails": 95},
    }
    found = latency.analyze(
        from_json(
            {
                "root_group": {"checks": [{"passes": 1}] * 9},
                "metrics": {name: wrap(each) for name, each in metrics.items()},
            }
        )
    )
    assert (found.percentiles, found.n, found.failed) == ({50: 25, 95: 80}, 100, 5)


def test_jmeters_dashboard_and_vegetas_report():
    figures = {"errorCount": 2, "meanResTime": 9, "medianResTime": 8} | {
        f"pct{at}ResTime": 10 * at for at in (1, 2, 3)
    }
    rows = {
        name: {"transaction": name, "sampleCount": n} | figures
        for name, n in (("a", 4), ("Total", 10), ("b", 6))
    }
    found = latency.analyze(from_json(rows))
    assert (found.n, found.failed, found.percentiles) == (10, 2, {50: 8, 90: 10, 95: 20, 99: 30})
    latencies = {"total": 900, "mean": 9} | {f"{p}th": p for p in (50, 90, 95, 99)}
    found = latency.analyze(
        from_json({"latencies": latencies, "duration": 5000, "requests": 100, "success": 0.9})
    )
    assert (found.unit, found.failed, found.percentiles[95]) == ("ns", 10, 95)


def test_a_summary_of_several_measures_says_which_it_shows():
    text = b"cache,load,read_p50_ms,read_p95_ms,write_p50_ms,write_p95_ms\non,low,1,2,5,9\non,high,3,4,6,8\n"
    found = latency.analyze(read_table(text))
    assert found.rows.to_dict("list") == {"name": ["low", "high"], "p50": [1, 3], "p95": [2, 4]}
    assert found.unused == ("write_p50_ms", "write_p95_ms")


@pytest.mark.parametrize(
    ("text", "median"),
    [
        ("guard,p50,p95\ncombined,2,3\nrule,1,2\ntwin,3,4\n", None),
        ("name,requests,p50,p95\na,10,1,2\nb,10,3,4\nAggregated,10,2,3\n", None),
        ("name,requests,p50,p95\nAggregated,20,2,3\na,10,1,2\nb,10,3,4\n", 2),
    ],
)
def test_a_row_stands_for_the_whole_run_only_where_the_table_bears_it_out(text, median):
    assert latency.analyze(read_table(text.encode())).percentiles.get(50) == median


def test_locusts_histograms_are_merged():
    entries = [
        {
            "name": name,
            "num_requests": 10,
            "num_failures": 1,
            "total_response_time": total,
            "response_times": times,
        }
        for name, total, times in (
            ("/a", 140, {"10": 6, "20": 4}),
            ("/b", 900, {"20": 2, "100": 7, "160": 1}),
        )
    ]
    found = latency.analyze(from_json(entries))
    assert (found.percentiles[50], found.percentiles[90], found.mean, found.failed) == (20, 100, 52, 2)


def test_jmh_gives_its_scores_and_refuses_throughput():
    def results(unit):
        metric = {"score": 41.5, "scoreUnit": unit}
        return from_json([{"benchmark": name, "warmupTime": "2 s", "primaryMetric": metric} for name in "ab"])

    found = latency.analyze(results("us/op"))
    assert (found.unit, found.rows["mean"].tolist()) == ("us", [41.5, 41.5])
    with pytest.raises(InputError, match="ops/s"):
        latency.analyze(results("ops/s"))


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("oha.csv --limit 50 --share 90", "Target missed"),
        ("locust.json", "half of the requests finish within 39 ms"),
        ("jmh.json", "“demo.Bench.write” has the highest mean: 1,890.7 ns"),
        ("hyperfine.json", "It is slower: p50 went from 1.003 s to 1.308 s"),
        ("ab_flaky.tsv --limit 300", "Failures are not recorded"),
    ],
)
def test_cases(cases, arguments, words):
    file, *options = arguments.split()
    assert words in command("latency", cases / file, *options).output


@pytest.mark.parametrize(
    "line",
    [
        "Shop\t7-0\tREQUEST\t\t{name}\t{start}\t{start}\t{start}\t{end}\t{status}\t ",
        "REQUEST\tShop\t7\tBuy\t{name}\t{start}\t{end}\t{status}\t ",
        "REQUEST\t7\t\t{name}\t{start}\t{end}\t{status}\t ",
        "REQUEST\t\t{name}\t{start}\t{end}\t{status}\t ",
    ],
)
def test_gatling_counts_only_its_requests(line):
    start = 1_700_000_000_000
    rows = [("home", 12, "OK"), ("pay", 900, "KO"), ("home", 15, "OK")]
    lines = [
        f"RUN\tshop.Shop\tshop\t{start}\t \t3.3.1",
        f"USER\tShop\t7\tEND\t{start}\t{start + 5000}",
        *(line.format(name=name, start=start, end=start + ms, status=status) for name, ms, status in rows),
    ]
    requests = latency.from_table(read_table("\r\n".join(lines).encode()))
    assert (requests.durations.tolist(), requests.unit) == ([12, 15], "ms")
    assert requests.failed == 1


def test_gatling_summary_reports_its_failures():
    stats = {"name": "All", "numberOfRequests": {"total": 50, "ok": 20, "ko": 30}}
    for at, name in enumerate(["meanResponseTime", *(f"percentiles{n}" for n in (1, 2, 3, 4))]):
        stats[name] = {"total": 100 + at, "ok": 10 + at, "ko": 200 + at}
    found = latency.reported(read_table(json.dumps(stats, indent=1).encode()))
    assert (found.n, found.failed, found.unit, found.percentiles[95]) == (50, 30, "ms", 103)


def test_pytest_benchmark_gives_its_rounds_or_else_its_summary(tmp_path):
    def run(*more):
        stats = [{"rounds": 3, "mean": 0.3, "median": 0.2, **each} for each in more]
        marks = [
            {"name": f"t{n}", "options": {"max_time": 1.0}, "stats": each} for n, each in enumerate(stats)
        ]
        (path := tmp_path / "run.json").write_text(json.dumps({"benchmarks": marks}))
        return command("latency", str(path)).output

    assert "Read as pytest-benchmark: summaries in s" in run({}, {})
    assert "6 requests" in run({"data": [0.1, 0.6, 0.2]}, {"data": [0.2, 0.2, 0.5]})


def test_hyperfine_csv_is_a_summary_in_seconds():
    found = latency.reported(read_table(b"command,mean,median,user,max\nsort,0.5,0.4,0.1,0.9\n"))
    assert (found.unit, found.percentiles) == ("s", {50: 0.4})


def test_a_summary_of_no_requests_has_no_median():
    table = read_table(b"Name,Request Count,Median Response Time,Failures/s,95%\nAggregated,0,0,0,0\n")
    with pytest.raises(InputError, match="no requests"):
        latency.reported(table)


@pytest.mark.parametrize(("heading", "failed"), [("Successful", 120), ("Successful %", 5)])
def test_a_summary_fails_what_did_not_succeed(heading, failed):
    text = f"Total Requests,{heading},Errors,Timeouts,p50_ms,p95_ms\n200,80,5,115,10,30\n"
    assert latency.reported(read_table(text.encode())).failed == failed
