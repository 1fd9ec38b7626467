"""The class as data. With no answers of a class to read, each report simulates one and says so."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from signal_or_noise.figures import lesson as figures
from signal_or_noise.reports.blocks import Chart, KeyFigure, Report, Verdict
from signal_or_noise.reports.numbers import between, p_value, rounded
from stats_core import Estimate, ab, lesson
from stats_core.messages import Message, Number, msg, plural, sentences

SIMULATED_CLASS = 40
WORDINGS = {"works": msg("“It works for 95%”"), "fails": msg("“It fails for 5%”")}
_SIMULATED = msg("This class is simulated.")
_SAMPLES, _MEAN = msg("Each student’s mean and 95% confidence interval"), msg("Mean latency (ms)")
_TESTS, _GAP = msg("Each student’s result and 95% confidence interval"), msg("B − A (percentage points)")
_SAMPLE_NAMES = (msg("True mean"), msg("Contains it"), msg("Misses it"))
_TEST_NAMES = (msg("No difference"), msg("Not significant"), msg("False “winner”"))


def samples(drawn: Sequence[Estimate]) -> Report:
    intervals = drawn or _simulated(lesson.draw_sample)
    misses = sum(lesson.TRUE_MEAN not in each for each in intervals)
    answer = msg(
        "Intervals that miss the true mean of {mean} ms: {misses} of {n}.",
        mean=lesson.TRUE_MEAN,
        misses=misses,
        n=len(intervals),
    )
    point = msg("That is what 95% means: over many samples, about one interval in twenty misses.")
    return Report(
        title=msg("Confidence intervals"),
        verdict=Verdict(answer, detail=sentences(point, None if drawn else _SIMULATED)),
        figures=_against_chance(msg("Missed in this class"), misses, len(intervals)),
        blocks=[
            Chart(
                _SAMPLES,
                partial(figures.stacked_intervals, intervals, lesson.TRUE_MEAN, _SAMPLE_NAMES, _MEAN),
            )
        ],
        method=[
            msg(
                "Each sample is {n} simulated normal values with a standard deviation of {spread}, and each "
                "interval is Student’s t interval.",
                n=lesson.SAMPLE_SIZE,
                spread=lesson.SPREAD,
            )
        ],
    )


def aa_tests(drawn: Sequence[Estimate]) -> Report:
    tests = drawn or _simulated(lesson.run_aa_test)
    wins = sum(0 not in each for each in tests)
    answer = msg(
        "A and B were the same page. Tests that found a “winner”: {wins} of {n}.",
        wins=wins,
        n=len(tests),
    )
    point = msg("With no real difference, about one test in twenty still has p below 0.05: a false positive.")
    return Report(
        title=msg("A/A tests"),
        verdict=Verdict(answer, detail=sentences(point, None if drawn else _SIMULATED)),
        figures=_against_chance(msg("False “winners” in this class"), wins, len(tests)),
        blocks=[Chart(_TESTS, partial(figures.stacked_intervals, tests, 0, _TEST_NAMES, _GAP))],
        method=[
            msg(
                "Each test simulates {n} users in each group, who all convert at {rate:.0%}, and is read as "
                "the A/B calculator reads it.",
                n=lesson.AA_USERS,
                rate=lesson.AA_RATE,
            )
        ],
    )


def samples_so_far(drawn: Sequence[Estimate]) -> Chart:
    return Chart(_SAMPLES, partial(figures.stacked_intervals, drawn, None, _SAMPLE_NAMES, _MEAN))


def tests_so_far(drawn: Sequence[Estimate]) -> Chart:
    return Chart(_TESTS, partial(figures.stacked_intervals, drawn, None, _TEST_NAMES, _GAP))


def own_sample(mean: Estimate, revealed: bool) -> Message:
    found = msg("Your mean is {mean} ms ({interval}).", mean=rounded(mean).value, interval=between(mean))
    held = (
        msg("Your interval contains the true mean.")
        if lesson.TRUE_MEAN in mean
        else msg("Your interval misses the true mean.")
    )
    return sentences(found, held if revealed else None)


def own_test(gap: Estimate, revealed: bool) -> Message:
    found = msg(
        "B − A is {gap} percentage points ({interval}).",
        gap=rounded(gap, signed=True).value,
        interval=between(gap, signed=True),
    )
    if 0 in gap:
        return sentences(found, msg("Not significant."))
    return sentences(found, msg("Your “winner” was noise.") if revealed else msg("Significant: a winner!"))


def wording_test(answers: Sequence[tuple[str, bool]]) -> Report:
    """Each answer is a wording, and whether its reader would ship."""
    read = answers or _simulated_answers()
    counts = {
        code: (sum(yes for seen, yes in read if seen == code), sum(seen == code for seen, _ in read))
        for code in WORDINGS
    }
    key_figures = [
        KeyFigure(WORDINGS[code], msg("{yes} of {n} would ship", yes=yes, n=n))
        for code, (yes, n) in counts.items()
    ]
    point = msg("Both wordings state the same fact, and chance decided who read which.")
    if all(n for _, n in counts.values()):
        result = ab.compare_rates(counts["works"], counts["fails"])
        answer = _wording_answer(result.difference.scaled(100), len(read))
        key_figures.append(KeyFigure(msg("p-value"), p_value(result.p_value)))
    else:
        result, answer = None, msg("Cannot tell yet: only one of the two wordings has been answered.")
    shares = {WORDINGS[code]: yes / n for code, (yes, n) in counts.items() if n}
    return Report(
        title=msg("The class as an A/B test"),
        verdict=Verdict(answer, detail=sentences(point, None if answers else _SIMULATED)),
        figures=key_figures,
        blocks=[
            Chart(msg("Who would ship, by wording"), partial(figures.bars, shares, None, msg("Would ship")))
        ],
        method=[
            msg(
                "Students are paired in the order in which they join, and a coin decides which of each pair "
                "reads which wording. The two rates are compared as the A/B calculator compares them."
            )
        ],
        result=result,
    )


def _against_chance(title: Message, count: int, students: int) -> list[KeyFigure]:
    return [
        KeyFigure(title, Number(count / students, ".1%")),
        KeyFigure(msg("Expected in the long run"), Number(0.05, ".0%")),
    ]


def _wording_answer(gap: Estimate, students: int) -> Message:
    facts = {"gap": Number(gap.value, "+.0f"), "interval": between(gap, signed=True)}
    if 0 not in gap:
        return msg(
            "The wording matters: “fails” moves the yes rate by {gap} percentage points ({interval}).",
            **facts,
        )
    return plural(
        "Cannot tell from {n} answer: “fails” moves the yes rate by {gap} percentage points ({interval}).",
        "Cannot tell from {n} answers: “fails” moves the yes rate by {gap} percentage points ({interval}).",
        n=students,
        **facts,
    )


def _simulated(draw: Callable[..., Estimate]) -> list[Estimate]:
    random = np.random.default_rng(3)
    return [draw(rng=random) for _ in range(SIMULATED_CLASS)]


def _simulated_answers() -> list[tuple[str, bool]]:
    random, rates = np.random.default_rng(1), {"works": 0.7, "fails": 0.45}
    return [(code, random.random() < rates[code]) for code in list(WORDINGS) * (SIMULATED_CLASS // 2)]
