from tests.core.prepare.exports import csv, simulate
from tests.support import Visit

PEOPLE, ORDERS, USERS = simulate(0)


def test_two_dropped_files_give_a_verdict_and_a_window_can_be_set():
    visit = Visit("ab", view="file").add(("people.csv", csv(PEOPLE)), ("orders.csv", csv(ORDERS)))
    assert "has order" in visit.verdict
    assert "100 before assignment" in visit.text
    assert "window is still open" in visit.set(within="14").text


def test_a_second_file_that_could_stand_alone_is_only_offered():
    later = USERS.assign(user_id="x" + USERS["user_id"])
    visit = Visit("ab", view="file").add(("march.csv", csv(USERS))).add(("april.csv", csv(later)))
    assert "Only this file is used" in visit.text
    assert "Stacked" not in visit.text
    march = next(key for key, file in visit.workspace.items("files").items() if file["name"] == "march.csv")
    assert "Stacked april and march" in visit.set(together=[march]).text


def test_a_layout_is_asked_about_and_can_be_undone():
    ratings = b"rating,Control,Test\n1,200,100\n2,300,300\n3,500,600\n"
    visit = Visit("ab", view="file").add(("ratings.csv", ratings))
    assert list(visit.questions) == ["reshape"]
    assert "Turned the columns" in visit.confirm().confirm().text
    assert "Turned the columns" not in visit.set(reshape="none").text


def test_steps_from_menus_reach_other_pages_and_are_undone():
    visit = Visit("data", view="prepare").add(("orders.csv", csv(ORDERS))).add(("people.csv", csv(PEOPLE)))
    for step in visit.controls()["step"].format_func.__self__:
        visit.set(step=step)
    assert "would multiply rows" in visit.set(step="join").click("Add this step").text
    assert "9 columns" in visit.set(step="events").click("Add this step").verdict
    visit.set(step="define", from_column="order amount", threshold=50.0, new_name="big purchase")
    assert "whether “order amount” is above 50" in visit.click("Add this step").text
    assert "big purchase" in visit.go("ab", view="file").text
    visit.go("data").click("Undo the last step").click("Undo the last step")
    assert "3 columns" in visit.verdict
