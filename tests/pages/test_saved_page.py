import shutil
from pathlib import Path

import pytest

from signal_or_noise.export.document import report_html
from signal_or_noise.export.frozen import freeze, thaw
from signal_or_noise.lesson.room import the_class
from signal_or_noise.lesson.steps import STEPS
from signal_or_noise.lesson.table import answers_table
from signal_or_noise.web import keeping
from signal_or_noise.workspace import findings
from signal_or_noise.workspace.access import OWNER
from signal_or_noise.workspace.logbook import log_of_tests
from signal_or_noise.workspace.store import Store, StoreError
from stats_core.messages import msg
from tests.support import HOSTILE_NAMES, PAGES, Visit, harmful_test, visible_text

FIRST_FORMAT = Path(__file__).parent.parent / "workspace" / "format-1"


def save(visit, title="", note=""):
    for _ in range(2):  # AppTest does not send back whether a fold is open
        visit.app.session_state["menu-save"] = True
        visit.run()
    visit.app.text_input("save_title").set_value(title)
    visit.app.text_area("save_note").set_value(note)
    visit.app.session_state["menu-save"] = True
    return visit.click("Save this finding")


def saved(visit):
    return findings.listed(visit.workspace.store)


def harmful(**who):
    visit = Visit("ab", view="file", **who).upload(harmful_test())
    assert visit.verdict.startswith("Harmful")
    return visit


@pytest.mark.parametrize("page", ["data", *PAGES])
def test_a_frozen_report_says_all_that_the_live_one_did(page, monkeypatch):
    reports = []
    monkeypatch.setattr(keeping, "export_menu", reports.append)
    Visit(page)
    for language in ("en", "vi"):
        live, kept = (
            visible_text(report_html(each, language).partition("<body>")[2])
            for each in (reports[-1], thaw(freeze(reports[-1], language)))
        )
        assert kept == live


def test_a_finding_reads_whole_after_its_file_is_removed(home):
    visit = harmful(person=OWNER)
    verdict = visit.verdict
    save(visit, HOSTILE_NAMES[1], HOSTILE_NAMES[4]).upload()
    (finding,) = saved(visit)
    assert all(part in visit.go("saved").text for part in (verdict[:40], HOSTILE_NAMES[1], "checkout.csv"))
    assert visit.go("saved", finding=finding.key).verdict == verdict
    assert HOSTILE_NAMES[4] in visit.text
    assert visit.app.get("plotly_chart")
    assert "not in your workspace" in visit.click("Reopen").verdict
    assert "not in your workspace" in Visit("saved", finding=finding.key).text


@pytest.mark.parametrize("added_again", [False, True])
def test_reopening_brings_back_the_filter_of_that_time(added_again):
    visit = harmful().go("data").set(filter=["country"], values=["VN"]).go("ab", view="file")
    verdict = visit.verdict
    assert save(visit).click("Use all rows").verdict != verdict
    if added_again:
        visit.upload().upload(harmful_test())
    assert visit.go("saved").click("Reopen").verdict == verdict
    assert "“country” is “VN”" in visit.go("data").text


def test_reopening_waits_for_a_removed_file_and_then_gives_the_same_answer():
    visit = harmful().go("data").set(filter=["country"], values=["VN"]).go("ab", view="file")
    verdict = visit.verdict
    assert "checkout.csv" in save(visit).upload().go("saved").click("Reopen").verdict
    assert "not in your workspace" in visit.add(("other.csv", b"x,y\n1,2\n")).verdict
    assert visit.add(harmful_test()).verdict == verdict


def test_reopening_asks_before_it_takes_away_a_later_filter():
    visit = harmful()
    verdict = visit.verdict
    save(visit).go("data").set(filter=["country"], values=["VN"])
    assert "Reopening undoes that" in visit.go("saved").click("Reopen").text
    assert "“country” is “VN”" in visit.go("data").text
    assert visit.go("saved").click("Reopen").click("Reopen anyway").verdict == verdict


def test_a_result_goes_only_to_the_plan_that_it_was_read_against():
    visit = save(Visit("ab", view="plan", rate=5), "Checkout")
    for rate, is_its_result in ((30, False), (5, True), (5, False)):
        save(visit.go("ab", view="counts", planned="yes", rate=rate))
        assert bool(saved(visit)[0].plan) == is_its_result


def test_deleting_all_work_ends_the_class_and_forgets_its_answers(home):
    the_class().open()
    the_class().record(STEPS["mean"], "an", "same")
    Visit("saved", person=OWNER).click("Delete everything")
    assert answers_table(the_class()).empty
    assert not the_class().is_open


def test_findings_are_renamed_reordered_and_deleted():
    visit = Visit("latency")
    for title in "abc":
        save(visit, title)
    assert visit.go("saved").text.count("Example data, not yours") == 3
    visit.click("Move down")
    assert [each.title for each in saved(visit)] == ["b", "c", "a"]
    key = saved(visit)[0].key
    for button, titles in (("Save the changes", ["new", "c", "a"]), ("Delete this finding", ["c", "a"])):
        visit.app.session_state[f"in-row-edit-{key}"] = True
        visit.run().app.text_input(f"title-{key}").set_value("new")
        visit.app.session_state[f"in-row-edit-{key}"] = True
        assert [each.title for each in saved(visit.click(button))] == titles
    assert "Nothing is saved" in visit.click("Delete everything").verdict


def test_a_save_that_fails_says_so(monkeypatch):
    visit, put = Visit("latency"), Store.put

    def full(store, section, *rest):
        if section == "findings":
            raise StoreError(msg("No rows."))
        put(store, section, *rest)

    monkeypatch.setattr(Store, "put", full)
    assert "was not saved" in save(visit).text
    assert "Saved as" not in visit.text


def test_a_saved_plan_later_takes_its_result():
    visit = save(Visit("ab", rate=30, lift=20, start="2026-03-02"), "New checkout")
    assert "New checkout No result yet 2 Mar 2026" in visit.go("saved").text
    assert "No result yet" in visit.text
    visit = Visit("ab", person=visit.person).set(rate=2.0).upload(harmful_test())  # other work, meanwhile
    visit.go("saved").click("result from a file")
    assert (visit.link["rate"], visit.link["planned"]) == ("30", "yes")
    save(visit)
    result, plan = saved(visit)
    assert result.plan == plan.key
    (row,) = log_of_tests([result, plan], "en").frame.to_dict("records")
    assert (row["test"], str(row["start"]), str(row["verdict"])) == ("New checkout", "2026-03-02", "Harmful")
    assert "20%" in str(row["planned"])
    assert "−33%" in str(row["found"])


def test_a_workspace_in_the_first_format_opens_whole(home):
    """Never change the fixture: it is what a released version wrote."""
    shutil.copytree(FIRST_FORMAT, home / "workspace")
    visit = Visit("ab", person=OWNER)
    assert visit.verdict.startswith("Harmful")
    assert "“country” is “VN”" in visit.text
    assert "“country” is “VN”" in visit.go("data").text
    assert all(part in visit.go("saved").text for part in ("Log of tests", "New checkout", "2 Mar 2026"))
    for finding in saved(visit):
        assert visit.go("saved", finding=finding.key).verdict.startswith(finding.verdict["en"])
        assert visit.app.get("plotly_chart")
        assert "not in your workspace" not in visit.click("Reopen").verdict
    assert answers_table(the_class()).to_csv(index=False).split()[1:] == ["1,100,300", "2,200,"]
