"""A person's files, the one that is current on every page, and the choice between it and the examples."""

import hashlib
import secrets
import string
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import count

import streamlit as st

from signal_or_noise import classroom
from signal_or_noise.datasets import Dataset, Example
from signal_or_noise.example_names import translated
from signal_or_noise.export.spreadsheet import frame_csv
from signal_or_noise.web import controls, draw, links
from signal_or_noise.web.cache import compute
from signal_or_noise.web.data_file import DataFile, files_in
from signal_or_noise.web.navigation import link_to
from signal_or_noise.web.visitor import style, workspace
from signal_or_noise.workspace import budget, quota
from signal_or_noise.workspace.results import results
from stats_core.messages import InputError, Message, msg, plural


@dataclass
class _Tab:
    """`examples` are the pickers at which an example was chosen since the current file was.

    `shown` holds the keys of what this drawing of the page has used: files, or "" for an example.
    """

    current: str | None = None
    examples: set[links.Place] = field(default_factory=set)
    shown: list[str] = field(default_factory=list)


def _tab() -> _Tab:
    tab: _Tab = st.session_state.setdefault("tab", _Tab())
    return tab


def files() -> dict[str, DataFile]:
    """The person's files by key, oldest first, including those that could not be read."""
    return files_in(workspace())


def uploaded() -> list[Dataset]:
    """The person's tables, oldest first, as read and filtered. Each is loaded only when it is used."""
    return [data for each in files().values() if (data := each.dataset)]


def current() -> Dataset | None:
    """The table that every page opens on: the one last added or chosen."""
    return file.dataset if (file := _current(files())) else None


def file_of(data: Dataset) -> DataFile | None:
    return files().get(data.source_key)


def files_behind(sources: Sequence[Dataset]) -> list[DataFile]:
    return [file for key, file in files().items() if any(each.comes_from(key) for each in sources)]


def add(name: str, content: bytes) -> Message | None:
    """Add a file and make it current. If it is refused or is no table, give the reason and keep nothing."""
    try:
        file = keep(name, content)
    except InputError as error:
        return error.message
    file.read(file.options or {})
    if file.options is None:
        remove(file.key)
    else:
        prefer(file)
    return file.problem


def paste(text: str) -> Message | None:
    """Add cells that were copied from a spreadsheet."""
    taken = {each.name for each in files().values()}
    name = next(name for n in count(1) if (name := f"pasted-{n}.txt") not in taken)
    return add(name, text.encode(errors="replace"))


def keep(path: str, content: bytes, *, in_engine: bool = False) -> DataFile:
    """Put a file in the workspace, unread. One that is there already keeps its settings."""
    space, digest = workspace(), hashlib.sha256(content).hexdigest()
    held = space.items("files")
    for key, each in held.items():
        if (each["path"], each["digest"]) == (path, digest):
            space.put("files", key, each, content)
            return files()[key]
    if classroom.is_open() and not space.person.is_owner and len(held) >= budget.CLASSROOM_FILES:
        limit = budget.CLASSROOM_FILES
        raise InputError(msg("In the classroom you can load {n} files at a time. Remove one first.", n=limit))
    if not space.on_own_disk and (refusal := quota.refusal(space, len(content))):
        raise InputError(refusal)
    taken = {each["name"] for each in held.values()}
    name = next(name for n in count(1) if (name := path if n == 1 else f"{path} ({n})") not in taken)
    key = "".join(secrets.choice(string.ascii_lowercase) for _ in range(14))
    record = {"name": name, "path": path, "digest": digest, "size": len(content), "added": time.time()}
    space.put("files", key, record | ({"in_engine": True} if in_engine else {}), content)
    results.trim()
    return DataFile(space, key, name, path, in_engine=in_engine)


def remove(key: str) -> None:
    """Delete a file, with its settings and all that was computed from it."""
    space, link, held = workspace(), links.current(), files()
    for each in held.values():
        if each.key != key and key in held and any(held[key].name in step.others for step in each.steps):
            needed = msg(
                "“{file}” is prepared with “{other}”. Undo that step first.",
                file=each.name,
                other=held[key].name,
            )
            raise InputError(needed)
    space.delete_mentions(key)
    results.forget(space.person)
    link.file = None if link.file == key else link.file


def prefer(file: DataFile) -> None:
    """Make a file the current one."""
    _tab().current, _tab().examples, links.current().file = file.key, set(), None
    if file.options is not None:
        workspace().put("current", "file", file.key)


def pick(examples: Sequence[Example], *, name: str = "example", title: Message | None = None) -> Dataset:
    """Let the visitor choose among their files and a page's examples. The current file is the default."""
    own = {key: each for key, each in files().items() if each.options is not None}
    chosen = choose(own, {example.code: example.title for example in examples}, name, title)
    if (file := own.get(chosen)) and (data := file.dataset):
        if doubts := len(data.table.doubts):
            text = plural("Check {n} guess about this file", "Check {n} guesses about this file", n=doubts)
            link_to("data", text)
        return data
    example = next(example for example in examples if example.code == chosen)
    data = compute(translated, example.dataset, style().language)
    template = partial(frame_csv, data.frame)
    draw.download(msg("Download as a template"), f"example-{chosen}.csv", template, key=name)
    return data


def choose(
    own: dict[str, DataFile], examples: Mapping[str, Message], name: str, title: Message | None = None
) -> str:
    """The key of a file or the code of an example. An example wins only where it was asked for."""
    tab, link, title = _tab(), links.current(), title or msg("Data")
    place = link.place(name)
    if name in link.awaited and link.arrived.get(place) in examples:
        tab.examples.add(place)
    example = controls.setting(name, title, list(examples))
    file = own.get(tab.current or "") or _current(own) or next(reversed(own.values()), None)
    chosen = file.key if file and place not in tab.examples else example
    wording = {key: each.name for key, each in reversed(own.items())} | dict(examples)
    controls.select(name, title, wording, chosen, partial(_picked, place))
    if chosen in own:
        link.settings.pop(place, None)
    else:
        link.show(place, chosen)
    tab.shown.append(chosen if chosen in own else "")
    return chosen


def _picked(place: links.Place, code: str) -> None:
    if file := files().get(code):
        prefer(file)
    else:
        _tab().examples.add(place)
        links.current().choose(place, code)


def _current(among: Mapping[str, DataFile]) -> DataFile | None:
    """A file that cannot be read never takes over."""
    readable = {key: each for key, each in among.items() if each.options is not None}
    keys = (_tab().current, workspace().get("current", "file"), *reversed(readable))
    return next((readable[key] for key in keys if key in readable), None)


def follow_link() -> bool:
    """Make the file of the page's address current. False if the workspace does not have it."""
    tab, key = _tab(), links.current().file
    tab.shown = []
    if key and workspace().get("files", key) is None:
        return False
    tab.current = key or tab.current
    return True


def note_sources(sources: Sequence[Dataset]) -> None:
    _tab().shown += [file.key for file in files_behind(sources)] or [""]


def note_link_is_whole() -> None:
    """The link holds all that the answer took from the files, so it need not name one."""
    _tab().shown[:] = [""]


def maybe_shown() -> list[DataFile]:
    """The files that a page may have used, when it stopped short of an answer that names them."""
    return [] if "" in _tab().shown else list(files().values())


def mark_link(*, answered: bool) -> None:
    """Name in the address the file that the page rests on, so that no example can take its place."""
    tab, held = _tab(), files()
    used = [key for key in tab.shown if key in held]
    if not (answered or tab.shown) and (file := _current(held)):
        used = [file.key]
    links.current().file = tab.current if tab.current in used else next(iter(used), None)
