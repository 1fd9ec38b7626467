"""Sentences that carry their values beside them, so that each output can translate and escape them."""

import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from datetime import date, datetime
from numbers import Integral, Real
from string import Formatter

NO_VALUE = "—"
LONGEST_LIST = 8

Escape = Callable[[str], str]


@dataclass(frozen=True)
class Number:
    """A number with the Python format that it is shown in, for when the data decides the rounding."""

    value: float
    spec: str = ""


@dataclass(frozen=True)
class Message:
    """A whole English sentence with named placeholders. `str()` gives it in English."""

    template: str
    values: Mapping[str, object] = field(default_factory=dict, hash=False)
    plural: str | None = None

    def __str__(self) -> str:
        return ENGLISH.say(self)


def msg(template: str, /, **values: object) -> Message:
    """Mark a sentence for translation. A `str` value is the user's text and is never translated.

    Values may also be numbers (`{rate:.1%}`), a `Number`, dates, other messages, or lists of these.
    """
    return Message(template, values)


def plural(one: str, many: str, /, *, n: int, **values: object) -> Message:
    """Mark a sentence whose form depends on the count `n`."""
    return Message(one, {"n": n, **values}, many)


def sentences(*parts: Message | None) -> Message:
    """Whole sentences, one after another."""
    said = {f"s{at}": part for at, part in enumerate(parts) if part}
    return Message(" ".join(f"{{{name}}}" for name in said), said)


def quoted(name: object) -> Message:
    """A name in quotation marks. A list of these reads “a”, “b” and “c”."""
    return msg("“{name}”", name=name)


def labelled(label: object, value: object) -> Message:
    return msg("{label}: {value}", label=label, value=value)


class InputError(ValueError):
    """Something that the user can mend. `message` names the cause."""

    def __init__(self, message: Message) -> None:
        super().__init__(message)
        self.message = message


def require_one_of(value: object, known: Collection[object]) -> None:
    if value not in known:
        raise InputError(msg("“{value}” is not one of {known}.", value=str(value), known=list(known)))


def format_number(value: float, spec: str = "") -> str:
    """Write a number the English way. With no `spec`, a fraction keeps about four significant digits."""
    if not math.isfinite(value):
        return NO_VALUE
    size = abs(value)
    if size >= 1e15:
        spec = ".3g"
    elif not spec:
        spec = ",.0f" if size >= 1000 else ".4g"
    text = format(value, spec)
    if not any(digit in text for digit in "123456789"):
        text = text.lstrip("+-")
    return text.replace("-", "−")


class Translator:
    """Turns messages and values into English text. Other languages override the small methods."""

    def template(self, message: Message) -> str:
        return message.plural if message.plural and message.values["n"] != 1 else message.template

    def number(self, english: str) -> str:
        return english

    def day(self, value: date) -> str:
        return f"{value.day} {value:%b %Y}"

    def say(self, value: object, spec: str = "", *, escape: Escape = str, quote: Escape | None = None) -> str:
        """Word a value. `escape` is applied to all text; `quote`, if given, to the user's text instead."""
        if isinstance(value, Message):
            return "".join(
                escape(literal)
                + (self.say(value.values[name], inner or "", escape=escape, quote=quote) if name else "")
                for literal, name, inner, _ in Formatter().parse(self.template(value))
            )
        if isinstance(value, list | tuple):
            return self.say(_listing(list(value)), escape=escape, quote=quote) if value else ""
        plain = self._plain(value, spec)
        if isinstance(plain, Message):
            return self.say(plain, escape=escape)
        return (quote or escape)(str(value)) if plain is None else escape(plain)

    def _plain(self, value: object, spec: str) -> str | Message | None:
        if value is None or type(value).__name__ in ("NAType", "NaTType"):
            return NO_VALUE
        if type(value).__name__ == "bool":  # NumPy's too
            return msg("yes") if value else msg("no")
        if isinstance(value, Number):
            return self.number(format_number(value.value, value.spec))
        if isinstance(value, Integral):
            return self.number(format_number(int(value), spec or ","))
        if isinstance(value, Real):
            return self.number(format_number(float(value), spec))
        if isinstance(value, datetime) and value.time() != datetime.min.time():
            return f"{self.day(value)} {value:%H:%M:%S}"
        return self.day(value) if isinstance(value, date) else None


def _listing(items: list[object]) -> object:
    if len(items) == 1:
        return items[0]
    if len(items) > LONGEST_LIST:
        items = [*items[: LONGEST_LIST - 1], msg("{n} more", n=len(items) - LONGEST_LIST + 1)]
    head = items[0]
    for item in items[1:-1]:
        head = msg("{first}, {second}", first=head, second=item)
    return msg("{first} and {last}", first=head, last=items[-1])


ENGLISH = Translator()
