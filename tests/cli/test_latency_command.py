import json

import numpy as np
import pandas as pd
import pytest

from tests.support import command


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    times = np.random.default_rng(0).lognormal(3, 0.5, (4, 1000))
    tables = {
        "old": {"latency_ms": times[0]},
        "again": {"latency_ms": times[1]},
        "slow": {"latency_s": times[2] / 500},
        "bare": {"latency": times[3] / 500},
        "both": {
            "latency_ms": (times * [[1], [1], [3], [3]]).ravel(),
            "build": np.repeat([1, 2], 2000),
            "run": np.repeat([1, 2, 1, 2], 1000),
        },
        "newest": {"latency_ms": (times[:2] * [[2], [1]]).ravel(), "tag": np.repeat(["v10", "v9"], 1000)},
        "zones": {"latency_ms": (times[:2] * [[2], [1]]).ravel(), "zone": np.repeat(["west", "east"], 1000)},
        "down": {"latency_ms": times[0], "status": (np.arange(1000) % 10 == 0) * 1},
        "errors": {"latency_ms": times[1], "error": np.where(np.arange(1000) % 4, "", "timeout")},
        "summary": {"route": ["/a", "/b"], "p50": [1, 2], "p95": [3, 4]},
    }
    for name, columns in tables.items():
        pd.DataFrame(columns).to_csv(f"{name}.csv", index=False)


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        ("old.csv", 0, "Half of the requests finish"),
        ("old.csv --view time --skip 100", 0, "the first 100 requests"),
        ("both.csv --view groups --group build", 0, "“2” is the slowest"),
        ("summary.csv", 0, "separate summary"),
        ("old.csv slow.csv", 0, "It is slower"),
        ("old.csv slow.csv --fail", 1, "It is slower"),
        ("slow.csv old.csv --fail", 0, "It is faster"),
        ("old.csv again.csv --fail", 0, "Cannot tell yet"),
        ("old.csv again.csv --fail-unclear", 1, "Cannot tell yet"),
        ("old.csv again.csv --fail-unclear --margin 40", 0, "the same within 40%"),
        ("old.csv bare.csv --unit s --fail", 1, "It is slower"),
        ("old.csv bare.csv --after-unit s --before-run again.csv --after-run slow.csv", 0, "Runs before: 2"),
        ("both.csv --by build", 0, "Runs before: 2"),
        ("both.csv --by build --sides 2 1 --run=", 0, "It is faster"),
        ("newest.csv --by tag --fail", 1, "Before: v9. After: v10."),
        ("zones.csv --by zone", 2, "--before east"),
        ("zones.csv --by zone --fail --before east", 1, "Before: east. After: west."),
        ("zones.csv --by zone --fail --sides west east", 0, "It is faster"),
        ("down.csv", 2, "Which values of “status” mean success"),
        ("down.csv --success 1", 0, "1,000 requests, 900 failed"),
        ("old.csv errors.csv", 0, "250 requests failed, but failures cannot be compared"),
        ("old.csv errors.csv --fail", 2, "no column marks them in old.csv"),
        ("old.csv errors.csv --fail --outcome=", 0, "Cannot tell yet"),
        ("errors.csv old.csv --fail", 0, "no column marks them in old.csv"),
        ("slow.csv --limit 30 --fail", 1, "Target missed"),
        ("old.csv --limit 0.2s --fail", 0, "Target met"),
        ("old.csv bare.csv", 2, "--after-unit s"),
        ("bare.csv --limit 50", 2, "--unit s"),
        ("bare.csv --limit 50 --unit= --fail", 0, "Failures are not recorded"),
        ("old.csv old.csv", 2, "chosen twice"),
        ("old.csv --fail", 2, "nothing to fail on"),
        ("old.csv --limit soon", 2, "such as 300ms"),
        ("old.csv --column nope", 2, "no column “nope”"),
        ("old.csv again.csv --limit 5", 2, "one question at a time"),
        ("old.csv again.csv --margin nan", 2, "margin must be"),
        ("old.csv --warmup 5", 2, "count the warm-up in requests"),
        ("summary.csv --limit 5 --fail", 2, "summaries"),
    ],
)
def test_output_and_status(arguments, status, words):
    result = command("latency", *arguments.split())
    assert (result.exit_code, words in result.output) == (status, True), result.output


def test_a_real_file_as_json(data):
    result = json.loads(command("latency", data / "latency/jmeter_report.csv", "--json").stdout)["result"]
    assert (result["median"], result["failed"], result["percentiles"]["99"]["high"]) == (232, 3, None)


def test_rows_that_the_reader_left_out_are_named_by_the_verdict(tmp_path):
    rows = [f"/a,{20 + at % 9}" for at in range(50)]
    (path := tmp_path / "log.csv").write_text("\n".join(["url,latency_ms", *rows, "/a,b,900", *rows, ""]))
    by_the_verdict = command("latency", path).output.partition("Percentiles")[0]
    assert "Row 52 (“/a b 900”) has more cells than the header and was left out." in by_the_verdict


def test_groups_name_the_worst_where_all_of_them_fail(tmp_path):
    rows = [f"/{'ab'[n % 2]},{10 + n % 7},{500 if n % 10 in (0, 1, 3) else 200}" for n in range(200)]
    (path := tmp_path / "log.csv").write_text("\n".join(["endpoint,latency_ms,status", *rows]))
    assert "In “/b”, 40" in command("latency", str(path), "--view", "groups").output
