import os
import time

import pytest

from tests.browser.driver import Tab, free_port, serve
from tests.support import harmful_test

# The server lets go of a session after half of this, so a cut of a few seconds is as final as a long one.
BRIEF_SESSIONS = {**os.environ, "STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL": "2"}
CUT_SECONDS = float(os.environ.get("SIGNAL_OR_NOISE_CUT_SECONDS", "4"))


@pytest.fixture
def harmful_file(tmp_path):
    name, content = harmful_test()
    (tmp_path / name).write_bytes(content)
    return tmp_path / name


class Line:
    """A tab's connection to the server, which can be cut."""

    def __init__(self, tab):
        self.tab, self.is_up, self.ends = tab, True, []
        tab.page.route_web_socket("**/_stcore/stream", self._connect)

    def _connect(self, socket):
        if self.is_up:
            self.ends = [socket.connect_to_server(), socket]
        else:
            socket.close()

    def cut(self, seconds):
        self.is_up = False
        for end in self.ends:
            end.close()
        self.tab.page.wait_for_timeout(seconds * 1000)
        self.is_up = True


def redrawn(tab):
    """The verdict as the server gives it now, not as the screen was left."""
    tab.page.locator("[data-testid=stApp][data-test-connection-state=CONNECTED]").wait_for()
    tab.settle().page.locator("summary", has_text="Save").click()
    tab.page.get_by_role("button", name="Save this finding").wait_for()
    tab.settle().page.keyboard.press("Escape")
    return tab.settle().page.locator(".sn-verdict").inner_text()


def test_a_harmful_result_stays_harmful_and_stays_private(browser, harmful_file, tmp_path):
    place = {"home": tmp_path / "home", "port": free_port()}
    with serve(**place, env=BRIEF_SESSIONS if CUT_SECONDS < 240 else os.environ) as server:
        owner = Tab(browser, server.url)
        line = Line(owner)
        owner.open(f"ab{server.as_owner}&view=file")
        assert "secret" not in owner.page.url
        assert "owner" not in owner.page.evaluate("document.cookie")
        verdict = owner.upload(harmful_file).page.locator(".sn-verdict").inner_text()
        assert verdict.startswith("Harmful")
        owner.page.reload()
        assert redrawn(owner) == verdict
        line.cut(CUT_SECONDS)
        assert redrawn(owner) == verdict
        stranger = Tab(browser, server.url).open(owner.page.url.removeprefix(f"{server.url}/"))
        assert "Add the file" in stranger.text
        assert not any(trace in stranger.page.content() for trace in ("checkout", "Harmful", "treatment"))
        assert stranger.upload(harmful_file).page.locator(".sn-verdict").inner_text() == verdict
        stranger.page.reload()
        assert redrawn(stranger) == verdict
    with serve(**place):
        stranger.page.get_by_text("Add the file").wait_for()
        assert redrawn(owner) == verdict
    for tab in (owner, stranger):
        tab.context.close()


def test_typed_numbers_mean_what_their_writer_meant(tab):
    tab.open("ab")
    for box, typed, meant in (
        ("Baseline conversion rate", "4,5", "rate=4.5&"),
        ("New users per day", "31,234", "daily=31234&"),
        ("New users per day", "1.200", "daily=1200&"),
    ):
        tab.page.get_by_role("spinbutton", name=box).select_text()
        tab.page.keyboard.type(f"{typed}\n")
        assert meant in tab.settle().page.url


def test_a_download_has_the_number_that_was_typed_without_enter(tab, tmp_path):
    before = tab.open("ab").page.locator(".sn-answer").inner_text()
    tab.page.locator("summary", has_text="Export").click()
    tab.page.get_by_test_id("stMain").get_by_role("spinbutton").first.focus()
    tab.page.keyboard.press("ControlOrMeta+a")
    tab.page.keyboard.type("20")
    report = tab.download("Download the report", tmp_path)
    after = tab.settle().page.locator(".sn-answer").inner_text()
    tab.page.goto(report.as_uri())
    assert tab.page.locator(".sn-answer").inner_text() == after != before


def test_saved_findings_leave_as_one_report_whose_charts_save_as_pictures(tab, harmful_file, tmp_path):
    def save(title):
        tab.page.locator("summary", has_text="Save").click()
        tab.page.get_by_role("textbox", name="Title").fill(title)
        tab.page.get_by_role("button", name="Save this finding").click()
        tab.page.get_by_text(f"Saved as “{title}”").wait_for()

    tab.open("latency")
    save("Left out")
    tab.open("overfitting")
    save("A fit")
    picture = tab.open("ab?view=file").upload(harmful_file).download("Download as PNG", tmp_path)
    assert picture.name.startswith("checkout-")
    assert picture.read_bytes().startswith(b"\x89PNG")
    save("<b>Checkout</b>")
    for button in ("Remove", "Delete the file"):
        tab.page.get_by_role("button", name=button).click()
    tab.settle().go("Saved").page.get_by_text("In the report").last.click()
    tab.settle().page.get_by_role("textbox", name="Title of the report").fill("March review")
    report = tab.download("2 findings", tmp_path)
    assert report.name == f"march-review-{time.strftime('%Y-%m-%d')}.html"
    tab.page.goto(report.as_uri())
    assert tab.page.locator("h1").all_inner_texts() == ["March review", "1. <b>Checkout</b>", "2. A fit"]
    assert all(tab.page.locator(f"#finding-{n} .main-svg").count() for n in (1, 2))
    assert tab.download("Download as PNG", tmp_path).read_bytes().startswith(b"\x89PNG")


def test_an_upload_past_the_budget_is_turned_away_on_arrival(browser, harmful_file, tmp_path):
    (large := tmp_path / "large.csv").write_text("n\n" + "12345\n" * 600_000)
    with serve(env={**os.environ, "SIGNAL_OR_NOISE_VISITOR_MB": "4"}) as server:
        tab = Tab(browser, server.url).open("ab?view=file").upload(large, harmful_file)
        tab.page.get_by_text("A file of 3.4 MB was not added").wait_for()
        assert tab.page.locator(".sn-verdict").inner_text().startswith("Harmful")
        assert tab.faults == []
        tab.context.close()


def test_an_oversized_file_beside_a_good_one_is_named(browser, harmful_file, tmp_path):
    (tmp_path / "huge.csv").write_text("a,b\n" * 600_000)
    with serve(env={**os.environ, "STREAMLIT_SERVER_MAX_UPLOAD_SIZE": "2"}) as server:
        tab = Tab(browser, server.url).open("data").upload(tmp_path / "huge.csv", harmful_file)
        assert "“huge.csv”: It was not added, as a file may take up to 2 MB." in tab.text
        (tmp_path / "next.csv").write_text("a,b\n1,2\n3,4\n")
        assert "huge.csv" not in tab.upload(tmp_path / "next.csv").text
        tab.context.close()
