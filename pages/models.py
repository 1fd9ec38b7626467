from signal_or_noise.reports.models.compare import typed
from signal_or_noise.web import controls
from signal_or_noise.web.cache import compute
from signal_or_noise.web.page import Page
from signal_or_noise.web.views.models import results, training
from stats_core.messages import msg

A, B, SIZE = 87.3, 88.1, 1000


def two_accuracies(page: Page) -> None:
    with page.controls:
        a = controls.number("acc-a", msg("Accuracy of A (%)"), A, 0.0, 100.0, step=0.1)
        b = controls.number("acc-b", msg("Accuracy of B (%)"), B, 0.0, 100.0, step=0.1)
        n = controls.number("n", msg("Examples in the test set"), SIZE, 1, 10**9, step=100)
        disagreements = None
        if controls.toggle("paired", msg("I know how often they disagree")):
            disagreements = controls.number("disagree", msg("Examples that only one got right"), 40, 0, 10**9)
    with page.more:
        margin = results.margin()
    untouched = (a, b, n) == (A, B, SIZE)  # by value, because a reload brings them as a link
    page.show(compute(typed, a, b, n, disagreements, margin, example=untouched))


VIEWS = {
    "results": (msg("Compare results"), results.show),
    "numbers": (msg("Two accuracies"), two_accuracies),
    "train": (msg("Train and compare"), training.show),
}

page = Page(msg("Model comparison"))
with page.top:
    view = controls.view({code: title for code, (title, _) in VIEWS.items()})
VIEWS[view][1](page)
