import json
import re
from pathlib import Path
from urllib.parse import parse_qsl

import pytest

from signal_or_noise.web.lesson.addresses import STEPS_OF_VIEWS
from tests.support import PAGES, Visit

# Links as each release wrote them, with the numbers in their verdicts. Add to them; never change them.
RELEASED = json.loads((Path(__file__).parent / "released_links.json").read_text("utf-8"))


@pytest.mark.parametrize("page", PAGES)
def test_a_link_restores_every_view_in_vietnamese(page):
    visit = Visit(page, lang="vi")
    for _ in visit.views():
        for name, control in visit.controls().items():
            if control.type == "slider" and name in visit.link:
                visit.set(**{name: type(control.value)(control.min)})
                break
        reopened = Visit(page, **visit.link)
        assert reopened.link == visit.link
        assert reopened.text == visit.text


@pytest.mark.parametrize("link", RELEASED)
def test_a_released_link_keeps_its_meaning(link):
    page, _, query = link.partition("?")
    settings = dict(parse_qsl(query, keep_blank_values=True))
    visit = Visit(page, **settings)
    if step := STEPS_OF_VIEWS.get((page, settings["view"])):
        settings["view"] = step
    assert settings.items() <= visit.link.items()
    assert set(RELEASED[link].split()) <= set(re.findall(r"\d+(?:[,.]\d+)*", visit.verdict))


@pytest.mark.slow
@pytest.mark.parametrize("text", ["<b>x", "nan", "1e999", "-1e12"])
@pytest.mark.parametrize("page", PAGES)
def test_every_mangled_value_is_reported(page, text):
    sound = Visit(page)
    names = [
        name
        for name, control in sound.controls().items()
        if name in sound.link and control.type != "text_input"
    ]
    mangled = Visit(page, **dict.fromkeys(names, text))
    assert mangled.text.count(f"The link gives “{text}”") == len(names)
    assert mangled.verdict == sound.verdict


def test_an_unknown_setting_or_version_is_reported():
    text = Visit("latency", v=9, colour="red").text
    assert "another version" in text
    assert "no effect here: colour" in text


@pytest.mark.parametrize("page", ["data", *PAGES])
def test_nothing_of_an_upload_reaches_the_link(page):
    rows = [f"secret{n % 2},{987_000 + n * 7 % 31},{987_000 + n * 5 % 37}" for n in range(200)]
    content = "\n".join(["secret_variant,secret_latency_ms,secret_revenue", *rows]).encode()
    visit = Visit(page).upload(("secret.csv", content))
    for _ in visit.views():
        assert "secret" not in str(visit.link)
        assert "987" not in str(visit.link)


def test_language_follows_the_visitor_and_settings_wait_for_their_return():
    visit = Visit("overfitting", lang="vi", points=33).go("ab")
    assert "31.234" in visit.text
    assert "31,234" in Visit("ab").text
    assert visit.go("overfitting").controls()["points"].value == 33


@pytest.mark.parametrize("page", PAGES)
def test_a_link_that_asks_first_shows_the_evidence_and_holds_the_answer_back(page):
    answer = Visit(page).verdict
    visit = Visit(page, predict=1)
    assert "?" in visit.verdict
    assert visit.app.get("plotly_chart")
    next(button for button in visit.app.button if button.label == "Reveal the answer").click()
    assert visit.run().verdict == answer
