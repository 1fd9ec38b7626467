"""The upload box, the list of files, and the request for a file that a link needs."""

from collections.abc import Sequence

import streamlit as st

from signal_or_noise.reports.blocks import Verdict
from signal_or_noise.web import bridge, draw, internals, links, reopening, uploads
from signal_or_noise.web.data_file import DataFile
from signal_or_noise.web.visitor import label, workspace
from signal_or_noise.workspace import settings
from stats_core.engines import EngineError
from stats_core.messages import InputError, Message, msg, plural

FILES_IN_SIGHT = 4

internals.stop_copying_uploads()


def drop_zone(place: str, title: Message) -> None:
    """An upload box. It hands its files to the workspace and starts again empty."""
    key = f"{place}-{st.session_state.get('uploads_taken', 0)}"
    st.file_uploader(label(title), accept_multiple_files=True, key=key, on_change=_take, args=(place, key))


def took_a_table(place: str) -> bool:
    """Whether this box has just been given a file that could be read."""
    return bool(st.session_state.get("table_from") == place)


def _take(place: str, key: str) -> None:
    space, boxed = workspace(), st.session_state[key] or ()
    space.arriving.clear()
    for upload in filter(lambda each: hasattr(each, "getvalue"), boxed):  # else it was refused on its way
        try:
            kept = uploads.keep(upload.name, upload.getvalue())
            st.session_state.setdefault("just_added", []).append(kept.key)
        except InputError as error:
            space.notify(_about(upload.name, error.message))
        internals.release_upload(upload.file_id)
    for name in bridge.oversized():  # the box's own complaint goes when it starts again
        if name not in {getattr(each, "name", None) for each in boxed}:
            limit = st.get_option("server.maxUploadSize")
            space.notify(
                _about(name, msg("It was not added, as a file may take up to {size} MB.", size=limit))
            )
    st.session_state["last_box"] = place
    st.session_state["uploads_taken"] = st.session_state.get("uploads_taken", 0) + 1


def read_new() -> None:
    """Read what has just been added. The last file that is a table becomes current."""
    added, st.session_state["table_from"] = st.session_state.get("just_added", []), None
    for key, file in uploads.files().items():
        if file.options is None and not file.problem:
            try:
                file.read({})
            except EngineError as error:
                workspace().delete_mentions(key)
                workspace().notify(error.message)
                continue
        if key in added and file.options is None:
            workspace().notify(_about(file.name, file.problem))
        elif key in added:
            uploads.prefer(file)
            st.session_state["table_from"] = st.session_state.pop("last_box", None)
    added.clear()


def listing() -> None:
    """The newest files, each with a button that deletes it, and where they are kept."""
    newest = list(reversed(uploads.files().values()))
    for file in newest[:FILES_IN_SIGHT]:
        _row(file)
    if older := newest[FILES_IN_SIGHT:]:
        title = plural("{n} older file", "{n} older files", n=len(older))
        with st.expander(label(title), key="older", type="compact"):
            for file in older:
                _row(file)
    if newest:
        draw.caption(where_kept())


def where_kept() -> Message:
    space = workspace()
    if not space.store.folder:
        return msg(
            "Only this browser can see your work. It is kept in the app’s memory, until you quit the "
            "browser, the app stops or you have been away for {hours} hours.",
            hours=settings.VISITOR_HOURS,
        )
    if space.person.is_owner:
        return msg("Your work is kept in {folder}.", folder=str(space.store.folder))
    return msg(
        "Only this browser can see your work. It is kept on the server’s disk until you remove it or have "
        "been away for {days} days.",
        days=settings.VISITOR_DAYS_ON_DISK,
    )


def _row(file: DataFile) -> None:
    with st.container(
        horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False, key=f"file-{file.key}"
    ):
        with st.container():
            if file.options is None:
                draw.note(_about(file.name, file.problem), "bad")
            else:
                draw.note(file.name)
        title = label(msg("Remove “{file}”", file=file.name))
        asked = st.button(title, f"remove-{file.key}", type="tertiary", icon=":material/delete:")
    if asked:
        with st.container(horizontal=True):
            st.button(label(msg("Delete the file")), "delete-file", on_click=_remove, args=(file.key,))
            st.button(label(msg("Keep it")), "keep-file", type="tertiary")
        draw.caption(msg("Its steps, filter and answers go with it. Saved findings stay."))


def _remove(key: str) -> None:
    try:
        uploads.remove(key)
    except InputError as error:
        workspace().notify(error.message)


def ask_for_file(title: Message, names: Sequence[Message]) -> None:
    """In place of a page that needs a file this person does not have. Only a finding knows the `names`."""
    st.container(key="title").title(label(title), anchor=False)
    lacking = msg("This result came from a file that is not in your workspace. Add the file to see it.")
    why = msg("A link holds the settings and never the data.")
    if names:
        why = msg("It was saved from {files}, and keeps the settings but not the data.", files=names)
    draw.html("verdict", Verdict(lacking, "caution", why))
    drop_zone("wanted", msg("The file"))
    data = uploads.current()
    other = msg("Use “{file}” instead", file=data.name) if data else msg("Show an example instead")
    st.button(label(other), "without-file", on_click=_go_without)


def _go_without() -> None:
    links.current().file = None
    reopening.give_up()


def _about(name: object, problem: Message | None) -> Message:
    return msg("“{file}”: {problem}", file=name, problem=problem)
