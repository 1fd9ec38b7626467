"""The query that is copied from the page. The oracle is the readout of the file that it was made for."""

import sqlite3
from contextlib import closing

import duckdb
import pandas as pd
import pytest
import sqlglot

from stats_core import InputError, Table, ab, prepare, read_table
from stats_core.engines.ab import summary_query
from stats_core.engines.changes import as_sql
from stats_core.engines.engine import DIALECTS
from tests.engines import frames


def copied(table, dialect, **given):
    roles = ab.understand(table, **given).require().arguments
    return as_sql(
        summary_query(table, roles, ab.gather(table, ab.ExperimentLayout.of(roles)), "experiment"), dialect
    )


def uploaded(rows):
    return prepare.table_for("ab", read_table(rows.to_csv(index=False).encode()))


def on_duckdb(query, **tables):
    with duckdb.connect() as engine:
        for name, frame in tables.items():
            engine.register(name, frame)
        return engine.sql(query).df()


@pytest.mark.parametrize(
    "given",
    [
        {"metric": "revenue", "blanks_as_zero": True, "must_not_fall": ["clicks"]},
        {"metric": "minutes", "before": "minutes_before", "goal": "lower"},
    ],
    ids=["blanks as zero", "pre-period"],
)
def test_its_rows_give_the_files_verdict_with_no_question(given):
    people = frames.users()
    people = pd.concat([people, people.tail(300)], ignore_index=True)
    table = Table(people).where("device", none_of=["desktop"])
    rows = on_duckdb(copied(table, "duckdb", **given), experiment=people)
    frames.same_analysis(ab.analyze(uploaded(rows)), ab.analyze(table, **given))
    with pytest.raises(InputError, match="Export all"):
        ab.analyze(uploaded(rows.drop(rows.index[rows["part"] == 1][:3])))


def test_it_holds_the_steps():
    people = frames.users()[["user_id", "variant", "assigned_at"]]
    tables = {"experiment": people, "orders": frames.orders(people)}
    table = prepare.table_for("ab", tables)
    rows = on_duckdb(copied(table, "duckdb", metric="order amount"), **tables)
    frames.same_analysis(ab.analyze(uploaded(rows)), ab.analyze(table, metric="order amount"))


def test_the_text_true_counts_on_sqlite():
    people = frames.users()[["user_id", "variant", "converted"]]
    with closing(sqlite3.connect(":memory:")) as engine:
        people.assign(converted=people["converted"].map({True: "true", False: "false"})).to_sql(
            "experiment", engine
        )
        plain = ab.summary_sql("experiment", arm="variant", metrics=["converted"], yes_no=["converted"])
        assert pd.read_sql(plain, engine)["converted_sum"].sum() == people["converted"].sum()
        rows = pd.read_sql(copied(Table(people), "sqlite"), engine)
    frames.same_analysis(ab.analyze(uploaded(rows)), ab.analyze(people))


def test_cookie_cats_keeps_its_primary_metric(data):
    table = read_table(data / "experiments" / "cookie_cats.csv")
    query = copied(table, "duckdb", metric="retention_7", control="gate_30")
    assert ab.analyze(uploaded(on_duckdb(query, experiment=table.frame))).verdict == "harmful"


@pytest.mark.parametrize("dialect", DIALECTS)
def test_it_compiles_to_one_select_in_which_values_stay_text(dialect):
    hostile = "it's \\ ${odd}"
    table = (
        Table(frames.users(2000)).where("device", none_of=[hostile]).where("assigned_at", below="2025-03-09")
    )
    query = copied(
        table, dialect, metric="minutes", before="minutes_before", goal="higher", others=["converted"]
    )
    (parsed,) = sqlglot.parse(query, read=dialect.replace("pyspark", "spark"))
    assert isinstance(parsed, sqlglot.exp.Select)
    assert hostile in {each.this for each in parsed.find_all(sqlglot.exp.Literal)}
