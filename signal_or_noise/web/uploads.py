"""The visitor's files, kept across pages, and the choice between them and a page's examples."""

from collections.abc import Sequence
from functools import partial
from itertools import count

import streamlit as st
from streamlit.typing import UploadedFile

from signal_or_noise import classroom
from signal_or_noise.datasets import Dataset, Example
from signal_or_noise.export.spreadsheet import frame_csv
from signal_or_noise.web import controls, draw
from signal_or_noise.web.data_file import DataFile, free_memory
from signal_or_noise.web.navigation import link_to
from signal_or_noise.web.visitor import label
from stats_core.messages import Message, msg, plural

CLASSROOM_FILES = 3
_PASTED = "pasted/"

# Streamlit copies each widget's value on every rerun, whole files included. These are only ever read.
UploadedFile.__deepcopy__ = lambda file, _: file  # type: ignore[attr-defined]


def files() -> dict[str, DataFile]:
    """The visitor's files, oldest first, including those that could not be read."""
    held: dict[str, DataFile] = st.session_state.setdefault("uploads", {})
    return held


def uploader() -> None:
    """Draw the upload box and read each new file once."""
    boxed = st.file_uploader(label(msg("Your data")), accept_multiple_files=True, key="files")
    present = {file.file_id for file in boxed}
    for place in [place for place in files() if place not in present and not place.startswith(_PASTED)]:
        _remove(place)
    for file in boxed:
        if file.file_id not in files() and (refusal := _add(file.file_id, file.name, file.getvalue())):
            draw.note(msg("“{file}”: {problem}", file=file.name, problem=refusal), "bad")
    for place, each in files().items():
        each.read(each.options or {})
        if each.dataset is None:
            draw.note(msg("“{file}”: {problem}", file=each.name, problem=each.problem), "bad")
        if place.startswith(_PASTED):
            title = label(msg("Remove “{file}”", file=each.name))
            st.button(title, on_click=_remove, args=(place,), type="tertiary", icon=":material/close:")


def paste(text: str) -> Message | None:
    """Add cells that were copied from a spreadsheet. Gives the reason if they are refused."""
    number = next(number for number in count(1) if f"{_PASTED}{number}" not in files())
    place = f"{_PASTED}{number}"
    if refusal := _add(place, f"pasted-{number}.txt", text.encode(errors="replace")):
        return refusal
    files()[place].read({})
    return None if files()[place].dataset else files().pop(place).problem


def add(name: str, content: bytes) -> Message | None:
    """Add a file as if it had been uploaded, and make it current. Gives the reason if it is refused."""
    place = f"{_PASTED}{name}/{len(files())}"
    if refusal := _add(place, name, content):
        return refusal
    files()[place].read({})
    return None if files()[place].dataset else files().pop(place).problem


def _add(place: str, path: str, content: bytes) -> Message | None:
    if classroom.is_open() and len(files()) >= CLASSROOM_FILES:
        return msg("In the classroom you can load {n} files at a time. Remove one first.", n=CLASSROOM_FILES)
    taken = {each.name for each in files().values()}
    name = next(name for n in count(1) if (name := path if n == 1 else f"{path} ({n})") not in taken)
    files()[place] = DataFile(name, content, path)
    return None


def _remove(place: str) -> None:
    files().pop(place, None)
    free_memory(collect=True)


def uploaded() -> list[Dataset]:
    """The visitor's tables, oldest first, as read and filtered."""
    return [each.dataset for each in files().values() if each.dataset]


def pick(examples: Sequence[Example], *, name: str = "example", title: Message | None = None) -> Dataset:
    """Let the visitor choose among their files and a page's examples. The newest file is the default."""
    own = {each.key: each for each in reversed(files().values()) if each.dataset}
    wording: dict[str, object] = {key: each.name for key, each in own.items()}
    wording |= {example.code: example.title for example in examples}
    # A link from the Data page is about the file that was shown there.
    default = st.session_state.get("shown_file") if list(own) == st.session_state.get("shown_among") else None
    about = [each.about() for each in own.values()] or None
    chosen = controls.choice(name, title or msg("Data"), wording, default, about=about)
    if (file := own.get(chosen)) and file.dataset:
        _show_reading(file, file.dataset, name)
        return file.dataset
    example = next(example for example in examples if example.code == chosen)
    template = partial(frame_csv, example.dataset.frame)
    draw.download(msg("Download as a template"), f"{chosen}.csv", template, key=name)
    return example.dataset


def prefer(file: DataFile) -> None:
    """Make a file the default of every page, until another is added or removed."""
    st.session_state["shown_file"] = None if file.is_example else file.key
    st.session_state["shown_among"] = [each.key for each in reversed(files().values()) if each.dataset]


def _show_reading(file: DataFile, data: Dataset, place: str) -> None:
    for line in data.table.filters:
        draw.note(line, "caution")
    if data.table.filters:
        title, icon = label(msg("Use all rows")), ":material/filter_alt_off:"
        st.button(title, f"unfilter-{place}", on_click=_clear_filter, args=(file.key,), icon=icon)
    if doubts := len(data.table.doubts):
        link_to(
            "data", plural("Check {n} guess about this file", "Check {n} guesses about this file", n=doubts)
        )


def _clear_filter(key: str) -> None:
    """It takes a key because Streamlit keeps a button's callback, and would keep a removed file with it."""
    for file in files().values():
        if file.key == key:
            file.clear_filter()
