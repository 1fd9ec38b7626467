"""The manual's examples run, and its links lead somewhere."""

import doctest
import re

import pytest

from signal_or_noise.lesson.steps import STEPS
from tests.support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
WITH_EXAMPLES = [page for page in PAGES if ">>>" in page.read_text("utf-8")]


def name(page):
    return page.relative_to(ROOT).as_posix()


@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=name)
def test_the_examples_give_what_they_show(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = re.sub(r"^```.*$", "", page.read_text("utf-8"), flags=re.MULTILINE)
    examples = doctest.DocTestParser().get_doctest(text, {}, name(page), str(page), 0)
    outcome = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE | doctest.ELLIPSIS).run(examples)
    assert outcome.attempted
    assert not outcome.failed


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_between_pages_lead_to_files_and_headings():
    links = [
        (page.parent / path if path else page, anchor)
        for page in (*PAGES, ROOT / "CHANGELOG.md")
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8"))
    ]
    assert links
    assert [(to, at) for to, at in links if not to.exists() or (at and at not in anchors(to))] == []


def test_the_teachers_guide_names_every_step_under_its_part():
    rows = re.findall(
        r"^\| (\d)\. [^|]*\|([^|]*)", (ROOT / "docs/guides/teachers.md").read_text("utf-8"), re.M
    )
    named = [(int(part), code) for part, cell in rows for code in re.findall(r"`(\w+)`", cell)]
    assert named == [(step.part.number, code) for code, step in STEPS.items() if step.part]
