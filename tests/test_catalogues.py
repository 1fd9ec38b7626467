import re
from collections import Counter
from string import Formatter

import pytest

from tools import catalogue

SENTENCES = catalogue.sentences()
# Placeholders, options, names and idioms, which only look like a term of the glossary.
NO_TERMS = re.compile(r"\{.*?\}|--\S+|Signal or Noise|power\.prop|accuracy, f1|in a row")


def placeholders(template):
    return {(name, spec) for _, name, spec, _ in Formatter().parse(template) if name}


@pytest.mark.parametrize("topic", SENTENCES)
def test_every_sentence_is_translated_with_its_placeholders(topic):
    entries = [entry for entry in catalogue.read(topic) if entry.id]
    assert {entry.id for entry in entries} == set(SENTENCES[topic]), "Run tools/catalogue.py."
    for entry in entries:
        english, translated = (
            (entry.id[1], entry.string[0]) if entry.pluralizable else (entry.id, entry.string)
        )
        assert translated, english
        assert placeholders(translated) == placeholders(english), english
        # A translation that was cut short, or put on the wrong sentence, ends differently.
        assert translated.endswith((".", "?")) == english.endswith((".", "?")), english


def translations():
    for topic in SENTENCES:
        for entry in catalogue.read(topic):
            if entry.id:
                yield (entry.id[0], entry.string[0]) if entry.pluralizable else (entry.id, entry.string)


def test_no_sentence_has_two_translations():
    counts = Counter(english for english, _ in set(translations()))
    assert [english for english, count in counts.items() if count > 1] == []


def test_the_translations_follow_the_glossary():
    table = (catalogue.ROOT / "docs" / "translating.md").read_text("utf-8").partition("|---|---|\n")[2]
    glossary = [[cell.strip().split(", ") for cell in line.split("|")[1:3]] for line in table.splitlines()]
    assert len(glossary) > 30
    departures = [
        (terms[0], english, translated)
        for english, translated in set(translations())
        for terms, wanted in glossary
        if translated
        and re.search(rf"\b({'|'.join(terms)})s?\b", NO_TERMS.sub("", english), re.IGNORECASE)
        and not any(each.lower() in translated.lower() for each in wanted)
    ]
    assert sorted(departures) == []
