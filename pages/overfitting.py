from signal_or_noise.web import controls, uploads
from signal_or_noise.web.cache import compute
from signal_or_noise.web.page import Page
from signal_or_noise.web.views.overfitting import own_data, scenes
from stats_core.messages import msg

VIEWS = {
    "fit": (msg("One fit"), scenes.fit),
    "bias": (msg("Bias and variance"), scenes.bias),
    "further": (msg("Going further"), scenes.further),
    "data": (msg("Your data"), own_data.curve),
    "log": (msg("Training log"), own_data.training_log),
}

page = Page(msg("Overfitting curves"))
data = uploads.current()
suited = compute(own_data.suited_view, data) if data else None
with page.top:
    view = controls.view(
        {code: title for code, (title, _) in VIEWS.items()}, "log" if suited == "log" else None
    )
if suited and view not in ("data", "log"):
    with page.controls:
        controls.preset(msg("Use my file"), view=suited)
page.show(VIEWS[view][1](page))
