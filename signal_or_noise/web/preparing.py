"""A page's data as its analysis needs it: the other files that go with it, the steps and their questions."""

from collections.abc import Sequence

from streamlit.delta_generator import DeltaGenerator

from signal_or_noise.datasets import Dataset
from signal_or_noise.preparing import as_dataset
from signal_or_noise.web import controls, draw, roles, uploads
from signal_or_noise.web.cache import compute
from signal_or_noise.web.page import Page
from stats_core import prepare
from stats_core.messages import msg
from stats_core.prepare.files import companions, may_go_together
from stats_core.prepare.roles import Topic
from stats_core.roles import Guess

MOST_FILES_TRIED = 6


def prepared(page: Page, data: Dataset, topic: Topic, place: DeltaGenerator | None = None) -> Dataset:
    """It returns only when no question is open. For latency and models each file is a side, and stays one.

    The choice of other files and the conversion window go in `place`, or else with the page's controls.
    """
    if data.is_example:
        return data
    place = place or page.controls
    datasets = [data, *(_together(page, place, data, topic) if topic in ("ab", "explore") else ())]
    # The same files get the same answers, whichever of them is current.
    datasets = sorted(datasets, key=lambda each: str(each.name)) if topic == "ab" else datasets
    found = roles.read(page, prepare.understand, datasets, places={"within": place}, topic=topic)
    assert isinstance(found, prepare.Preparation)
    uploads.note_sources(datasets)
    return compute(as_dataset, found, datasets) if found.steps or found.left_out else data


def _together(page: Page, place: DeltaGenerator, data: Dataset, topic: Topic) -> list[Dataset]:
    """A file is added unasked only where neither is of use alone. Any other is offered."""
    own, files = uploads.file_of(data), uploads.files()
    others = {
        key: each
        for key, file in reversed(files.items())
        if own
        and key != own.key
        and (own.in_engine or not file.in_engine)
        and may_go_together(own.columns, file.columns)
        and (each := file.dataset)
    }
    if not others:
        return []
    guess = compute(_companions, data, list(others.values())[:MOST_FILES_TRIED], topic)
    fitting = [key for key, each in others.items() if each.name in guess.value]
    with place:
        chosen = controls.choices(
            "together",
            msg("Combine with"),
            {key: others[key].name for key in dict.fromkeys([*fitting, *others])},
            fitting if guess.settled else (),
            help=msg("Other files to stack under this one, or to match with it on an ID."),
            about=data,
        )
    if fitting and not chosen and not guess.settled:
        with page.remarks:
            offer = msg(
                "Only this file is used. To add {files}, choose it under “Combine with”.", files=guess.value
            )
            draw.caption(offer)
    return [others[key] for key in chosen]


def _companions(data: Dataset, others: Sequence[Dataset], topic: Topic) -> Guess[tuple[str, ...]]:
    return companions({str(each.name): each.table for each in (data, *others)}, topic)
