import json

import numpy as np
import pandas as pd
import psutil
import pytest

from signal_or_noise import classroom
from signal_or_noise.export.numbers import plain
from signal_or_noise.web.navigation import DESTINATIONS
from tests.browser.driver import Tab, serve
from tests.support import HOSTILE_NAMES, command

TITLES = [str(each.title) for each in DESTINATIONS.values() if each.code not in ("home", "lesson")]


@pytest.fixture
def hostile_file(tmp_path):
    rng = np.random.default_rng(0)
    values = rng.gamma(9, size=(80, 1)) + rng.random((80, len(HOSTILE_NAMES)))
    pd.DataFrame(values, columns=HOSTILE_NAMES).to_csv(tmp_path / "hostile.csv", index=False)
    return tmp_path / "hostile.csv"


def test_an_upload_stays_on_every_page_and_stays_text(tab, server, hostile_file):
    tab.open().upload(hostile_file)
    for title in TITLES:
        tab.go(title)
        assert tab.page.locator(".sn-verdict").first.is_visible()
        assert "went wrong" not in tab.text
        assert not tab.page.get_by_test_id("stMain").locator("img, strong, .katex, svg a").count()
    assert any(name in tab.go("Correlation heatmap").text for name in HOSTILE_NAMES)
    connections = psutil.Process(server.pid).net_connections()
    assert {end.ip for each in connections for end in (each.laddr, each.raddr) if end} == {"127.0.0.1"}


def test_real_files_give_their_known_answers(tab, data):
    tab.open("correlation").upload(data / "tables/penguins.csv")
    for fact in ("flipper_length_mm", "body_mass_g", "0.871", "342"):
        assert fact in tab.page.locator(".st-key-answer").inner_text()
    tab.go("Latency distribution").upload(data / "latency/jmeter_report.csv")
    assert "elapsed" in tab.text
    assert "232" in tab.page.locator(".sn-verdict").inner_text()


@pytest.mark.parametrize(
    ("page", "subcommand", "file"),
    [
        ("latency", "latency", "latency/k6_loopback.csv"),
        ("correlation", "correlation", "tables/AirQualityUCI.csv"),
        ("ab?view=file", "ab read --control gate_30 --metric retention_7", "experiments/cookie_cats.csv"),
        ("models", "models", "models/rocr_hiv_predictions.csv"),
    ],
)
def test_page_report_snippet_and_command_agree(tab, data, tmp_path, monkeypatch, page, subcommand, file):
    path = data / file
    monkeypatch.chdir(path.parent)
    tab.open(page).upload(path)
    if "--" in subcommand:  # the file leaves these open, and the page preselects them
        tab.page.get_by_role("button", name="Confirm").click()
        tab.settle()
    answer = tab.page.locator(".sn-answer, .sn-value").all_inner_texts()
    tab.page.goto(tab.download("Download the report", tmp_path).as_uri())
    tab.page.locator(".main-svg").first.wait_for()
    assert tab.page.locator(".sn-answer, .sn-value").all_inner_texts() == answer
    printed = command(*subcommand.split(), path.name).output
    assert all(part in printed for part in answer)
    variables = {}
    exec(tab.page.locator("pre").last.inner_text(), variables)
    assert (
        plain(variables["result"])
        == json.loads(command(*subcommand.split(), path.name, "--json").output)["result"]
    )


def test_a_bad_file_gets_a_sentence_and_the_loaded_one_stays(tab, hostile_file, tmp_path):
    (bad := tmp_path / "picture.csv").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(range(256)))
    before = tab.open("correlation").upload(hostile_file).page.locator(".sn-answer").inner_text()
    tab.upload(bad)
    assert "picture.csv" in tab.page.get_by_test_id("stSidebar").locator(".sn-bad").inner_text()
    assert tab.page.locator(".sn-answer").inner_text() == before


def test_the_address_follows_the_controls_and_restores_them(tab):
    tab.open("overfitting").page.get_by_role("button", name="New sample").click()
    tab.settle().choose("Language", "Tiếng Việt")
    scene, address = tab.text, tab.page.url
    assert "lang=vi" in address
    assert "seed=1&" not in address + "&"
    assert tab.open(address.removeprefix(tab.url + "/")).text == scene


def test_the_presenter_view_fits_a_projector_and_takes_clicks(tab):
    tab.page.set_viewport_size({"width": 1280, "height": 720})
    tab.open("overfitting?present=1").page.get_by_role("radio", name="Bias and variance").click()
    assert "view=bias" in tab.settle().page.url
    chart = tab.page.locator(".stPlotlyChart").first.bounding_box()
    assert chart["y"] + chart["height"] <= 720
    tab.page.locator(".st-key-qr button").click()
    tab.page.get_by_role("dialog").locator("img").wait_for()


def test_a_classroom_keeps_visitors_apart_and_shows_its_code(browser, hostile_file):
    with serve("--classroom", "--address", "127.0.0.1") as room:
        teacher = Tab(browser, room.url).open("correlation").upload(hostile_file)
        student = Tab(browser, room.url, width=390, height=800).open("correlation")
        assert "hostile.csv" in teacher.page.content()
        assert "hostile" not in student.page.content()
        assert f"{classroom.UPLOAD_MB}MB" in teacher.open("overfitting?seed=7").page.content()
        for path in ("app.py", "app/static/app.py", ".streamlit/config.toml"):
            body = student.page.request.get(f"{room.url}/{path}").text()
            assert "st.App" not in body and "allowedHosts" not in body
        assert "%" in student.open("batchnorm?view=race&steps=100&seeds=2").text
        assert psutil.Process(room.pid).children()  # the race ran in the worker
        teacher.page.get_by_text("In the classroom").click()
        teacher.page.get_by_role("button", name="Show the QR code").click()
        dialog = teacher.page.get_by_role("dialog")
        dialog.locator("img").wait_for()
        assert f"{room.url}/overfitting?" in dialog.locator("code").inner_text()
        assert "seed=7" in dialog.locator("code").inner_text()
        assert teacher.faults == student.faults == []
        for tab in (teacher, student):
            tab.context.close()
        workers = [
            each for each in psutil.Process(room.pid).children() if "LokyProcess" in str(each.cmdline())
        ]
        room.terminate()
        room.wait(30)
        assert workers and not any(each.is_running() for each in workers)


def test_folded_controls_keep_their_values_and_take_the_keyboard(tab, tmp_path):
    path = tmp_path / "requests.csv"
    path.write_text("bytes,elapsed\n" + "".join(f"{n % 7},{100 + n}\n" for n in range(201)))
    answer = tab.open("latency").upload(path).page.locator(".sn-answer").inner_text()
    tab.page.get_by_text("Log scale").click()
    tab.settle().page.locator("summary", has_text="Change").press("Enter")
    for _ in ("its help", "the control"):
        tab.settle().page.keyboard.press("Tab")
    assert tab.page.locator("input:focus").input_value() == "elapsed"
    tab.page.get_by_text("Log scale").click()
    assert tab.settle().page.locator(".sn-answer").inner_text() == answer


def test_the_keyboard_copies_the_markdown(tab):
    tab.context.grant_permissions(["clipboard-read"])
    answer = tab.open("overfitting").page.locator(".sn-answer").inner_text()
    tab.page.locator("summary", has_text="Export").press("Enter")
    tab.settle().page.locator("summary", has_text="Copy as Markdown").last.press("Enter")
    tab.settle().page.keyboard.press("Tab")
    tab.page.keyboard.press("Enter")
    assert tab.page.evaluate("navigator.clipboard.readText()").startswith(f"**{answer}**\n\n")
