"""A PostgreSQL table on the page: its verdict, its queries, Cancel and a refused login."""

from tests.browser.driver import Tab, serve
from tests.engines import frames, servers


def test_a_table_in_postgres(browser, tmp_path):
    with servers.postgres() as warehouse:
        warehouse.store(
            "checkout", frames.users(60_000).drop(columns=["revenue", "minutes", "minutes_before"])
        )
        with warehouse.connect() as connection:
            connection.execute("CREATE VIEW slow AS SELECT * FROM checkout WHERE pg_sleep(60) IS NOT NULL")
        named = [
            "--connect",
            f"shop={warehouse.address()}",
            "--connect",
            f"old={warehouse.address('s3cret-2')}",
        ]
        with serve(*named, home=tmp_path) as server:
            tab = Tab(browser, server.url).open("ab" + server.as_owner + "&view=file")
            page = tab.page
            page.get_by_text("“old” refused the login").wait_for()
            tab.choose("Tables in", "checkout")
            page.get_by_text("This uses all 60,000 rows in “shop”").wait_for()
            page.get_by_text("queries, the last at").click()
            page.get_by_text("GROUP BY").first.wait_for()
            assert "s3cret" not in page.content() + page.url

            page.get_by_role("combobox", name="Tables in").click()
            page.get_by_role("option", name="slow").click()
            page.get_by_role("button", name="Cancel").wait_for()
            page.get_by_role("button", name="Cancel").click()
            page.get_by_text("The query was cancelled").wait_for()
            page.get_by_text("This uses all 60,000 rows in “shop”").wait_for()
            tab.settle()
            with warehouse.connect() as connection:
                assert not connection.execute(
                    "SELECT FROM pg_stat_activity WHERE wait_event = 'PgSleep'"
                ).rowcount
            assert not tab.faults
    assert not [each for each in tmp_path.rglob("*") if each.is_file() and b"s3cret" in each.read_bytes()]
