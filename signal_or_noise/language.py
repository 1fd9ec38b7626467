"""The languages that the product speaks, and their catalogues."""

from collections.abc import Mapping
from datetime import date
from functools import cache
from pathlib import Path

from stats_core.messages import ENGLISH, Message, Translator

LANGUAGES = {"en": "English", "vi": "Tiếng Việt"}
LOCALES = Path(__file__).parent / "locales"


class CatalogueTranslator(Translator):
    """A language with a folder of gettext catalogues, one for each topic, and a single plural form."""

    def __init__(self, language: str) -> None:
        from babel import numbers
        from babel.messages.pofile import read_po

        self.language = language
        self.symbols = str.maketrans(
            {".": numbers.get_decimal_symbol(language), ",": numbers.get_group_symbol(language)}
        )
        self.templates: dict[str, str] = {}
        for path in sorted((LOCALES / language).glob("*.po")):
            with path.open("rb") as file:
                self.templates |= {_first(e.id): _first(e.string or "") for e in read_po(file) if e.id}

    def template(self, message: Message) -> str:
        return self.templates.get(message.template) or super().template(message)

    def number(self, english: str) -> str:
        return english.translate(self.symbols)

    def day(self, value: date) -> str:
        from babel.dates import format_date

        return format_date(value, "medium", locale=self.language)


def _first(forms: str | tuple[str, ...] | list[str]) -> str:
    return forms if isinstance(forms, str) else forms[0]


@cache
def translator(language: str) -> Translator:
    return ENGLISH if language == "en" else CatalogueTranslator(language)


def in_every_language(value: object) -> dict[str, str]:
    """Words to store, which then outlast any change to the sentence or its translation."""
    return {language: translator(language).say(value) for language in LANGUAGES}


def reworded(stored: Mapping[str, str], language: str) -> Message:
    return verbatim(stored.get(language, stored["en"]))


def verbatim(text: str) -> Message:
    """Text that is already worded, as a sentence."""
    return Message(text.replace("{", "{{").replace("}", "}}"))
