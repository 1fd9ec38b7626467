"""Saved findings: what was said, when, on which data and with which settings."""

import json
import re
import secrets
import time
from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass, field
from datetime import datetime
from typing import Any

from signal_or_noise.export.frozen import freeze, thaw
from signal_or_noise.language import LANGUAGES, in_every_language
from signal_or_noise.reports.blocks import LogEntry, Report, Tone
from signal_or_noise.workspace import quota
from signal_or_noise.workspace.spaces import Workspace
from signal_or_noise.workspace.store import Store
from stats_core.messages import InputError, msg

_SECTION = "findings"
_ABOUT_DATA = ("readings", "choices", "answers")

Words = dict[str, str]


@dataclass(frozen=True, kw_only=True)
class Finding:
    """All that a list needs; the report itself is loaded by `report_of`. `Words` are by language.

    `link` holds the page's settings, `files` the digest of each file by its key, and `state` what had been
    said about the data, by section. `test` is its line in the log, and `plan` the plan that it answers.
    """

    key: str
    title: str
    note: str
    saved: str
    position: float
    verdict: Words
    tone: Tone
    example: bool
    data: list[Words]
    page: str
    link: dict[str, str]
    files: dict[str, str | None] = field(default_factory=dict)
    state: dict[str, dict[str, Any]] = field(default_factory=dict)
    test: dict[str, Any] | None = None
    plan: str | None = None
    in_report: bool = True

    @property
    def when(self) -> datetime:
        return datetime.fromisoformat(self.saved)

    def marked(self, verdict: object) -> object:
        return msg("{verdict} (example data)", verdict=verdict) if self.example else verdict

    @property
    def is_plan(self) -> bool:
        return self.test is not None and self.test["outcome"] is None


def listed(store: Store) -> list[Finding]:
    """In the user's order. A new one starts at the top."""
    findings = [Finding(**record) for record in store.items(_SECTION).values()]
    return sorted(findings, key=lambda each: -each.position)


def save(
    workspace: Workspace,
    report: Report,
    *,
    title: str,
    note: str = "",
    page: str,
    link: Mapping[str, str],
    other_pages: Collection[str] = (),
    plan: str | None = None,
) -> Finding:
    """Keep a report whole, or raise. What was chosen on the `other_pages` is no part of it."""
    content = json.dumps({language: freeze(report, language) for language in LANGUAGES}).encode()
    if not workspace.on_own_disk and (refusal := quota.refusal(workspace, len(content))):
        raise InputError(refusal)
    files: dict[str, str | None] = {each.source_key: None for each in report.sources if each.is_example}
    for key, held in workspace.items("files").items():
        if any(each.comes_from(key) for each in report.sources):
            files[key] = held["digest"]
    finding = Finding(
        key=secrets.token_hex(8),
        title=title,
        note=note,
        saved=datetime.now().astimezone().isoformat(timespec="seconds"),
        position=time.time(),
        verdict=in_every_language(report.verdict.text),
        tone=report.verdict.tone,
        example=report.on_example,
        data=[in_every_language(name) for name in report.source_names],
        page=page,
        link=dict(link),
        files=files,
        state=_state(workspace, files, other_pages),
        test=_test(report.log_entry),
        plan=plan,
    )
    workspace.store.put(_SECTION, finding.key, asdict(finding), content)
    return finding


def report_of(store: Store, finding: Finding, language: str) -> Report:
    try:
        frozen = json.loads(store.content(_SECTION, finding.key) or "")
    except ValueError:
        raise InputError(
            msg("The saved report of “{title}” is missing or damaged.", title=finding.title)
        ) from None
    return thaw(frozen.get(language, frozen["en"]))


def change(store: Store, key: str, **fields: Any) -> None:
    """Only these fields are written, so another tab's change to others stays."""
    store.update(_SECTION, key, lambda record: record and record | fields)


def move(store: Store, key: str, by: int) -> None:
    """Swap a finding with the one below it (1) or above it (−1)."""
    with store.transaction():
        findings = listed(store)
        for at, each in enumerate(findings):
            if each.key == key and 0 <= at + by < len(findings):
                change(store, key, position=findings[at + by].position)
                change(store, findings[at + by].key, position=each.position)


def delete(store: Store, key: str) -> None:
    store.delete(_SECTION, key)


def replaces_later_work(workspace: Workspace, finding: Finding) -> bool:
    """Whether `restore` would take away steps, a filter or overrides that a file has been given since."""
    then, now = finding.state.get("readings", {}), workspace.items("readings")
    return any(
        now[key].get(part) and now[key][part] != then.get(key, {}).get(part)
        for key in finding.files.keys() & now.keys()
        for part in ("options", "steps", "filter")
    )


def restore(workspace: Workspace, finding: Finding, other_pages: Collection[str]) -> dict[str, str] | None:
    """Put back what had been said about its data, unless a file is absent. Gives each file's key of today.

    A file that was removed and added again is known by its content.
    """
    held = workspace.items("files")
    by_digest = {each["digest"]: key for key, each in held.items()}
    text, keys = json.dumps(finding.state), {}
    for key, digest in finding.files.items():
        if not (now := key if key in held or digest is None else by_digest.get(digest)):
            return None
        text, keys[key] = text.replace(key, now), now
    state = json.loads(text)
    with workspace.store.transaction():
        for section, entries in _state(workspace, keys.values(), other_pages).items():
            for key in entries:
                workspace.store.delete(section, key)
            for key, value in state.get(section, {}).items():
                workspace.store.put(section, key, value)
    return keys


def _state(
    workspace: Workspace, keys: Collection[str], other_pages: Collection[str]
) -> dict[str, dict[str, Any]]:
    def belongs(entry: str) -> bool:
        return any(key in entry for key in keys) and re.split(r"[./]", entry)[0] not in other_pages

    return {
        section: {entry: value for entry, value in workspace.items(section).items() if belongs(entry)}
        for section in _ABOUT_DATA
    }


def _test(entry: LogEntry | None) -> dict[str, Any] | None:
    if entry is None:
        return None
    words = {"lift": entry.lift, "outcome": entry.outcome}
    days = {"start": entry.start, "end": entry.end}
    return {name: text and in_every_language(text) for name, text in words.items()} | {
        name: day and day.isoformat()[:10] for name, day in days.items()
    }
