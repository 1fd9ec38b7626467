import pytest

from signal_or_noise.lesson.room import the_class
from signal_or_noise.lesson.steps import STEPS
from signal_or_noise.web.batchnorm_torch import STATUS_VARIABLE
from signal_or_noise.workspace.access import OWNER
from tests.support import Visit


def press(visit, key):
    visit.app.button(key).click()
    return visit.run()


def keys(visit):
    return {button.key for button in visit.app.button}


@pytest.fixture
def teacher(home):
    return press(Visit("lesson", person=OWNER), "start-class")


def send(person, typed):
    room = the_class()
    room.answer(person, room.round_name(room.step), typed)


def test_a_student_alone_goes_through_every_step_with_its_question(home):
    visit = Visit("lesson")
    assert not {"class", "start-class"} & keys(visit)
    for code, step in list(STEPS.items())[1:]:
        assert press(visit, "next").link["view"] == code
        if step.task:
            question = visit.verdict
            choices = sorted(key for key in keys(visit) if key and key.startswith("answer-"))
            assert press(visit, choices[0] if choices else "reveal").verdict != question
            assert visit.link["predict"] == "0"
    assert visit.app.button("next").disabled
    assert "64%" in press(visit, "previous").verdict


def test_a_guess_is_checked_and_laid_beside_the_truth(home):
    visit = Visit("lesson", view="users")
    assert "234" not in visit.text + str(visit.link)
    visit.app.text_input("guess").set_value("lots")
    assert "Enter a whole number" in visit.click("Check my guess").text
    visit.app.text_input("guess").set_value("2,000")
    assert "Answer: 31,234 Your guess: 2,000" in visit.click("Check my guess").text


def test_the_answer_stays_that_of_the_question_until_it_is_asked_again(home):
    visit = Visit("lesson", view="peeking", predict=0).set(days=1)
    assert "Answer: 19.2%" in visit.text and "19.2" not in visit.verdict
    assert "a 1-day test" in press(visit, "again").verdict
    assert "Answer: 19.2%" not in press(visit, "reveal").text


def test_while_a_class_runs_only_the_teacher_reveals(teacher):
    teacher.go("lesson", view="users")
    for code in ("users", "bootstrap", "bias"):
        student = Visit("lesson", view=code, predict=0)
        assert not {"reveal", "again", "notes", "class"} & keys(student)
        assert "your teacher reveals" in student.text
        assert not any(figure in student.text for figure in ("31,234", "64%", "0.111"))
    assert the_class().step.code == "users"
    press(teacher, "reveal")
    assert "31,234" in Visit("lesson", view="users").verdict


def test_the_class_outlasts_a_reload_and_its_answers_become_a_table(teacher):
    teacher.go("lesson", view="mean")
    send("an", "above")
    send("binh", "below")
    reloaded = Visit("lesson", person=OWNER, **teacher.link)
    assert "2 answered" in reloaded.text
    assert "Below the median 1 At the median 0 ✓ Above the median 1" in press(reloaded, "reveal").text
    press(reloaded.go("lesson", view="end"), "use-end")
    [key] = reloaded.workspace.items("files")
    assert reloaded.workspace.content("files", key).split() == [b"student,mean_guess", b"1,above", b"2,below"]


def test_a_new_class_starts_empty_and_keeps_the_last_ones_answers_as_a_file(teacher):
    teacher.go("lesson", view="mean")
    send("an", "above")
    the_class().close()
    press(teacher.run(), "class").app.button("begin").click()
    teacher.app.button("class").click()  # AppTest runs the whole page again, not the dialog alone
    assert "0 answered" in teacher.run().text
    [key] = teacher.workspace.items("files")
    assert b"1,above" in teacher.workspace.content("files", key)


def test_without_torch_part_six_says_why_and_the_class_moves_on(teacher, tmp_path, monkeypatch):
    (status := tmp_path / "status").write_text("")
    monkeypatch.setenv(STATUS_VARIABLE, str(status))
    assert "being installed" in teacher.go("lesson", view="forgot").verdict
    assert the_class().step.code == "forgot"
    assert "accuracy" in press(teacher, "next").verdict


def test_the_ab_page_reads_the_two_wordings_as_an_experiment(teacher):
    teacher.go("lesson", view="wording")
    room = the_class()
    for student in map(str, range(60)):
        reads_works = room.wording(room.step.task, room.seat(student)) == "works"
        send(student, "yes" if (int(student) % 5 > 0) == reads_works else "no")
    assert "The wording matters" in press(teacher, "reveal").verdict
    press(teacher, "as-ab")
    assert not teacher.questions
    assert "“fails”" in teacher.verdict and "−60" in teacher.verdict


def test_the_qr_code_of_ones_own_file_says_that_it_does_not_travel(home):
    rows = "\n".join(["latency_ms", *(str(100 + n % 37) for n in range(300))])
    visit = Visit("latency").upload(("mine.csv", rows.encode()))
    assert "does not travel" in visit.click("QR code").text
    visit.set(example="loadtest").click("QR code")
    assert "does not travel" not in visit.text
    assert any("example=loadtest" in code.value for code in visit.app.code)


@pytest.mark.parametrize(
    ("page", "link", "words"),
    [("models", {}, "“Mô hình B” tốt hơn"), ("ab", {"view": "file"}, "“trang thanh toán mới” làm")],
)
def test_an_example_names_what_it_compares_in_vietnamese(page, link, words):
    assert words in Visit(page, lang="vi", **link).verdict
