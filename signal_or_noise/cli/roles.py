"""An analysis's roles as options, and its open questions as the options to add."""

import json
import shlex
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeVar

import click

from signal_or_noise.export.numbers import plain
from signal_or_noise.export.text import printable
from stats_core.messages import Translator, msg
from stats_core.roles import OpenQuestions, Question, Role, as_text

F = TypeVar("F", bound=Callable[..., Any])


def role_options(roles: Sequence[Role], *, into: str = "roles") -> Callable[[F], F]:
    """Give a command an option for each role. `given(into)` then holds those that were used."""

    def decorate(command: F) -> F:
        for role in reversed([each for each in roles if not each.of_file]):
            for switch, value in reversed(list(role.switches.items())):
                store = partial(_store_switch, into, role, value)
                text = f"{role.label}: {role.worded(value)}."
                command = click.option(switch, is_flag=True, expose_value=False, callback=store, help=text)(
                    command
                )
            if role.option not in role.switches:
                command = _option(role, into)(command)
        return command

    return decorate


def given(held_in: str = "roles") -> dict[str, Any]:
    """The running command's roles, as keywords for the topic's `understand`."""
    roles: dict[str, Any] = click.get_current_context().meta.setdefault(held_in, {})
    return roles


def questions_text(asked: OpenQuestions, translator: Translator) -> str:
    def say(value: object) -> str:
        return translator.say(value, escape=printable)

    lines = [say(asked.measured.text)] if asked.measured else []
    lines.append(say(msg("The file can be read in more than one way. Add an option for each question.")))
    for question in asked.questions:
        lines += ["", " ".join(say(each) for each in (question.text, question.why) if each)]
        options = [printable(_answer(question.role, each)) for each in question.candidates]
        for option, candidate, sample in zip(options, question.candidates, question.samples, strict=True):
            beside = sample or question.role.choices.get(candidate) or ""
            lines.append(f"  {option:{max(map(len, options))}}  {say(beside)}".rstrip())
        lines += [f"  {switch}" for switch, gives in question.role.switches.items() if gives == ()]
    return "\n".join(lines)


def questions_json(asked: OpenQuestions, translator: Translator) -> str:
    document: dict[str, object] = {
        "verdict": None,
        "questions": [_plain(q, translator) for q in asked.questions],
    }
    if asked.measured:
        document |= {"measured": translator.say(asked.measured.text), "result": plain(asked.measured.result)}
    return json.dumps(document, indent=2, allow_nan=False)


def _option(role: Role, into: str) -> Callable[[F], F]:
    hints = " '' for none." * role.optional + " Repeatable." * role.many
    kind = "COLUMN" if role.names_column else "|".join(map(as_text, role.choices)) or "VALUE"
    return click.option(
        role.option,
        multiple=role.many,
        metavar=kind,
        expose_value=False,
        callback=partial(_store, into, role),
        help=f"{role.help}{hints}",
    )


def _store(into: str, role: Role, context: click.Context, _: click.Parameter, value: object) -> None:
    if value is not None and value != ():
        context.meta.setdefault(into, {})[role.name] = None if role.optional and value == "" else value
        if role.names_column and into == "roles":
            context.meta.setdefault("named columns", []).extend(
                value if isinstance(value, tuple) else [value]
            )


def _store_switch(
    into: str, role: Role, value: object, context: click.Context, _: click.Parameter, on: bool
) -> None:
    if on:
        context.meta.setdefault(into, {})[role.name] = value


def _answer(role: Role, value: object) -> str:
    if role.option in role.switches:
        return next(switch for switch, gives in role.switches.items() if gives == value)
    return f"{role.option} {shlex.quote(as_text(value))}"


def _plain(question: Question, translator: Translator) -> dict[str, object]:
    role = question.role
    spell = partial(_answer, role) if role.option in role.switches else as_text
    return {
        "option": role.option,
        "text": translator.say(question.text),
        "candidates": [spell(each) for each in question.candidates],
    }
