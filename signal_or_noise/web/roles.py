"""An analysis's roles on its page: the controls, the "read as" line, and the questions."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from signal_or_noise.datasets import Dataset, public_name
from signal_or_noise.reports.blocks import Verdict
from signal_or_noise.web import answers, draw, links, uploads
from signal_or_noise.web.answers import Answers
from signal_or_noise.web.cache import compute
from signal_or_noise.web.page import Page
from signal_or_noise.web.visitor import label, say, style
from stats_core.messages import InputError, msg, quoted
from stats_core.roles import MISSING, Question, Role, Understanding, UnfitAnswer, as_text
from stats_core.roles.understanding import Answer

MOST_QUESTIONS = 3


class AwaitingAnswers(Exception):
    """The page has asked its questions and has nothing more to draw."""


def read(
    page: Page,
    understand: Callable[..., Understanding],
    data: Dataset | Sequence[Dataset],
    *,
    places: Mapping[str, DeltaGenerator] | None = None,
    **settings: Any,
) -> Understanding:
    """Understand the data with the visitor's answers. It returns only when no role is open.

    Each role's control goes under "Change", unless `places` names another spot for it. `understand` gets
    one table or, for a sequence, the tables by name; and the `settings`, which have no control here.
    """
    interview = _Interview(understand, data, settings)
    try:
        found = interview.understood(interview.said)
        if interview.said and answers.set_labels(interview.topic, interview.datasets, _labels(found)):
            found = interview.understood(interview.said)
    except InputError:
        if interview.said:  # the answers may be the cause, and their controls cannot be drawn
            page.controls.button(label(msg("Undo my choice")), on_click=interview.undo)
        raise
    st.session_state[interview.key("worked")] = interview.said
    fold = page.reading()
    for answer in found.answers.values():
        if answer.role.name not in settings:
            with (places or {}).get(answer.role.name, fold):
                _control(interview, found, answer)
    if earlier := answers.taken_from(interview.topic, interview.datasets):
        with page.remarks.container(horizontal=True, vertical_alignment="center"):
            line = msg("Your answers for {files} are used again, as the columns are the same.", files=earlier)
            with st.container(width="content"):
                draw.caption(line)
            title, key = label(msg("Start afresh")), interview.key("afresh")
            st.button(title, key, type="tertiary", on_click=interview.start_again)
    if found.questions:
        with page.answer:
            _ask(interview, found)
        raise AwaitingAnswers
    if found.read_as.template:
        page.read_as(found.read_as)
    return found


@dataclass(frozen=True)
class _Interview:
    understand: Callable[..., Understanding]
    data: Dataset | Sequence[Dataset]
    settings: Mapping[str, Any]

    @property
    def topic(self) -> str:
        return public_name(self.understand)

    @property
    def datasets(self) -> Sequence[Dataset]:
        return [self.data] if isinstance(self.data, Dataset) else self.data

    @property
    def said(self) -> Answers:
        return answers.recall(self.topic, self.datasets)

    def understood(self, said: Answers) -> Understanding:
        return compute(_understood, self.understand, self.data, dict(sorted(said.items())), self.settings)

    def remember(self, said: Answers) -> None:
        if MISSING.name in said and self._tell_files(said):
            said = {name: answer for name, answer in said.items() if name != MISSING.name}
        answers.remember(self.topic, self.datasets, said)

    def change(self, answer: Answer, followers: Sequence[str], picked: str | list[str]) -> None:
        """The answers that follow this one are put by with its old value, and those of the new come back."""
        said = self.said
        changes: dict[str, str | list[str] | None] = {answer.role.name: picked}
        for follower in followers if answer.guess.settled else ():
            changes[f"{follower} for {_spelled(answer.role, answer.guess.value)}"] = said.get(follower)
            changes[follower] = said.get(f"{follower} for {picked}")
        self.remember(changes)

    def _tell_files(self, said: Answers) -> bool:
        """What a code means belongs to its file, unless the column was made by preparing it."""
        found = self.understood({**self.said, **said})
        files = [uploads.file_of(each) for each in self.datasets]
        own = {
            file: [each for each in found.doubtful if each in (file.unfiltered.table.codes or ())]
            for file in files
            if file and file.unfiltered
        }
        if not found.doubtful or set(found.doubtful) != {each for codes in own.values() for each in codes}:
            return False
        for file, codes in own.items():
            file.settle_codes(codes, found[MISSING.name])
        return True

    def start_again(self) -> None:
        answers.forget(self.topic, self.datasets)

    def undo(self) -> None:
        """Go back to the last answers that worked in this tab, or else to none."""
        worked = st.session_state.pop(self.key("worked"), {})
        self.start_again()
        answers.remember(self.topic, self.datasets, worked)

    def key(self, name: str, *state: object) -> str:
        about = repr((self.topic, [each.source_key for each in self.datasets], state))
        return f"{links.current().page}/{name}/{hashlib.sha1(about.encode()).hexdigest()}/{style().language}"


def _understood(
    understand: Callable[..., Understanding],
    data: Dataset | Sequence[Dataset],
    said: Answers,
    settings: Mapping[str, Any],
) -> Understanding:
    """An answer that another choice rules out is set aside, not erased, so it is back when that changes."""
    tables = data.table if isinstance(data, Dataset) else {str(each.name): each.table for each in data}
    given = {name: answer for name, answer in said.items() if name.isidentifier() and answer is not None}
    while True:
        try:
            return understand(tables, **{**given, **settings})
        except UnfitAnswer as unfit:
            if unfit.name in settings or unfit.name not in given:
                raise
            if isinstance(listed := given.pop(unfit.name), list) and unfit.value in listed:
                given[unfit.name] = [each for each in listed if each != unfit.value]


def _labels(found: Understanding) -> dict[str, str]:
    """A digest of the candidates, for each role that names a value in the data."""
    return {
        name: hashlib.sha1(repr(sorted(map(as_text, answer.among))).encode()).hexdigest()
        for name, answer in found.answers.items()
        if not (answer.role.choices or answer.role.names_column)
    }


def _control(interview: _Interview, found: Understanding, answer: Answer) -> None:
    role, value = answer.role, answer.guess.value
    followers = [name for name, each in found.answers.items() if role.name in each.role.follows]
    options = [*[None] * (role.optional and not role.many), *answer.among, *(value if role.many else [value])]
    shown = {as_text(option): say(role.worded(option)) for option in options}
    key = interview.key(role.name, list(shown))

    def changed() -> None:
        picked = st.session_state[key]
        if role.many:
            picked = [*picked, *(each for each in interview.said.get(role.name) or () if each not in shown)]
        interview.change(answer, followers, picked)

    title, hint = label(role.label), label(role.help)
    shared: dict[str, Any] = {
        "format_func": shown.__getitem__,
        "key": key,
        "help": hint,
        "on_change": changed,
    }
    if role.many:
        st.session_state[key] = picked = [as_text(each) for each in value]
        st.multiselect(title, list(shown), picked, placeholder=say(msg("None")), wrap=True, **shared)
    else:
        # An open role shows no value, so that choosing the likeliest one counts as an answer too.
        st.session_state[key] = code = as_text(value) if answer.guess.settled else None
        at = None if code is None else list(shown).index(code)
        st.selectbox(title, list(shown), at, placeholder=say(msg("Choose…")), **shared)


def _ask(interview: _Interview, found: Understanding) -> None:
    """Each question builds on the choices above it, which count only once they are confirmed."""
    names = [quoted(each.name) for each in interview.datasets]
    lead = msg("Before the answer, please confirm how to read {files}.", files=names)
    draw.html("verdict", Verdict(found.measured.text, detail=lead) if found.measured else Verdict(lead))
    chosen: dict[str, str | list[str]] = {}
    with st.container(border=True, key="questions"):
        while len(chosen) < MOST_QUESTIONS and (
            question := next((each for each in found.questions if each.option not in chosen), None)
        ):
            likeliest = _spelled(question.role, found[question.option])
            chosen[question.option] = picked = _question(interview, question, likeliest)
            if picked != likeliest:
                try:
                    found = interview.understood({**interview.said, **chosen})
                except InputError as error:
                    draw.note(error.message, "caution")
                    return
        st.button(
            label(msg("Confirm")), "confirm", type="primary", on_click=interview.remember, args=(chosen,)
        )


def _question(interview: _Interview, question: Question, likeliest: str | list[str]) -> str | list[str]:
    role, shown = question.role, {}
    for candidate, sample in zip(question.candidates, question.samples, strict=True):
        name = role.worded(candidate)
        shown[as_text(candidate)] = msg("{name} ({sample})", name=name, sample=sample) if sample else name
    title, key = label(question.text), interview.key(f"ask_{role.name}", list(shown))
    picked: str | list[str]
    if role.many:
        shown.pop("", None)  # choosing none is leaving the box empty
        plain = {code: say(words) for code, words in shown.items()}
        none = say(msg("None"))
        picked = st.multiselect(
            title, list(shown), likeliest, plain.__getitem__, key, placeholder=none, wrap=True
        )
    else:
        marked = {code: label(words) for code, words in shown.items()}
        picked = st.radio(title, list(shown), format_func=marked.__getitem__, key=key)
    draw.caption(question.why)
    return picked


def _spelled(role: Role, value: Any) -> str | list[str]:
    return [as_text(each) for each in value] if role.many else as_text(value)
