from signal_or_noise.language import translator
from signal_or_noise.lesson.steps import STEPS
from tests.browser.driver import IDLE, Tab, free_port, serve

CLASSROOM = ("--classroom", "--address", "127.0.0.1")
SPILL = """selector => {
    const box = document.querySelector(selector);
    return [box.scrollWidth - box.clientWidth, box.scrollHeight - box.clientHeight];
}"""
say = translator("vi").say


def phone_in(browser, url):
    phone = Tab(browser, url, width=360, height=740)
    phone.page.goto(f"{url}/join")
    return phone


def arrive(tab, step):
    tab.page.get_by_role("heading", name=say(step.title), level=1, exact=True).wait_for()


def answer(phone, choice):
    if phone.page.locator("#number").is_visible():
        phone.page.locator("#number").fill(str(60 + choice))
        phone.page.keyboard.press("Enter")
    else:
        phone.page.locator("#options button").nth(-choice).click()


def fits_the_projector(teacher):
    teacher.page.wait_for_function(IDLE)
    return teacher.page.evaluate(SPILL, "[data-testid=stMain]") == [0, 0]


def test_a_teacher_and_two_phones_go_through_the_lesson_in_vietnamese(browser, tmp_path):
    with serve(*CLASSROOM) as server:
        teacher = Tab(browser, server.url, height=720).open(f"lesson{server.as_owner}&lang=vi")
        teacher.page.locator(".st-key-start-class button").click()
        teacher.page.get_by_text(f"{server.url.removeprefix('http://')}/join").wait_for()
        phones = steady, dropping = [phone_in(browser, server.url) for _ in range(2)]
        teacher.page.locator(".sn-phones", has_text="2").wait_for()
        for number, step in enumerate(list(STEPS.values())[1:]):
            teacher.page.keyboard.press(("PageDown", "ArrowRight")[number % 2])
            if step.code == "copies":
                dropping.page.goto("about:blank")
            elif step.code == "samples":
                dropping.page.go_back()
            present = [steady] if step.part and step.part.number == 2 else phones
            for tab in (teacher, *present):
                arrive(tab, step)
            if step.task:
                for choice, phone in enumerate(present):
                    answer(phone, choice)
                teacher.page.locator(".sn-answered", has_text=str(len(present))).wait_for()
                assert fits_the_projector(teacher), step.code
                assert not steady.page.locator("#lines").is_visible()
                teacher.page.keyboard.press("r")
                teacher.page.locator(".st-key-again").wait_for()
            assert fits_the_projector(teacher), step.code
            if step.part:
                steady.page.get_by_text(teacher.page.locator(".sn-answer").inner_text()).wait_for()
            assert steady.page.evaluate(SPILL, "html")[0] == 0, step.code
        assert {tab.page.locator("html").get_attribute("lang") for tab in (teacher, *phones)} == {"vi"}
        header, *rows = teacher.download("Tải câu trả lời", tmp_path).read_text("utf-8-sig").splitlines()
        assert "would_ship" in header and sorted(row.split(",").count("") for row in rows) == [0, 3]
        for tab in (teacher, *phones):
            assert tab.faults == []
            tab.context.close()


def test_phones_follow_a_drag_and_come_back_after_a_restart(browser, tmp_path):
    port = free_port()
    with serve(home=tmp_path, port=port) as server:
        teacher = Tab(browser, server.url, height=720).open(f"lesson{server.as_owner}&view=outliers")
        teacher.page.locator(".st-key-class button").click()
        phone = phone_in(browser, server.url)
        phone.page.locator("#number").wait_for()
        answer(phone, 0)
        phone.page.get_by_text("Saved: 60").wait_for()
        teacher.context.close()
    phone.page.get_by_text("Reconnecting").wait_for()
    answer(phone, 1)
    with serve(home=tmp_path, port=port) as server:
        phone.page.get_by_text("Saved: 61").wait_for()
        teacher = Tab(browser, server.url, height=720).open(f"lesson{server.as_owner}")
        teacher.page.get_by_role("button", name="Reveal").click()
        teacher.page.get_by_text("median guess: 61").wait_for()
        teacher.settle().page.locator("g[role=slider]").press("End")
        phone.page.get_by_text("With 30 requests").wait_for()
        phone.page.get_by_role("link", name="Open this step").click()
        assert "With 30 requests" in phone.settle().text
        assert phone.page.evaluate(SPILL, "[data-testid=stMain]")[0] == 0
        for tab in (teacher, phone):
            tab.context.close()


def test_a_first_visit_is_light(tab):
    sizes = "performance.getEntries().reduce((sum, entry) => sum + (entry.transferSize ?? 0), 0)"
    tab.page.goto(f"{tab.url}/join")
    assert 0 < tab.page.evaluate(sizes) < 150_000
    assert 1_000_000 < tab.open("overfitting").page.evaluate(sizes) < 3_500_000
    assert tab.open("overfitting").page.evaluate(sizes) < 100_000
