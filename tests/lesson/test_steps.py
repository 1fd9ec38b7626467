import numpy as np
import pytest
from scipy import stats

from signal_or_noise.figures.style import Style
from signal_or_noise.lesson.steps import PARTS, STEPS
from signal_or_noise.lesson.tasks import Question
from signal_or_noise.reports.lesson import activities, fitting
from stats_core import Estimate, lesson
from tests.support import check_figure, check_report

# What each scene must say with the lesson's own settings, and the answer to its question.
EXPECTED = {
    "mean": (["22.9 ms", "20.3 ms", "46.5 ms", "12.397"], "above"),
    "outliers": (["32.6 ms", "20.4 ms"], (22_900 + 10_000) / 1010),
    "copies": (["r = 0.998"], "2"),
    "noise": (["Nothing here is related", "23 pairs"], 100 * 23 / 435),
    "shapes": (["All six have r = 0.70"], "same"),
    "models": (["is real", "0.0138", "0.0122"], "real"),  # SciPy's ttest_ind and ttest_rel
    "users": (["31,234", "38%"], 31_234),  # R's power.prop.test
    "peeking": (["19.3%"], 19.2),  # Armitage, McPherson and Rowe's ten looks
    "degrees": (["Both 0.384 0.792 1.02"], "4"),
    "fit": (["Degree 1 is too simple"], "turns"),
    "bias": (["0.111"], None),
    "batch": (["mean 2 and spread 1.5", "A common mistake"], "both"),
    "forgot": (["Forget eval()"], "varies"),
    "kfold": (["97.4%", "64% of the time"], 95.7),
    "bootstrap": (["64% of the time"], 63.5),
}


def test_the_steps_cover_the_seven_parts_in_order():
    numbers = [step.part.number for step in STEPS.values() if step.part]
    assert numbers == sorted(numbers) and set(numbers) == {part.number for part in PARTS} == set(range(1, 8))


@pytest.mark.parametrize("code", [code for code, step in STEPS.items() if step.scene])
def test_a_scene_and_the_answer_to_its_question(code):
    step, (words, truth) = STEPS[code], EXPECTED[code]
    text = check_report(report := step.scene(**step.defaults))
    assert [each for each in words if each not in text] == []
    if isinstance(step.task, Question):
        assert step.task.truth(report.result) == pytest.approx(truth, abs=0.06)
        check_figure(step.task.evidence(report).figure(Style()))


@pytest.mark.parametrize(("mistake", "winner"), [("none", 4), ("sorted", 4), ("ridge", 15), ("both", 1)])
def test_the_two_mistakes_change_the_winning_degree(mistake, winner):
    assert f"degree {winner} " in str(fitting.three_degrees(mistake).verdict.text)


def test_a_sample_has_scipys_t_interval():
    values = np.random.default_rng(3).normal(lesson.TRUE_MEAN, lesson.SPREAD, lesson.SAMPLE_SIZE)
    drawn = lesson.draw_sample(rng=3)
    assert (drawn.low, drawn.high) == pytest.approx(stats.ttest_1samp(values, 0).confidence_interval())


@pytest.mark.parametrize(("draw", "truth"), [(lesson.draw_sample, lesson.TRUE_MEAN), (lesson.run_aa_test, 0)])
def test_about_one_student_in_twenty_misses(draw, truth):
    random = np.random.default_rng(0)
    misses = sum(truth not in draw(rng=random) for _ in range(1500))
    assert stats.binomtest(misses, 1500, 0.05).pvalue > 0.01


def test_an_activity_reads_the_class_and_says_when_it_is_simulated():
    real = activities.samples([Estimate(110, 100, 119), Estimate(121, 110, 132)]).verdict
    assert "1 of 2" in str(real.text) and "simulated" not in str(real.detail)
    for report in (activities.samples, activities.aa_tests, activities.wording_test):
        assert "simulated" in str(report([]).verdict.detail)


@pytest.mark.parametrize(
    ("answers", "words"),
    [
        ([("works", True)], "only one of the two"),
        ([("works", True), ("fails", False)], "Cannot tell from 2 answers"),
        (
            [("works", True)] * 18 + [("works", False), ("fails", True)] * 2 + [("fails", False)] * 18,
            "by −80",
        ),
    ],
)
def test_the_wording_test_says_what_the_class_can_support(answers, words):
    assert words in str(activities.wording_test(answers).verdict.text)
