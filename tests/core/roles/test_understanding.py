import copy

import pandas as pd
import pytest

from stats_core import InputError, OpenQuestions
from stats_core.messages import msg
from stats_core.roles import GOAL, Guess, Measurement, Role, Understanding, baseline, direction, weigh

GROUP = Role(name="group", label=msg("Group"), help=msg("Group"), says=msg("Groups are in {value}."))
FIRST = Role(name="first", label=msg("First"), help=msg("First"), column=False)
FRAME = pd.DataFrame({"size": ["S", "L"], "offer": [1.0, 2.0], "zorp": [3.5, 4.5]})


def understand(frame, **given):
    found = Understanding([GROUP, FIRST, GOAL], frame, given)
    group = found.settle(GROUP, weigh([], ["size", "offer"]))
    labels = frame[group].tolist()
    found.settle(FIRST, baseline(labels), labels)
    found.settle(GOAL, direction("zorp"))
    found.measure = lambda: Measurement(1.0, msg("It rose."))
    return found


def test_open_roles_are_asked_with_candidates_and_samples():
    with pytest.raises(OpenQuestions) as raised:
        understand(FRAME).require()
    asked = copy.copy(raised.value)
    assert [each.option for each in asked.questions] == ["group", "first", "goal"]
    assert asked.questions[0].candidates == ("size", "offer")
    assert asked.questions[0].samples == (["S", "L"], [1.0, 2.0])
    assert asked.measured is None


def test_the_difference_is_measured_while_only_the_direction_is_open():
    with pytest.raises(OpenQuestions) as raised:
        understand(FRAME, group="offer", first="1").require()
    assert raised.value.measured.result == 1.0


def test_typed_answers_become_the_tables_own_values():
    found = understand(FRAME, group="offer", first="1", goal="lower").require()
    assert found.arguments == {"group": "offer", "first": 1.0, "goal": "lower"}
    assert str(found.read_as) == "Groups are in offer. Lower is better."


@pytest.mark.parametrize(
    ("given", "cause"), [({"group": "x"}, "no column “x”"), ({"first": "M"}, "The choices are S and L")]
)
def test_an_answer_that_the_table_lacks_is_refused(given, cause):
    with pytest.raises(InputError, match=cause):
        understand(FRAME, **given)


def test_two_supported_candidates_are_rivals():
    assert weigh(["a"], ["b"]) == Guess("a", "evidence", ("b",))
    assert not weigh(["a", "b"]).settled
