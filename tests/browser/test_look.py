"""Home, the menu, and accessibility as axe-core checks it against WCAG 2.1 AA."""

import pytest
from axe_playwright_python.sync_playwright import Axe

from signal_or_noise.web.navigation import DESTINATIONS
from stats_core import explore
from tests.browser.driver import Tab

RULES = {"runOnly": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"], "resultTypes": ["violations"]}


def violations(tab):
    found = Axe().run(tab.page, options=RULES).response["violations"]
    return {(each["id"], node["html"][:160]) for each in found for node in each["nodes"]}


@pytest.mark.parametrize("dark", [False, True], ids=["light", "dark"])
def test_every_page_passes_the_accessibility_check(browser, server, dark):
    tab = Tab(browser, server.url, dark=dark)
    found = {code: violations(tab.open("" if code == "home" else code)) for code in DESTINATIONS}
    tab.context.close()
    assert {code: faults for code, faults in found.items() if faults} == {}


def test_a_file_dropped_on_home_leads_to_its_findings(tab, tmp_path):
    explore.taxi_example().to_csv(path := tmp_path / "rides.csv", index=False)
    tab.open().page.locator(".st-key-drop input[type=file]").set_input_files(path)
    tab.page.get_by_role("heading", name="Explore", level=1).wait_for()
    assert "stand out from noise" in tab.settle().text
    assert tab.page.locator(".sn-mark").count() == 0
    fonts = "nodes => [...new Set(nodes.map(node => getComputedStyle(node).fontFamily))]"
    assert len(tab.page.locator("h1, .stPlotlyChart text").evaluate_all(fonts)) == 1


def test_the_menu_closes_on_a_phone(browser, server):
    phone = Tab(browser, server.url, width=390).open()
    phone.page.get_by_test_id("stExpandSidebarButton").click()
    phone.go("Latency distribution")
    assert phone.page.get_by_role("link", name="Lesson").is_hidden()
    phone.context.close()
