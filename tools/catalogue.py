"""Bring the translation catalogues in step with the source: `python tools/catalogue.py [TOPIC ...]`.

New sentences are added untranslated and listed; sentences that the source no longer has are removed.
"""

import ast
import re
import sys
from pathlib import Path

from babel.messages import Catalog
from babel.messages.pofile import read_po, write_po

ROOT = Path(__file__).resolve().parent.parent
FOLDER = ROOT / "signal_or_noise" / "locales" / "vi"
TOPICS = (
    *("latency", "correlation", "ab", "models", "overfitting", "batchnorm", "explore", "lesson"),
    *("tables", "data", "roles", "prepare", "preparing", "engines", "workspace", "uploads", "saved"),
)
SAME_CATALOGUE = {"data": "tables", "uploads": "workspace", "preparing": "prepare"}
FORMS = {"msg": 1, "plural": 2}

Sentence = str | tuple[str, ...]


def topic_of(path: Path) -> str:
    """A file belongs to the topic that its path names."""
    words = re.split(r"[/_.]", path.relative_to(ROOT).as_posix())
    topic = next((word for word in words if word in TOPICS), "common")
    return SAME_CATALOGUE.get(topic, topic)


def sentences() -> dict[str, list[Sentence]]:
    """Every marked sentence of the source, by topic."""
    found: dict[str, dict[Sentence, None]] = {}
    for folder in ("pages", "signal_or_noise", "stats_core"):
        for path in sorted((ROOT / folder).rglob("*.py")):
            calls = [node for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, ast.Call)]
            for node in sorted(calls, key=lambda call: (call.lineno, call.col_offset)):
                if count := FORMS.get(getattr(node.func, "id", "")):
                    if not all(isinstance(argument, ast.Constant) for argument in node.args):
                        raise SystemExit(f"{path}:{node.lineno}: a sentence must be a literal string.")
                    forms = tuple(map(ast.literal_eval, node.args))
                    found.setdefault(topic_of(path), {})[forms[0] if count == 1 else forms] = None
    return {topic: list(entries) for topic, entries in found.items()}


def read(topic: str) -> Catalog:
    if not (path := FOLDER / f"{topic}.po").exists():
        return Catalog(locale="vi")
    with path.open("rb") as file:
        return read_po(file, locale="vi")


def write(topic: str, catalogue: Catalog) -> None:
    for entry in catalogue:
        entry.flags.clear()
    with (FOLDER / f"{topic}.po").open("wb") as file:
        file.write(b'# Model-translated.\nmsgid ""\nmsgstr ""\n"Language: vi\\n"\n')
        file.write(
            b'"Content-Type: text/plain; charset=utf-8\\n"\n"Plural-Forms: nplurals=1; plural=0;\\n"\n\n'
        )
        write_po(file, catalogue, width=0, omit_header=True, no_location=True)


def update(topic: str, wanted: list[Sentence]) -> None:
    # A sentence that another topic has translated keeps that translation.
    names = [*sorted(path.stem for path in FOLDER.glob("*.po")), topic]
    known = {entry.id: entry.string for name in names for entry in read(name) if any(entry.string or "")}
    catalogue = Catalog(locale="vi")
    for sentence in wanted:
        catalogue.add(sentence, known.get(sentence))
        if sentence not in known:
            print(f"{topic}: {sentence if isinstance(sentence, str) else sentence[0]}")
    write(topic, catalogue)


if __name__ == "__main__":
    for name, entries in sentences().items():
        if name in (sys.argv[1:] or [name]):
            update(name, entries)
