"""Which files the latency page reads: one, or several to compare."""

from signal_or_noise.datasets import Dataset
from signal_or_noise.reports.latency import source
from signal_or_noise.web import controls, uploads
from signal_or_noise.web.cache import compute
from signal_or_noise.web.page import Page
from stats_core import latency
from stats_core.messages import msg

EXAMPLES = {
    "describe": [source.LESSON, source.LOAD_TEST],
    "time": [source.COLD_START],
    "compare": [source.RELEASE],
}


def pick_files(page: Page, view: str) -> list[Dataset]:
    files, current = uploads.uploaded(), uploads.current()
    with page.controls:
        if view != "compare" or not current or len(files) < 2:
            return [uploads.pick(EXAMPLES.get(view, [source.LOAD_TEST]))]
        names = {each.source_key: each.name for each in files}
        hint = msg("Leave one file to compare two versions within it.")
        keys = controls.choices(
            "files", msg("Files"), names, _likely_files(files, current), help=hint, about=files[0]
        )
        return [each for each in files if each.source_key in keys] or [current]


def _likely_files(files: list[Dataset], current: Dataset) -> list[str]:
    """The current file and those with its columns, or else the newest other one."""
    columns = {each.source_key: set(uploads.files()[each.source_key].columns) for each in files}
    key, others = current.source_key, [each for each in columns if each != current.source_key]
    if sum(each == columns[key] for each in columns.values()) == 1 and not compute(_suits, current):
        key = others.pop()  # a table of something else does not displace the load tests
    alike = [each for each in others if columns[each] == columns[key]]
    return [*(alike or others[-1:] or [current.source_key]), key]


def _suits(data: Dataset) -> bool:
    return latency.suits(data.frame)
