"""Naming connections, what they may do, and how they fail. Every server here is the test's own."""

import html
import json
import re
import time
import traceback
from concurrent.futures import CancelledError

import duckdb
import ibis
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from click.testing import CliRunner
from pyarrow import parquet

from signal_or_noise.cli import main
from stats_core import InputError, Table, ab, correlation, engines, explore, latency, prepare, read_table
from stats_core.engines import files
from stats_core.engines.ab import summary_query
from stats_core.engines.changes import as_sql
from stats_core.engines.connections import SETTINGS_VARIABLE, connections
from stats_core.engines.engine import watched
from stats_core.tables import Limits
from tests.browser.driver import free_port
from tests.engines import frames
from tests.engines.servers import write_parquet

ROLES = {"arm": "variant", "control": "control", "metric": "converted"}


@pytest.fixture(scope="module")
def warehouse(postgres):
    postgres.store("checkout", frames.users())
    with postgres.connect() as connection:
        connection.execute("CREATE VIEW slow AS SELECT * FROM checkout WHERE pg_sleep(60) IS NOT NULL")
        connection.execute("CREATE TABLE log (at timestamp)")
        connection.execute(
            "CREATE FUNCTION note() RETURNS int AS 'INSERT INTO log VALUES (now()) RETURNING 1' LANGUAGE sql"
        )
        connection.execute("CREATE VIEW writes AS SELECT note()")
    engines.add_connection("wh", postgres.address())
    return postgres


def running(server):
    with server.connect() as connection:
        ours = "application_name = 'signal-or-noise' AND state = 'active'"
        return [pid for (pid,) in connection.execute(f"SELECT pid FROM pg_stat_activity WHERE {ours}")]


def refusal(source):
    with pytest.raises(InputError) as caught:
        engines.open_table(source)
    assert "s3cret" not in "".join(traceback.format_exception(caught.value)) + repr(connections())
    return str(caught.value)


def test_each_failure_to_open_is_one_sentence_without_the_password(warehouse):
    engines.add_connection("wrong", warehouse.address(password="not-s3cret"))
    engines.add_connection("down", warehouse.address(port=free_port()))
    engines.add_connection("typo", warehouse.address().replace("postgresql", "postgress"))
    engines.add_connection("bare", "u:s3cret@")
    assert "could not be opened" in refusal("bare:checkout")
    assert "refused the login" in refusal("wrong:checkout")
    assert "cannot be reached" in refusal("down:checkout")
    assert "could not be opened" in refusal("typo:checkout")
    assert "has no table" in refusal('wh:checkout"; DROP TABLE log; --')
    assert "no connection" in refusal("other:checkout")
    assert "Name the connection first" in refusal(warehouse.address())


def test_a_connection_cannot_write(warehouse):
    assert "read-only" in refusal("wh:writes")


def test_a_time_out_stops_the_query_on_the_server(warehouse):
    engines.add_connection("brief", warehouse.address(), timeout=3)
    assert "no answer within 3 seconds" in refusal("brief:slow")
    assert not running(warehouse)


def test_cancelling_stops_the_query_on_the_server(warehouse):
    def cancel(_):
        if running(warehouse):
            time.sleep(0.3)
            if running(warehouse):
                raise CancelledError

    with watched(cancel), pytest.raises(CancelledError):
        engines.open_table("wh:slow")
    assert not running(warehouse)
    assert engines.open_table("wh:checkout").rows == 20_000


def test_a_connection_lost_midway_is_made_again(warehouse):
    table = engines.open_table("wh:checkout")

    def cut(_):
        with warehouse.connect() as connection:
            connection.execute(
                "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE wait_event = 'PgSleep'"
            )

    with watched(cut):
        assert "was lost" in refusal("wh:slow")
    assert ab.analyze(table, **ROLES).verdict == "ship"


def test_the_types_of_a_warehouse(postgres):
    with postgres.connect() as connection:
        connection.execute(
            """CREATE TABLE typed AS SELECT md5(n::text)::uuid AS user_id, n % 2 = 0 AS treated,
            (n % 7 / 3.0)::numeric(8, 2) AS price, (n % 5)::real AS score, DATE '2025-03-01' + n % 9 AS day,
            '{}'::json AS extra FROM generate_series(1, 4000) n, generate_series(1, 2)"""
        )
    engines.add_connection("wh", postgres.address())
    table = engines.open_table("wh:typed").where("day", at_least="2025-03-02")
    roles = {
        "arm": "treated",
        "control": False,
        "metric": "price",
        "others": ["score"],
        "unit": "user_id",
        "day": "day",
    }
    whole = table.remote.session.fetch(table.remote.relation)
    frames.same_analysis(ab.analyze(table, **roles), ab.analyze(whole, **roles))
    assert "extra" in str(table.notes[0])


@pytest.mark.parametrize("kind", ["TABLE", "VIEW", "MATERIALIZED VIEW"])
def test_views_enums_domains_money_and_long_ids(postgres, kind):
    name = kind.lower()
    with postgres.connect() as connection:
        connection.execute(
            f"""CREATE TYPE "{name} arm" AS ENUM ('a', 'b'); CREATE DOMAIN "{name} count" AS integer;
            CREATE {kind} "{name}" AS SELECT (ARRAY['a', 'b'])[1 + n % 2]::"{name} arm" AS arm,
            'x'::char(3) AS padded, (n % 4)::"{name} count" AS items, (n % 2 * 1.5)::money AS price,
            (1e18 + n)::numeric(38, 0) AS account FROM generate_series(1, 4000) n"""
        )
    engines.add_connection("wh", postgres.address().replace("://", "+psycopg2://"))
    table = engines.open_table(f"wh:{name}").where("padded", one_of=["x"]).where("items", below=2)
    groups = explore.compare_groups(table, outcome="price", by="arm", unit=None).groups
    assert groups["n"].to_dict() == {"a": 1000, "b": 1000}
    assert set(table.frame["price"]) == {0, 1.5}
    assert table.frame["account"].is_unique


def test_the_copied_query_takes_uuids_and_enums(postgres):
    with postgres.connect() as connection:
        connection.execute(
            """CREATE TYPE side AS ENUM ('control', 'new'); CREATE TABLE trial AS SELECT
            md5(n::text)::uuid AS user_id, (ARRAY['control', 'new'])[1 + n % 2]::side AS variant,
            n % 7 < 2 + n % 2 AS converted FROM generate_series(1, 2000) n"""
        )
        export = pd.DataFrame(
            connection.execute("SELECT * FROM trial"), columns=["user_id", "variant", "converted"]
        )
        table = read_table(export.to_csv(index=False).encode())
        roles = ab.understand(table, **ROLES, unit="user_id").require().arguments
        query = summary_query(table, roles, ab.gather(table, ab.ExperimentLayout.of(roles)), "trial")
        rows = pd.DataFrame(connection.execute(as_sql(query, "postgres")), columns=query.columns)
    uploaded = read_table(rows.to_csv(index=False).encode())
    frames.same_analysis(ab.analyze(uploaded), ab.analyze(table, **roles))


def test_nan_and_empty_text_in_parquet_are_blanks(tmp_path):
    columns = {"x": [1.0, 2.0, 4.0, np.nan] * 1000, "word": ["a", "b", "", "b"] * 1000}
    parquet.write_table(pa.table(columns), path := tmp_path / "gaps.parquet")
    for table in (engines.open_table(path), engines.remote.table_of(ibis.read_parquet(path))):
        assert table.where("x", above=1).rows == 2000
        for column in columns:
            filled = prepare.apply(table, [prepare.Define("filled", column, "filled")])
            assert filled.where("filled", one_of=[True, None]).rows == 3000


def test_large_csv_files_are_read_as_small_ones_are(tmp_path):
    lines = ["Sales", "", "code;id;price;late gap;sex;paid;day;word"]
    lines += [
        f"{at:05};{10**20 + at};{at % 7},5;{'NA' if at > 2500 else at}; F ;yes;2025-03-0{1 + at % 9};"
        f"{'timeout' if at == 2600 else at % 3}"
        for at in range(2800)
    ]
    (path := tmp_path / "sales.csv").write_text("\n".join(lines))
    pd.testing.assert_frame_equal(engines.open_table(path).frame, read_table(path).frame)
    path.write_text("\n".join([*lines[:50], lines[50] + ";9", *lines[51:]]))
    with pytest.raises(InputError, match="too many or too few cells"):
        engines.open_table(path)


def test_the_command_takes_a_named_table(warehouse, tmp_path, monkeypatch):
    monkeypatch.setenv(SETTINGS_VARIABLE, "")
    (settings := tmp_path / "connections.toml").write_text(f'[house]\nsource = "{warehouse.address()}"')
    read = ["ab", "read", "house:checkout", "--metric", "converted", "--where", "device=phone,desktop"]
    done = CliRunner().invoke(
        main, ["--connections", str(settings), *read, "--json", "--html", str(tmp_path / "r.html")]
    )
    assert json.loads(done.stdout)["result"]["verdict"] == "ship"
    page = (tmp_path / "r.html").read_text()
    assert "This uses all" in page
    assert "s3cret" not in page + done.output


@pytest.mark.parametrize("text", ["[wh]\nsource = 's3cret", "[wh]\npassword = 's3cret'", "wh = 's3cret'"])
def test_bad_settings_are_refused_without_repeating_them(tmp_path, monkeypatch, text):
    monkeypatch.setenv(SETTINGS_VARIABLE, "")
    (settings := tmp_path / "connections.toml").write_text(text)
    done = CliRunner().invoke(main, ["--connections", str(settings), "ab", "plan"])
    assert done.exit_code == 2
    assert "connection" in done.output
    assert "s3cret" not in done.output


def test_a_folder_of_csv_files_is_one_table(tmp_path):
    people = frames.users()
    people.loc[:20, "sessions"] = -999
    (folder := tmp_path / "test [1]").mkdir()
    for name, rows in people.groupby("variant"):
        rows.to_csv(folder / f"{name}.csv", index=False, na_rep="NA")
    (folder / "_SUCCESS").touch()
    (folder / "a.csv").touch()
    people.head(0).to_csv(folder / "b.csv", index=False)
    ours = ab.analyze(engines.open_table(folder), **ROLES, others=["revenue", "sessions"])
    frames.same_analysis(
        ours, ab.analyze(people.replace(-999, np.nan), **ROLES, others=["revenue", "sessions"])
    )
    said = CliRunner().invoke(main, ["explore", "drivers", str(folder), "--target", "minutes"]).output
    assert "random sample of" in " ".join(said.split())
    people.head().to_csv(folder / "b.csv", index=False, sep=";")
    assert "different columns" in refusal(folder)


def test_a_folder_of_different_tables_is_not_stacked(tmp_path):
    people = frames.users(100)
    write_parquet(people, tmp_path / "users.parquet")
    write_parquet(people.assign(later=1), tmp_path / "more users.parquet")
    assert engines.open_table(tmp_path).rows == 200
    write_parquet(frames.orders(people), tmp_path / "orders.parquet")
    assert "different columns" in refusal(tmp_path)


def test_a_duckdb_database_is_opened_and_a_damaged_file_is_named_so(tmp_path):
    with duckdb.connect(tmp_path / "shop.duckdb") as database:
        database.execute("CREATE TABLE sales AS FROM range(4000); CREATE VIEW recent AS FROM sales")
    engines.add_connection("shop", f"duckdb://{tmp_path / 'shop.duckdb'}")
    assert engines.open_table("shop:recent").where("range", below=10).rows == 10
    (tmp_path / "cut.parquet").write_bytes(b"PAR1" + bytes(100))
    assert "damaged" in refusal(tmp_path / "cut.parquet")


def test_only_folders_and_files_past_the_limit_go_to_duckdb(tmp_path):
    write_parquet(frames.users(), path := tmp_path / "users.parquet")
    assert (files.is_large(path), files.is_large(tmp_path)) == (False, True)
    assert files.is_large(path, Limits(unpacked_mb=1))
    assert files.is_large(path, Limits(file_mb=0.1))


def test_a_small_file_joins_a_large_one_but_two_servers_do_not(warehouse, tmp_path):
    people = frames.users()
    write_parquet(people, path := tmp_path / "users.parquet")
    prices, step = (
        pd.DataFrame({"device": ["phone", "desktop"], "price": [1, 2]}),
        prepare.Join("prices", "device"),
    )
    joined = prepare.apply({"users": engines.open_table(path), "prices": prices}, [step])
    assert joined.where("price", one_of=[2]).rows == (people["device"] == "desktop").sum()
    with pytest.raises(InputError, match="same connection"):
        prepare.apply({"users": engines.open_table("wh:checkout"), "prices": prices}, [step])


def test_the_library_takes_ibis_tables():
    people, log = frames.users(), frames.requests()
    table = ibis.memtable(people)
    frames.same_analysis(ab.analyze(table, metric="converted"), ab.analyze(people, metric="converted"))
    assert explore.compare_groups(table, outcome="minutes", by="variant").groups["n"].sum() == len(people)
    assert (
        explore.trend(table, time="assigned_at").latest.actual
        == explore.trend(people, time="assigned_at").latest.actual
    )
    assert correlation.correlate(table).pairs["n"].max() == len(people)
    ours, theirs = (latency.from_table(each).durations for each in (ibis.memtable(log), log))
    assert np.sort(ours) == pytest.approx(np.sort(theirs), rel=0.005)


def test_what_the_sample_misses_is_asked_about():
    people = frames.users()
    people.loc[people["user_id"] == 7, "variant"] = "test_account"
    table = engines.remote.table_of(ibis.memtable(people))
    assert "test_account" not in set(table.frame["variant"])
    assert [each.option for each in ab.understand(table, metric="converted").questions] == ["skip_groups"]


@pytest.mark.slow
def test_every_query_compiles_for_the_back_ends_that_are_not_run():
    people, log = frames.users(), frames.requests()
    table, requests, orders = (
        engines.remote.table_of(ibis.memtable(each)) for each in (people, log, frames.orders(people))
    )
    prepare.table_for("ab", {"users": table, "orders": orders}, within=7)
    ab.analyze(table.where("device", contains="o"), metric="converted")
    explore.compare_groups(table, outcome="revenue", by="device", measure="median")
    explore.trend(table, time="assigned_at", value="minutes")
    correlation.analyze(table, method="pearson", skip=["minutes_before", "revenue", "clicks"])
    latency.analyze(requests, limit=100)
    queries = [query.relation for each in (table, requests) for query in each.remote.session.queries]
    for dialect in ("bigquery", "snowflake", "databricks", "trino", "clickhouse"):
        for query in queries:
            if not query.op().find(
                (ibis.expr.operations.Hash, ibis.expr.operations.Sample)
            ):  # these have fallbacks
                assert as_sql(query, dialect).startswith(("SELECT", "WITH"))


@pytest.mark.slow
def test_commands_take_folders_and_their_snippets_give_the_same(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    people = frames.users()[["user_id", "variant", "assigned_at"]]
    tables = {"before": frames.requests(), "after": frames.requests(seed=4, slower=1.4)}
    for name, frame in (tables | {"users": people, "orders": frames.orders(people)}).items():
        (tmp_path / name).mkdir()
        write_parquet(frame, tmp_path / name / "part-0.parquet")

    def result(*arguments):
        done = CliRunner().invoke(main, [*arguments, "--json", "--html", "report.html"])
        page = (tmp_path / "report.html").read_text()
        assert "This uses all" in page
        return json.loads(done.stdout)["result"], page

    assert result("latency", "before", "after")[0]["verdict"] == "slower"
    found, page = result("ab", "read", "users", "orders", "--metric", "order amount")
    exec(
        html.unescape(re.search(r"from stats_core import.*print\(result\)", page, re.DOTALL)[0]), scope := {}
    )
    assert scope["result"].users == found["users"]


def test_rare_outcomes_and_rare_groups_are_counted():
    people = frames.users().drop(columns="assigned_at")
    rare = people["user_id"].isin(np.arange(1, 7) * 7)
    people = people.assign(fraud=people["user_id"] == 7, city=np.where(rare, "x" + people["variant"], "big"))
    table = engines.remote.table_of(ibis.memtable(people))
    assert not table.frame["fraud"].any()
    rates = explore.compare_groups(table, outcome="fraud", by="variant").groups
    assert rates["n"] @ rates["value"] == pytest.approx(1)
    few = table.where("city", none_of=["big"])
    assert explore.compare_groups(few, outcome="minutes", by="city").groups["n"].sum() == 6


def test_numbers_are_cut_into_ranges_and_numbered_periods_are_followed():
    people = frames.users().drop(columns="assigned_at").assign(week=lambda rows: rows["user_id"] % 30)
    ours, theirs = (
        explore.compare_groups(each, outcome="clicks", by="minutes")
        for each in (ibis.memtable(people), people)
    )
    assert ours.groups["n"].sum() == len(people)
    assert ours.groups["value"].tolist() == pytest.approx(theirs.groups["value"].tolist(), rel=0.06)
    asked = {"time": "week", "value": "converted", "segment": "device"}
    pd.testing.assert_frame_equal(
        *(explore.trend(each, **asked).periods for each in (ibis.memtable(people), people))
    )


def test_what_comes_back_does_not_grow_with_the_rows_or_the_queries_with_the_metrics():
    def cost(n, **roles):
        table = engines.remote.table_of(ibis.memtable(frames.users(n)))
        ab.analyze(table, **ROLES, unit="user_id", day="assigned_at", **roles)
        queries = table.remote.session.queries
        return len(queries), len(queries[-1].result)

    others = ["revenue", "minutes", "sessions", "clicks"]
    few, many = cost(20_000, others=others), cost(400_000, others=others)
    assert few[0] == many[0] == cost(20_000)[0] == 4
    assert many[1] < 1.3 * few[1] < 2000


def test_latency_intervals_that_are_narrower_than_a_bin_still_agree():
    log = frames.requests(600_000, queued=False).drop(columns="endpoint")
    ours, theirs = (latency.summarize(latency.from_table(each)) for each in (ibis.memtable(log), log))
    assert theirs.percentiles[50].high / theirs.percentiles[50].low < 1.005
    for p in (50, 90, 95):
        frames.same_interval(ours.percentiles[p], theirs.percentiles[p], 0.1)


def test_a_file_with_no_times_still_shows_queueing(tmp_path):
    log = frames.requests().drop(columns="timestamp")
    write_parquet(log, path := tmp_path / "log.parquet")
    ours, theirs = (latency.summarize(latency.from_table(each)) for each in (engines.open_table(path), log))
    frames.same_interval(ours.percentiles[50], theirs.percentiles[50], 0.1)
    assert ours.effective_n[50] < len(log) / 20


def test_every_request_may_fail():
    before, after = frames.requests(), frames.requests(seed=5).assign(status=503)
    assert (
        latency.compare(*(latency.from_table(ibis.memtable(each)) for each in (before, after))).verdict
        == "failing"
    )


def test_an_outage_is_found_and_independent_requests_are_not_taken_for_a_queue():
    before, after = frames.requests(queued=False), frames.requests(seed=5, queued=False)
    after.loc[10_000:13_000, "status"] = 503
    ours, theirs = (
        latency.compare(*(latency.from_table(make(each)) for each in (before, after)))
        for make in (ibis.memtable, Table)
    )
    assert ours.verdict == theirs.verdict == "failing"
    assert ours.outages[0].hit == pytest.approx(theirs.outages[0].hit, rel=0.2)
    assert latency.summarize(latency.from_table(ibis.memtable(before))).effective_n[50] > 29_000
