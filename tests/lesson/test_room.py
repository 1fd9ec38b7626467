import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from signal_or_noise.lesson import phone, room
from signal_or_noise.lesson.room import Room, Screen
from signal_or_noise.lesson.steps import STEPS
from signal_or_noise.lesson.table import answers_table
from signal_or_noise.workspace.access import OWNER, Person
from signal_or_noise.workspace.store import Store
from stats_core import InputError


def class_at(code, store=None):
    store = store or Store()
    started = Room(lambda: store)
    started.open()
    started.show(Screen(code))
    return started


def answer(where, person, typed):
    where.answer(person, where.round_name(where.step), typed)


@pytest.mark.parametrize("typed", ["31234", "31,234", "31.234", " 31 234 ", 31234])
def test_a_number_may_be_typed_as_either_language_writes_it(typed):
    answer(here := class_at("users"), "an", typed)
    assert here.round(here.step).answers == {"0": 31234}


@pytest.mark.parametrize("code", ["users", "mean", "wording"])
@pytest.mark.parametrize(
    "typed", ["", "<b>hi", "9", "1000001", "31,5", "0.050", "nan", "1e4", "-20", ["above"], None]
)
def test_only_a_choice_or_a_number_in_range_is_kept(code, typed):
    here = class_at(code)
    with pytest.raises(InputError):
        answer(here, "an", typed)
    assert answers_table(here).empty


def test_each_has_one_answer_which_can_change_until_the_reveal():
    here = class_at("mean")
    first_round = here.round_name(here.step)
    for person, typed in (("an", "below"), ("binh", "same"), ("an", "above")):
        answer(here, person, typed)
    here.reveal(here.step)
    with pytest.raises(InputError, match="closed"):
        answer(here, "an", "same")
    here.ask(here.step, {})
    with pytest.raises(InputError, match="closed"):
        here.answer("an", first_round, "same")
    answer(here, "binh", "above")
    assert answers_table(here).to_csv(index=False).split() == [
        "student,mean_guess,mean_guess_2",
        "1,above,",
        "2,same,above",
    ]


def test_answers_sent_at_once_all_count_and_outlast_a_restart(tmp_path):
    here = class_at("users", Store(tmp_path / "workspace"))

    def send(number):
        answer(here, f"student {number}", 100 + number)
        here.save()

    with ThreadPoolExecutor(16) as pool:
        list(pool.map(send, [*range(200)] * 2))
    restarted = Room(lambda: Store(tmp_path / "workspace"))
    assert restarted.is_open and restarted.step.code == "users"
    answer(restarted, "student 0", 300)
    assert sorted(answers_table(restarted)["users_guess"]) == list(range(101, 301))


def test_earlier_rounds_outlast_a_restart_and_go_with_their_class():
    here = class_at("users", store := Store())
    for guess in (100, 200, 300):
        answer(here, "an", guess)
        here.ask(here.step, {})
    restarted = Room(lambda: store)
    assert answers_table(restarted).to_numpy().tolist() == [[1, 100, 200, 300]]
    restarted.open(afresh=True)
    assert answers_table(restarted).empty and not store.items("earlier rounds")


def test_a_draw_is_ones_own_and_cannot_be_repeated_until_it_is_asked_again():
    here = class_at("samples")
    answer(here, "an", "draw")
    [first] = here.round(here.step).answers.values()
    for person in ("an", "binh"):
        answer(here, person, [120, 119, 121])
    again, other = here.round(here.step).answers.values()
    here.ask(here.step, {})
    answer(here, "an", "draw")
    assert first == again != other != [120, 119, 121]
    assert here.round(here.step).answers["0"] != first


def test_the_wordings_split_a_class_evenly_and_at_random():
    splits = []
    for _ in range(2):
        here = class_at("wording")
        prompts = [phone.view(here, Person(str(seat)))["prompt"] for seat in range(80)]
        for seat, prompt in enumerate(prompts):
            answer(here, str(seat), "yes" if "works" in prompt else "no")
        table = answers_table(here)
        assert table.groupby("variant")["would_ship"].agg(["size", "sum"]).to_numpy().tolist() == [
            [40, 0],
            [40, 40],
        ]
        splits.append(prompts)
    assert splits[0] != splits[1]


def test_a_phone_hears_the_answer_only_after_the_reveal_and_never_the_notes():
    here = class_at("users")
    here.show(Screen("users", "en", "view=users", {"en": ["Answer: 31,234"]}))
    assert "234" not in json.dumps(phone.view(here, Person("an")) | {"round": ""})
    here.reveal(here.step)
    shown = phone.view(here, Person("an"))
    assert shown["lines"] == ["Answer: 31,234"] and "notes" not in shown
    assert phone.view(here, OWNER)["notes"] == str(STEPS["users"].notes)


def test_a_class_has_a_limit_and_ends_by_itself(monkeypatch):
    monkeypatch.setattr(room, "MOST_STUDENTS", 1)
    answer(here := class_at("mean"), "an", "same")
    late = phone.view(here, Person("binh"))
    assert "full" in late["problem"] and "options" not in late
    here.led_at -= room.IDLE_SECONDS
    assert phone.view(here, Person("an"))["title"] == "No class is running"
