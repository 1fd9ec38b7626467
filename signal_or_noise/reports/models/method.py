"""How each comparison is made, for the fold that few open."""

from stats_core.messages import Message, msg
from stats_core.models import Decision, Design, Method

TESTS = {
    Method.MCNEMAR: msg("Exact McNemar test"),
    Method.BOOTSTRAP: msg("Paired bootstrap"),
    Method.DELONG: msg("DeLong test"),
    Method.PAIRED_T: msg("Paired t-test"),
    Method.CLUSTERED_T: msg("Paired t-test by cluster"),
    Method.CORRECTED_T: msg("Corrected t-test (Nadeau–Bengio)"),
    Method.CAUTIOUS_T: msg("Corrected t-test, repeats counted once"),
    Method.WILCOXON: msg("Wilcoxon signed-rank test"),
    Method.WELCH: msg("Welch t-test"),
    Method.TWO_RATES: msg("Two proportions, unpaired"),
}
_UNPAIRED = msg("an unpaired test, which ignores that both models saw the same cases")
NAIVE_TESTS = {
    **dict.fromkeys((Method.MCNEMAR, Method.BOOTSTRAP, Method.DELONG, Method.PAIRED_T), _UNPAIRED),
    Method.CLUSTERED_T: msg("a t-test that counts related rows as independent"),
    **dict.fromkeys(
        (Method.CORRECTED_T, Method.CAUTIOUS_T),
        msg("a plain paired t-test, which ignores that folds share their training rows"),
    ),
    Method.WILCOXON: msg("a t-test on the raw scores, which lets a few data sets decide"),
    Method.WELCH: msg("Student’s t-test, which assumes that both models vary equally"),
}
_HOW = {
    Method.MCNEMAR: msg(
        "Only examples that exactly one model got right tell the two apart. The exact McNemar test asks "
        "whether they split evenly. The difference has Tango’s score interval, and each accuracy has "
        "Wilson’s."
    ),
    Method.BOOTSTRAP: msg(
        "The cells of the two models’ joint confusion table are resampled up to 2,000 times, with two "
        "pseudo-observations so that an empty cell is not taken as impossible. The spread of the difference "
        "gives its interval and test."
    ),
    Method.DELONG: msg(
        "AUC is the chance that a positive example scores above a negative one. It is never flipped. "
        "DeLong’s method gives the intervals and the paired test, both widened when a class is small."
    ),
    Method.PAIRED_T: msg(
        "Both models were scored on the same rows, so the paired t-test works on the difference in each row. "
        "It takes the rows as independent of each other."
    ),
    Method.CLUSTERED_T: msg(
        "The test works on the difference in each row, with a jackknife over clusters for its standard "
        "error. A time column is cut into consecutive blocks, each one cluster."
    ),
    Method.CORRECTED_T: msg(
        "Folds share training rows, so their scores are not independent. Nadeau and Bengio’s correction "
        "adds the ratio of test rows to training rows to the variance."
    ),
    Method.CAUTIOUS_T: msg(
        "Folds share training rows, so Nadeau and Bengio’s correction adds the ratio of test rows to "
        "training rows to the variance. Repeats reuse the same rows, so here they steady the estimate but "
        "do not count as more data. The published test counts them, which can double its false "
        "positive rate."
    ),
    Method.WILCOXON: msg(
        "Each data set counts once, and models are ordered by mean rank. Wilcoxon’s signed-rank test "
        "compares a pair. The difference is the typical gap where they differ (Hodges–Lehmann), not the gap "
        "between their means."
    ),
    Method.WELCH: msg("The runs are not paired. Welch’s t-test lets each model vary by its own amount."),
    Method.TWO_RATES: msg(
        "Without the number of disagreements, the two accuracies are tested as if from separate test sets. "
        "Each has Wilson’s interval."
    ),
    Method.NONE: msg("With one score for each model the noise is unknown, so there is no test."),
}


def method(decision: Decision) -> list[Message]:
    board = decision.leaderboard
    lines = [
        msg(
            "The test depends on what the models were scored on. Confidence intervals are at {level:.0%}.",
            level=board.confidence,
        )
    ]
    if decision.comparison:
        lines.append(_HOW[decision.comparison.method])
    if board.design == Design.LABELS and board.others:
        lines.append(
            msg(
                "With two classes, F1, precision and recall are those of the positive class. With more, "
                "they are the mean over classes."
            )
        )
    if board.design == Design.SCORES and "accuracy" in (board.metric, *board.others):
        lines.append(msg("Accuracy uses a threshold of 0.5 for probabilities, and 0 for other scores."))
    if len(board.ranking) > 2 and board.design != Design.SINGLE:
        lines.append(
            msg("Holm’s method allows for testing every pair. The critical difference is Nemenyi’s.")
            if board.friedman
            else msg(
                "Holm’s method allows for testing each model against the best. As the best was picked from "
                "these same results, the smallest p-value is also adjusted for all pairs."
            )
        )
    if decision.needed:
        lines.append(
            msg(
                "The amount of data needed gives an 80% chance of finding the gap seen, or the margin if "
                "that is larger."
            )
        )
    return lines
