import pytest

from signal_or_noise.workspace import access
from stats_core import engines
from stats_core.engines import connections
from stats_core.engines.engine import Engine
from tests.engines import frames
from tests.engines.servers import write_parquet
from tests.support import Visit


@pytest.fixture
def lake(tmp_path, home):
    (folder := tmp_path / "lake").mkdir()
    write_parquet(
        frames.users().drop(columns=["revenue", "minutes", "minutes_before"]), folder / "checkout.parquet"
    )
    write_parquet(frames.requests(), folder / "requests.parquet")
    engines.add_connection("lake", folder)
    yield folder
    connections._added.clear()


@pytest.fixture
def sent(monkeypatch):
    calls, call = [], Engine.call
    monkeypatch.setattr(Engine, "call", lambda engine, work: calls.append(work) or call(engine, work))
    return calls


def with_table(name, page, person=access.OWNER, **link):
    visit = Visit(page, person=person, **link)
    visit.app.selectbox("table-of-lake").set_value(f"{name}.parquet")
    visit.run()
    return visit.confirm() if visit.questions else visit


def test_a_readout_says_what_it_read_and_a_control_sends_no_query(lake, sent):
    visit = with_table("checkout", "ab", view="file")
    assert "This uses all 20,000 rows in “lake”" in visit.text
    assert "random sample" not in visit.text
    assert str(lake) not in visit.text + str(visit.link) + str(visit.workspace.items("files"))
    verdict, queries = visit.verdict, len(sent)
    visit.set(alpha=1.0, worth=5.0)
    assert (visit.verdict != verdict, len(sent)) == (True, queries)


@pytest.mark.parametrize(
    ("name", "page", "whole"),
    [
        ("requests", "latency", {"describe", "groups", "target"}),
        ("checkout", "explore", {"groups", "time"}),
        ("checkout", "data", set()),
        ("checkout", "correlation", {"heatmap"}),
    ],
)
def test_every_view_says_whether_it_ran_on_a_sample(lake, name, page, whole):
    visit = with_table(name, page)
    for view in visit.views():
        if view != "compare":
            visit = visit.confirm() if visit.questions else visit
            said = ("This uses all" in visit.text, "On a random sample" in visit.text)
            assert said == (view in whole, view not in whole), view


def test_connections_are_the_owners_unless_the_host_shares_them(lake):
    assert not [each for each in Visit("data").app.selectbox if each.key == "table-of-lake"]
    engines.add_connection("lake", lake, visitors=True)
    visit = with_table("checkout", "data", person=access.Person(access.new_token()))
    assert "20,000 rows" in visit.verdict


def test_a_table_that_has_gone_loses_nothing(lake):
    visit = with_table("checkout", "data").set(filter=["device"], values=["phone"])
    (lake / "checkout.parquet").rename(lake / "_away")
    assert "no longer has a table" in visit.go("ab", view="file").verdict
    (lake / "_away").rename(lake / "checkout.parquet")
    visit.click("Try again")
    visit = visit.confirm() if visit.questions else visit
    assert "Filtered to the rows" in visit.text
    assert "This uses all" in visit.text
