"""The lesson: seven parts, in order. Every true answer is read from its scene's result."""

import numpy as np

from signal_or_noise.lesson.step import Part, Setting, Step
from signal_or_noise.lesson.tasks import Draw, Question, Range, Split
from signal_or_noise.reports.batchnorm.one_batch import STAGES
from signal_or_noise.reports.blocks import Chart, Report
from signal_or_noise.reports.correlation.source import FEATURES
from signal_or_noise.reports.lesson import (
    activities,
    correlation,
    describing,
    fitting,
    normalizing,
    peeking,
    performance,
    sample_size,
    significance,
)
from stats_core import lesson
from stats_core.ab.peeking import MOST_TESTS
from stats_core.ab.sequential import MOST_LOOKS
from stats_core.batchnorm.modes import BATCH_SIZES
from stats_core.latency.examples import MOST_OUTLIERS
from stats_core.messages import msg
from stats_core.overfitting import LESSON_DEGREES

DESCRIBING, CORRELATION, SIGNIFICANCE, SAMPLE_SIZE, FITTING, BATCHNORM, PERFORMANCE = PARTS = (
    Part(
        1,
        msg("Describing data"),
        msg("What is a typical value?"),
        msg("When the mean is well above the median, report the median and the IQR."),
        "latency",
    ),
    Part(
        2,
        msg("Correlation"),
        msg("Which columns really move together?"),
        msg("If two columns are nearly the same, drop one. Plot a pair before you trust its r."),
        "correlation",
    ),
    Part(
        3,
        msg("Significance"),
        msg("Is model B really better than A?"),
        msg("A higher mean may be noise. Read its confidence interval."),
        "models",
    ),
    Part(
        4,
        msg("Sample size"),
        msg("How many users do I need?"),
        msg("Small lifts need many users, and peeking at results leads to false positives."),
        "ab",
    ),
    Part(
        5,
        msg("Bias and variance"),
        msg("Is my model learning the noise?"),
        msg("A model that is too simple underfits, and one that is too flexible overfits."),
        "overfitting",
    ),
    Part(
        6,
        msg("Batch normalisation"),
        msg("What does BatchNorm really do?"),
        msg("BatchNorm uses the batch’s statistics in training, and running averages afterwards."),
        "batchnorm",
    ),
    Part(
        7,
        msg("Estimating performance"),
        msg("How far can I trust a score?"),
        msg("Report every score with its confidence interval."),
        "models",
    ),
)
_PERCENT = Range(0, 100, msg("Percent"), is_percent=True)
_DEGREE = Setting("degree", msg("Degree"), 1, (0, 15, 1), hidden=True)
_POINTS = Setting("points", msg("Data points"), 20, (10, 200, 5))
_NOISE = Setting("noise", msg("Noise"), 0.3, (0.0, 1.0, 0.05))
_CONFIDENCE = Setting("confidence", msg("Confidence (%)"), 95, (80, 99, 1))


def _its_chart(report: Report) -> Chart:
    """For a scene whose chart does not give the answer away."""
    return next(block for block in report.blocks if isinstance(block, Chart))


_STEPS = (
    Step(
        "start",
        None,
        msg("Is it real, or is it chance?"),
        msg(
            "Start the class and let everyone scan the code. Phones follow you from here on. Most steps ask "
            "first: wait for the count, reveal, then move the chart."
        ),
    ),
    Step(
        "mean",
        DESCRIBING,
        msg("The mean and the median"),
        msg(
            "Point at the long tail before you ask. Afterwards, ask which number belongs in a report on "
            "“typical” speed, and why services promise a p95 and not a mean."
        ),
        Question(
            msg("Where does the mean of these latencies lie?"),
            {
                "below": msg("Below the median"),
                "same": msg("At the median"),
                "above": msg("Above the median"),
            },
            describing.unmarked,
            lambda summary: "above" if summary.mean > summary.median else "below",
        ),
        describing.mean_and_median,
    ),
    Step(
        "outliers",
        DESCRIBING,
        msg("Outliers"),
        msg(
            "Ten requests are only 1% of the data, so most guesses are too low. Drag to 30 and back, and "
            "have the class watch the median."
        ),
        Question(
            msg("Add {outliers} requests that take 1,000 ms each. What is the mean now, in ms?"),
            Range(1, 1000, msg("Mean latency (ms)")),
            describing.before_outliers,
            lambda figures: figures["mean"],
        ),
        describing.with_outliers,
        [Setting("outliers", msg("Outliers"), 10, (0, MOST_OUTLIERS, 1), hidden=True)],
    ),
    Step(
        "copies",
        CORRELATION,
        msg("Four features"),
        msg(
            "Either of the two could go; keep the one that is cheaper to collect. Raise the noise until "
            "both are worth keeping, and note how high r still is."
        ),
        Question(
            msg("You keep feature_0. Which column could you drop and lose almost nothing?"),
            {**{n: FEATURES[f"feature_{n}"] for n in "123"}, "none": msg("None of them")},
            correlation.scatter_plots,
            lambda spare: "2" if spare.drop else "none",
        ),
        correlation.near_copies,
        [Setting("blur", msg("Noise in feature_2"), 0.1, (0.05, 2.0, 0.05))],
    ),
    Step(
        "noise",
        CORRELATION,
        msg("Pure noise"),
        msg(
            "Let the class hunt for patterns in the heatmap first. Then draw new samples: the “findings” "
            "change every time, and their share stays near 5%."
        ),
        Question(
            msg(
                "These {columns} columns are random numbers. What percentage of the pairs have p below 0.05?"
            ),
            _PERCENT,
            correlation.plain_heatmap,
            lambda noise: 100 * noise.passing / len(noise.correlations.pairs),
        ),
        correlation.noise_report,
        [
            Setting("rows", msg("Rows"), 100, (5, 100_000, 50), "box"),
            Setting("columns", msg("Number of columns"), 30, (2, 300, 5), "box"),
            Setting("skewed", msg("Skewed values"), False, control="toggle"),
            Setting("draw", msg("Random seed"), 1, (1, 10**6, 1), "seed"),
        ],
        is_heavy=lambda settings: settings["rows"] * settings["columns"] > 10**6,
    ),
    Step(
        "shapes",
        CORRELATION,
        msg("Six clouds of points"),
        msg(
            "Ask which of the six a straight line describes well. Then set r to 0: the curve is still a "
            "perfect pattern."
        ),
        Question(
            msg("Which of these has the strongest correlation?"),
            {
                **{code: correlation.SHAPES[code] for code in ("line", "curve", "outlier")},
                "same": msg("All are the same"),
            },
            _its_chart,
            lambda pair: "same" if np.ptp(pair.groups["r"]) < 1e-6 else pair.groups["r"].abs().idxmax(),
        ),
        correlation.shapes_report,
        [Setting("r", msg("Correlation (r)"), 0.7, (-0.95, 0.95, 0.05))],
    ),
    Step(
        "samples",
        SIGNIFICANCE,
        msg("Confidence intervals"),
        msg(
            "Everyone measures the same service and gets a different answer. Ask those whose interval "
            "missed what they did wrong: nothing, and they could not have known. If nobody misses, ask "
            "again."
        ),
        Draw(
            msg(
                "Each of you measures 10 requests to one service. Will every confidence interval contain "
                "the true mean?"
            ),
            msg("Draw my sample"),
            lesson.draw_sample,
            activities.own_sample,
            activities.samples_so_far,
            activities.samples,
        ),
    ),
    Step(
        "models",
        SIGNIFICANCE,
        msg("Two models"),
        msg(
            "The dots overlap, so many will say noise. With all 30 test sets the lead is real. Drag down to "
            "15: the models are the same, and the evidence is gone."
        ),
        Question(
            msg("Model B has the higher mean on the same {sets} test sets. Is it really better?"),
            {"real": msg("Yes, the lead is real"), "noise": msg("It may be noise")},
            significance.accuracies,
            lambda pair: "noise" if 0 in pair.difference else "real",
        ),
        significance.two_models,
        [Setting("sets", msg("Test sets"), 30, list(significance.TEST_SETS), "choice", hidden=True)],
    ),
    Step(
        "aa",
        SIGNIFICANCE,
        msg("Everyone runs a test"),
        msg(
            "Do not say yet that A and B are the same page. Have the winners raise their hands, and ask "
            "what would happen if only they wrote up their results."
        ),
        Draw(
            msg(
                "Each of you tests page B against page A, with 5,000 users in each group. Who finds a winner?"
            ),
            msg("Run my test"),
            lesson.run_aa_test,
            activities.own_test,
            activities.tests_so_far,
            activities.aa_tests,
        ),
    ),
    Step(
        "users",
        SAMPLE_SIZE,
        msg("How many users?"),
        msg(
            "Guesses are usually far too low. Drag to the class’s median guess and read off its power: the "
            "chance of finding a lift that is really there."
        ),
        Question(
            msg("How many users per group give an 80% chance of detecting a rise from 5% to 5.5%?"),
            Range(10, 1_000_000, msg("Users per group")),
            sample_size.two_rates,
            lambda users: users,
        ),
        sample_size.users_needed,
        [Setting("users", msg("Users per group"), "enough", sample_size.STOPS, "choice", hidden=True)],
    ),
    Step(
        "peeking",
        SAMPLE_SIZE,
        msg("Peeking"),
        msg(
            "Every check is one more chance for noise to look significant. Raise the days to 30. The cure "
            "is to fix the sample size beforehand, or to plan interim checks with a stricter threshold."
        ),
        Question(
            msg(
                "A and B are identical, and you check a {days}-day test every day. What percentage of such "
                "tests look significant at least once?"
            ),
            _PERCENT,
            peeking.a_few_tests,
            lambda result: 100 * result.peeking.value,
        ),
        peeking.peeking_report,
        [
            Setting("days", msg("Days"), 10, (1, MOST_LOOKS, 1)),
            Setting("spending", msg("Sequential boundary"), "obrien_fleming", peeking.BOUNDARIES, "choice"),
            Setting("tests", msg("Simulated tests"), 10_000, (100, MOST_TESTS, 100), hidden=True),
            Setting("seed", msg("Random seed"), 1, (0, 10**6, 1), "seed"),
        ],
    ),
    Step(
        "wording",
        SAMPLE_SIZE,
        msg("A quick decision"),
        msg(
            "Half the phones read “works for 95%” and half “fails for 5%”, so ask for silence. A class is a "
            "small sample: if the test cannot tell, ask how many students it would take."
        ),
        Split(
            msg("Read your question, and answer it without conferring."),
            {
                "works": msg("A new feature works for 95% of users. Would you ship it today?"),
                "fails": msg("A new feature fails for 5% of users. Would you ship it today?"),
            },
            activities.wording_test,
        ),
    ),
    Step(
        "degrees",
        FITTING,
        msg("Three degrees side by side"),
        msg(
            "The dashed line is the true function. After the reveal, make both common mistakes: the "
            "straight line now seems best, because the evaluation is wrong."
        ),
        Question(
            msg("Which curve will best predict points that it has not seen?"),
            {str(degree): msg("Degree {degree}", degree=degree) for degree in LESSON_DEGREES},
            _its_chart,
            lambda curve: str(curve.cv_mse[list(LESSON_DEGREES)].idxmin()),
        ),
        fitting.three_degrees,
        [Setting("mistake", msg("Make a common mistake"), "none", fitting.MISTAKES, "choice")],
    ),
    Step(
        "fit",
        FITTING,
        msg("Raising the degree"),
        msg(
            "Drag slowly from 1 to 15. Stay at 15 and draw a few new samples: that jumping is variance. "
            "Then add points, and it calms down."
        ),
        Question(
            msg("The training error falls as the degree rises. What does the error on unseen points do?"),
            {
                "falls": msg("It keeps falling"),
                "turns": msg("It falls, then rises"),
                "rises": msg("It only rises"),
            },
            fitting.training_error,
            lambda curve: {0: "rises", curve.cv_mse.index[-1]: "falls"}.get(curve.best_degree, "turns"),
        ),
        fitting.one_fit,
        [_DEGREE, _POINTS, _NOISE, Setting("sample", msg("Random seed"), 8, (0, 9999, 1), "seed")],
    ),
    Step(
        "bias",
        FITTING,
        msg("A hundred fits"),
        msg(
            "Each thin line is fitted to a new sample. At degree 1 they agree and are all wrong. At degree "
            "15 their mean is right, and no single one can be trusted."
        ),
        scene=fitting.many_fits,
        settings=[_DEGREE, _POINTS, _NOISE],
    ),
    Step(
        "batch",
        BATCHNORM,
        msg("One batch, step by step"),
        msg(
            "Drag from the first step to the last, where the dots (worked by hand) land in the circles "
            "(torch’s output). γ and β are learned, so the network can undo the normalising."
        ),
        Question(
            msg("After a new BatchNorm layer, what will these features have in common?"),
            {
                "mean": msg("Only their mean"),
                "spread": msg("Only their spread"),
                "both": msg("Mean and spread"),
            },
            normalizing.inputs,
            lambda batch: "both" if np.ptp(batch.output.std(axis=0)) < 0.01 else "mean",
        ),
        normalizing.batch,
        [
            Setting("step", msg("Step"), "beta", STAGES, "choice", hidden=True),
            Setting("gamma", msg("γ (spread)"), 1.5, (0.0, 3.0, 0.25)),
            Setting("beta", msg("β (mean)"), 2.0, (-5.0, 5.0, 0.5)),
        ],
    ),
    Step(
        "forgot",
        BATCHNORM,
        msg("Train mode and eval mode"),
        msg(
            "Training uses the batch’s statistics, and eval mode the running ones. Drag down to batches of "
            "two and one. Ask how this bug would look in production."
        ),
        Question(
            msg("In eval mode, one input always gives the same output. Is that true in train mode?"),
            {"same": msg("Yes, always the same"), "varies": msg("No, it depends on the batch")},
            normalizing.in_eval_mode,
            lambda outputs: "varies" if np.ptp(outputs.train[-1]) > 0.01 else "same",
        ),
        normalizing.forgotten,
        [Setting("size", msg("Batch size"), 8, BATCH_SIZES, "choice", hidden=True)],
    ),
    Step(
        "kfold",
        PERFORMANCE,
        msg("One model’s accuracy"),
        msg(
            "Each pale dot could have been someone’s only test set. Raise the folds: the dots scatter more, "
            "and the interval hardly moves, because the examples are the same."
        ),
        Question(
            msg("How low could the true accuracy be? Guess the low end of its {confidence}% interval."),
            Range(50, 100, msg("Accuracy (%)"), is_percent=True),
            performance.fold_scores,
            lambda result: 100 * result.accuracy.low,
        ),
        performance.kfold,
        [
            Setting("k", msg("Folds"), 5, (2, 20, 1)),
            _CONFIDENCE,
            Setting("resamples", msg("Resamples"), 1000, (200, 100_000, 500), "box"),
            Setting("small", msg("Examples"), 50, (10, 500, 10), hidden=True),
        ],
    ),
    Step(
        "bootstrap",
        PERFORMANCE,
        msg("How good is the bootstrap?"),
        msg(
            "On over a third of these test sets the model makes no mistake, and resampling cannot invent "
            "one. Add examples until the coverage reaches the dotted line."
        ),
        Question(
            msg(
                "A 98% accurate model is tested on {small} examples. How often does the percentile "
                "bootstrap’s {confidence}% interval contain that 98%?"
            ),
            _PERCENT,
            performance.mistakes_in_a_test_set,
            lambda held: 100 * held["percentile"].iloc[0],
        ),
        performance.plain_bootstrap,
        [Setting("small", msg("Examples"), 50, (10, 500, 10)), _CONFIDENCE],
    ),
    Step(
        "end",
        None,
        msg("What to take home"),
        msg(
            "Ask which answer surprised them most. The class’s answers are now a table: explore it together "
            "on any page, or download it."
        ),
    ),
)
STEPS = {step.code: step for step in _STEPS}
