"""No choice vanishes or drifts: change a control and change it back, and all is as it was."""

import random
from datetime import timedelta

import numpy as np
import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

from signal_or_noise.web.navigation import DESTINATIONS
from signal_or_noise.workspace.access import Person
from stats_core.batchnorm import race
from tests.support import Visit, harmful_test

TRAINING = {
    "train": ("models", {"learners": "tree", "folds": 3}),
    "race": ("batchnorm", {"steps": 100, "seeds": 2, "seed": 4321}),
}


def _table():
    rng, rows = np.random.default_rng(3), 240
    size = rng.gamma(4, 10, rows).round(1)
    columns = {
        "user_id": range(rows),
        "variant": ["control", "treatment"] * (rows // 2),
        "region": rng.choice(["north", "south", "east"], rows),
        "converted": rng.binomial(1, 0.3, rows),
        "revenue": (size * rng.gamma(5, 1, rows)).round(2),
        "latency_ms": (size + rng.gamma(3, 20, rows)).round(1),
    }
    return "shop.csv", pd.DataFrame(columns).to_csv(index=False).encode()


def another_value(control, rng):
    """One that the user could give it, or `None` if there is no other."""
    value = control.value
    if control.type == "toggle":
        return not value
    if control.type in ("slider", "number_input"):
        moved = (type(value)(value + way * control.step) for way in (-1, 1))
        return next((each for each in moved if control.min <= each <= control.max), None)
    if control.type in ("text_input", "date_input"):
        return value + ("1" if control.type == "text_input" else timedelta(days=1))
    codes = list(control.format_func.__self__)
    if control.type == "multiselect":
        return sorted(set(value) ^ {rng.choice(codes)}) if codes else None
    return rng.choice([code for code in codes if code != value] or [None])


def state(visit):
    return visit.verdict, {name: control.value for name, control in visit.controls().items()}


def check_every_control(visit, rng):
    for name in list(visit.controls()):
        if (
            name not in visit.controls()
            or name in ("lang", "present")
            or visit.controls()[name].value is None
        ):
            continue
        before, control = state(visit), visit.controls()[name]
        if (other := another_value(control, rng)) is None:
            continue
        if name in visit.set(**{name: other}).controls():
            assert state(visit.set(**{name: before[1][name]})) == before, name
            # Left changed, so that later controls meet choices and not only defaults.
            if name not in ("view", "example") and rng.random() < 0.4:
                visit.set(**{name: other})


@pytest.mark.slow
@pytest.mark.parametrize("page", [page for page in DESTINATIONS if page not in ("home", "saved")])
def test_changing_a_control_and_changing_it_back_changes_nothing(page):
    rng, visit = random.Random(0), Visit(page)
    if page in ("data", "explore", "ab", "latency", "correlation"):
        visit.upload(_table())
    for view in visit.views():
        while visit.questions:
            visit.confirm()
        if view not in TRAINING:
            check_every_control(visit, rng)


@pytest.mark.slow
@pytest.mark.parametrize("view", TRAINING)
def test_so_does_a_view_that_trains_again_with_each_change(view, monkeypatch):
    train = race.train  # one step for each check, which is enough for every setting to count
    monkeypatch.setattr(race, "train", lambda *given: train(*given[:2], range(len(given[2])), *given[3:]))
    page, cheap = TRAINING[view]
    check_every_control(Visit(page, view=view, **cheap), random.Random(0))


def test_a_choice_that_cannot_work_is_undone_and_the_earlier_ones_stay():
    visit = Visit("latency", view="compare", example="release").set(unit="s")
    verdict = visit.verdict
    assert "different values" in visit.set(by="latency_ms").verdict
    assert visit.click("Undo my choice").verdict == verdict
    assert visit.controls()["unit"].value == "s"


def test_two_changes_at_once_are_taken_though_the_first_cannot_work():
    visit = Visit("latency", view="compare", example="release")
    for name, value in (("by", "latency_ms"), ("run", "status"), ("unit", "s"), ("group", "status")):
        visit.controls()[name].set_value(value)
    assert "Undo my choice" in [button.label for button in visit.run().app.button]


def test_an_answer_about_a_label_passes_only_to_a_file_with_the_same_labels():
    def renamed(name, control, treatment):
        return name, harmful_test()[1].replace(b"control", control).replace(b"treatment", treatment)

    visit = Visit("ab", view="file").upload(renamed("1.csv", b"red", b"blue")).confirm(control="red")
    assert visit.add(renamed("2.csv", b"red", b"blue")).verdict.startswith("Harmful")
    assert "used again" in visit.text
    assert visit.add(renamed("3.csv", b"control", b"red")).verdict.startswith("Harmful")
    assert "control" in visit.add(renamed("4.csv", b"green", b"red")).questions


def guardrails():
    import pandas as pd
    import streamlit as st

    from signal_or_noise.datasets import file_dataset
    from signal_or_noise.web import controls
    from stats_core import Table
    from stats_core.messages import msg

    files = [file_dataset(name, Table(pd.DataFrame()), {}) for name in st.session_state.get("files", "a")]
    main = controls.choice("main", msg("Data"), list("xyz"), about=files)
    others = [each for each in "xyz" if each != main]
    st.text(f"{main} {controls.choices('rails', msg('Data'), others, about=files)}")


def test_a_choice_outlives_a_change_of_its_options_and_stays_with_its_files():
    app = AppTest.from_function(guardrails, default_timeout=60)
    app.session_state["person"] = Person("chooser")
    app.run().multiselect[0].set_value(["y", "z"]).run()
    assert app.selectbox[0].set_value("y").run().text[0].value == "y ('z',)"
    app.multiselect[0].set_value([]).run()
    assert app.selectbox[0].set_value("x").run().text[0].value == "x ('y',)"
    for files, shown in (("b", "x ()"), ("ab", "x ('y',)"), ("a", "x ('y',)")):
        app.session_state["files"] = files
        assert app.run().text[0].value == shown
