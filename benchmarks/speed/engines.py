"""From assignments and orders in Parquet files to a verdict, through DuckDB and through pandas.

Each run is a process of its own, imports included, so that its peak memory is its own too.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.speed.race import duration, megabytes

HEADER = (
    "Assignments",
    "Orders",
    "Ours",
    "Peak memory",
    "Queries",
    "Rows back",
    "pandas and tea-tasting",
    "Targets",
)
SIZES, RACED = (3_000_000, 30_000_000, 100_000_000), 30_000_000
METRICS = ("has order", "order count", "order amount")


def write_files(folder, users):
    """Hashes serve as random numbers, and a multiplier scatters the IDs."""
    import duckdb

    def uniform(seed):
        return f"((hash(i, {seed}) >> 11) + 0.5) / 2 ** 53"

    when = "TIMESTAMP '2026-03-02' + to_seconds((i * 28 * 86400 // {})::BIGINT + {})"
    scattered = "({}::BIGINT * 48271) % 2147483647"
    queries = {
        "assignments": f"""SELECT {scattered.format("i")} AS user_id,
            if({uniform(1)} < 0.5, 'control', 'treatment') AS variant,
            {when.format(users, 0)} AS assigned_at FROM range({users}) t(i)""",
        "orders": f"""SELECT i AS order_id, {scattered.format(f"floor({uniform(2)} * {users})")} AS user_id,
            {when.format(users // 2, 3600)} AS ordered_at,
            round(-30 * ln({uniform(3)}), 2)::DOUBLE AS amount FROM range({users // 2}) t(i)""",
    }
    with duckdb.connect(config={"preserve_insertion_order": False}) as engine:
        engine.execute("SET enable_progress_bar = false")
        for name, query in queries.items():
            path = str(folder / f"{name}.parquet")
            engine.execute(f"COPY ({query}) TO ? (FORMAT parquet, DICTIONARY_SIZE_LIMIT 1000)", [path])


def ours(folder):
    from stats_core import ab, engines, prepare

    tables = {name: engines.open_table(folder / f"{name}.parquet") for name in ("assignments", "orders")}
    table = prepare.table_for("ab", tables)
    roles = {"arm": "variant", "control": "control", "unit": "user_id"}
    result = ab.analyze(table, **roles, metric=METRICS[0], others=METRICS[1:])
    queries = [query for each in tables.values() for query in each.remote.session.queries]
    for query in queries:
        print(
            f"{query.seconds:6.1f} s {len(query.result):7,} rows {query.relation.columns[:4]}",
            file=sys.stderr,
        )
    lift = result.metrics[2].comparisons["treatment"].difference.value
    return {"lift": lift, "queries": len(queries), "rows": sum(len(query.result) for query in queries)}


def theirs(folder):
    import pandas as pd

    from benchmarks.speed.prepare import with_pandas

    result = with_pandas(*(pd.read_parquet(folder / f"{name}.parquet") for name in ("assignments", "orders")))
    return {"lift": result[METRICS[2]].effect_size}


def apart(work, folder):
    start = time.perf_counter()
    printed = subprocess.run(
        [sys.executable, "-m", __spec__.name, work, folder], check=True, stdout=subprocess.PIPE
    )
    return json.loads(printed.stdout) | {"seconds": time.perf_counter() - start}


def measure(sizes=SIZES):
    for users in sizes:
        with tempfile.TemporaryDirectory() as folder:
            write_files(Path(folder), users)
            mine, peer = apart("ours", folder), apart("theirs", folder) if users == RACED else None
        against, targets = "", "under 2 GB" + " **missed**" * (mine["memory"] >= 2e9)
        if peer:
            assert abs(mine["lift"] - peer["lift"]) < 1e-8
            lead, share = peer["seconds"] / mine["seconds"], mine["memory"] / peer["memory"]
            against = f"{duration(peer['seconds'])}, {megabytes(peer['memory'])}"
            targets = f"{lead:.2f}× as fast" + " **missed 2×**" * (lead < 2)
            targets += f", {share:.0%} of the memory" + " **missed 33%**" * (share > 1 / 3)
        costs = [
            duration(mine["seconds"]),
            megabytes(mine["memory"]),
            str(mine["queries"]),
            f"{mine['rows']:,}",
        ]
        yield [f"{users:,}", f"{users // 2:,}", *costs, against, targets]


if __name__ == "__main__":
    found = {"ours": ours, "theirs": theirs}[sys.argv[1]](Path(sys.argv[2]))
    peak = next(
        line for line in Path("/proc/self/status").read_text().splitlines() if line.startswith("VmHWM")
    )
    print(json.dumps(found | {"memory": 1024 * int(peak.split()[1])}))
