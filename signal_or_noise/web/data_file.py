"""One of a person's files, with the overrides, the steps and the filter that they gave it."""

import hashlib
import json
import logging
import threading
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from signal_or_noise.datasets import Dataset, Source, call
from signal_or_noise.language import in_every_language, reworded
from signal_or_noise.preparing import with_steps
from signal_or_noise.web import cache, jobs
from signal_or_noise.web.visitor import style
from signal_or_noise.workspace import budget, snapshots
from signal_or_noise.workspace.access import OWNER, Person
from signal_or_noise.workspace.footprint import footprint
from signal_or_noise.workspace.spaces import Workspace, workspace_of
from stats_core import InputError, Table, engines, prepare, read_table
from stats_core.engines.connections import connections
from stats_core.messages import Message, msg
from stats_core.tables import Limits
from stats_core.tables.codes import MissingCode
from stats_core.tables.limits import MB

# A file within these is read at once, however busy the server is.
_SMALL = Limits(file_mb=2, unpacked_mb=4, columns=2000, cells=cache.LARGE_CELLS)
_SNAPSHOT_CELLS = 1_000_000

Options = Mapping[str, Any]
Filter = Mapping[str, Mapping[str, Any]]


class DataFile:
    """A handle on what the workspace holds, made afresh for each drawing of a page.

    Only settings that work are kept, so a bad one never loses data: `problem`, `steps_problem` and
    `filter_problem` say why one was not taken. Tables are read on first use, and again once dropped.
    `path` is how a script names the file. An example brings its `content` with it. A table that is
    `in_engine` stays there, and its path is "connection:table".
    """

    def __init__(
        self,
        workspace: Workspace,
        key: str,
        name: str | Message,
        path: str,
        content: Callable[[], bytes] | None = None,
        in_engine: bool = False,
    ) -> None:
        self.workspace, self.key, self.name, self.path, self._example = workspace, key, name, path, content
        self.is_example, self.in_engine = content is not None, in_engine
        self._reading: dict[str, Any] = workspace.get("readings", key, {})
        refused = self._reading.get("refused")
        self.problem: Message | None = refused and reworded(refused, style().language)
        self.steps_problem: Message | None = None
        self.filter_problem: Message | None = None

    @property
    def content(self) -> bytes:
        content = self._example() if self._example else self.workspace.content("files", self.key)
        if content is None:
            raise InputError(msg("“{file}” is no longer in the workspace. Add it again.", file=self.name))
        return content

    @property
    def options(self) -> Options | None:
        """The options of `read_table`, or `None` if the file has never been read."""
        return self._reading.get("options")

    @property
    def columns(self) -> list[str]:
        """Known without reading the file again."""
        return list(self._reading.get("columns", ()))

    @property
    def filter(self) -> Filter:
        """Columns mapped to the options of `Table.where`."""
        return dict(self._reading.get("filter", {}))

    @property
    def filter_resets(self) -> int:
        return int(self._reading.get("filter_resets", 0))

    @property
    def steps(self) -> tuple[prepare.Step, ...]:
        """What is done to the table after it is read and before it is filtered."""
        return prepare.from_json(self._reading.get("steps", ()))

    @property
    def as_read(self) -> Dataset | None:
        return None if self.options is None else self._as_read(self.options)

    @property
    def unfiltered(self) -> Dataset | None:
        return None if self.options is None else self._prepared(self.options, self.steps)

    @property
    def dataset(self) -> Dataset | None:
        return (whole := self.unfiltered) and self._filtered(whole, self.filter)

    def about(self, *settings: object) -> Dataset:
        """What a control is about if it should have one value for this file and these settings."""
        return Dataset(self.name, Table(pd.DataFrame()), "", key=self.key + json.dumps(settings, default=str))

    def read(self, options: Options) -> None:
        """Read the file with these options, and keep them if that works."""
        if options != self.options:
            earlier, self.problem = self.options, self._adopt(options, self.steps)
            if self.problem and earlier is None:
                self._keep(refused=in_every_language(self.problem))
            elif earlier is None:
                self._inherit_codes()
            elif "placeholders" in earlier.keys() - options.keys():
                self.workspace.put(*self._codes_place, {})

    def set_steps(self, steps: Sequence[prepare.Step]) -> None:
        """Take the table through these steps, and keep them if that works."""
        if tuple(steps) != self.steps and self.options is not None:
            self.steps_problem = self._adopt(self.options, steps)

    def settle_codes(self, codes: Sequence[MissingCode], missing: Collection[float]) -> None:
        """Of these doubtful codes, count the `missing` as blank and the rest as real, on every page."""
        options, whole = dict(self.options or {}), self.as_read
        blank = [*(whole.table.blanked if whole else ()), *(each for each in codes if each.code in missing)]
        columns = dict.fromkeys(each.column for each in codes)
        settled = {name: [each.code for each in blank if each.column == name] for name in columns}
        self.read(options | {"placeholders": options.get("placeholders", {}) | settled})
        if whole and whole.table.has_header and not self.is_example:
            said = {f"{each.code} {each.column}": each.code in missing for each in codes}
            self.workspace.put(*self._codes_place, self.workspace.get(*self._codes_place, {}) | said)

    @property
    def _codes_place(self) -> tuple[str, str]:
        """Where the answers about codes wait for the next file with these columns."""
        columns = sorted(self.as_read.frame.columns) if self.as_read else []
        return "answers by columns", hashlib.sha256(repr(("codes", columns)).encode()).hexdigest()

    def _inherit_codes(self) -> None:
        """A column with a code that nobody has been asked about stays in doubt."""
        said = self.workspace.get(*self._codes_place, {})
        doubtful = self.as_read.table.codes or () if self.as_read and said else ()
        for column in dict.fromkeys(each.column for each in doubtful):
            codes = [each for each in doubtful if each.column == column]
            if all(f"{each.code} {column}" in said for each in codes):
                self.settle_codes(codes, [each.code for each in codes if said[f"{each.code} {column}"]])
                text = msg(
                    "Your earlier answer about missing-value codes in “{column}” is used for “{file}” too.",
                    column=column,
                    file=self.name,
                )
                self.workspace.notify(text)

    def keep_rows(self, wanted: Filter) -> None:
        if wanted != self.filter and (whole := self.unfiltered):
            self.filter_problem = _unfit(lambda: self._filtered(whole, wanted))
            if not self.filter_problem:
                self._keep(filter=wanted)

    def clear_filter(self) -> None:
        self._keep(filter={}, filter_resets=self.filter_resets + 1)

    def refresh(self) -> None:
        """Put aside all that an engine has said about the table."""
        self._keep(refreshes=self._reading.get("refreshes", 0) + 1)

    def _keep(self, **changes: Any) -> None:
        if self._reading | changes != self._reading:
            self._reading = self.workspace.get("readings", self.key, {}) | changes
            self.workspace.put("readings", self.key, self._reading)

    def _adopt(self, options: Options, steps: Sequence[prepare.Step]) -> Message | None:
        if problem := _unfit(lambda: self._prepared(options, steps)):
            return problem
        whole, wanted = self._prepared(options, steps), self.filter
        self._keep(
            options=options,
            steps=prepare.to_json(steps),
            filter={} if _unfit(lambda: self._filtered(whole, wanted)) else wanted,
            columns=list(whole.frame.columns),
            large=cache.is_large(whole.frame) or cache.is_large(self._as_read(options).frame),
            refused=None,
        )
        return None

    def _as_read(self, options: Options) -> Dataset:
        if self.in_engine:
            code, key = (
                call("engines.open_table", self.path, **options),
                f"{self.key}:{self._reading.get('refreshes', 0)}",
            )
            return self._lazily(code, f"{key}:{code}", partial(self._open, options))
        code = call("read_table", self.path, **options)
        return self._lazily(code, f"{self.key}:{code}", partial(self._parse, options))

    def _prepared(
        self, options: Options, steps: Sequence[prepare.Step], chain: tuple[str, ...] = ()
    ) -> Dataset:
        """Other files come in as prepared, unless their own steps lead back along the `chain` to this one."""
        read = self._as_read(options)
        if not steps:
            return read
        needed, chain = {name for step in steps for name in step.others}, (*chain, self.key)
        others = [
            each._prepared(each.options, () if each.key in chain else each.steps, chain)
            for each in (files_in(self.workspace).values() if needed and not self.is_example else ())
            if each.name in needed and each.options is not None
        ]
        named = with_steps(read, steps, others, table=Table(pd.DataFrame()))  # for its code and key alone
        return self._lazily(named.code, named.key, lambda: with_steps(read, steps, others).table)

    def _filtered(self, whole: Dataset, wanted: Filter) -> Dataset:
        if not wanted:
            return whole
        calls = "".join(f".{call('where', column, **conditions)}" for column, conditions in wanted.items())
        return self._lazily(
            whole.code + calls, whole.key + calls, partial(_rows_of, whole, wanted), whole.key
        )

    def _lazily(self, code: str, key: str, make: Callable[[], Table], whole_key: str = "") -> Dataset:
        large = self._reading.get("large", False)
        person = None if self.is_example else self.workspace.person
        table = partial(cache.load, key, make, person=person, large=large, doing=msg("Reading the file…"))
        # Everyone shares an example's results, which must not lead back to one person's workspace.
        given = table() if self.is_example else table
        return Dataset(self.name, given, Source(code), key, self.is_example, whole_key, self.key)

    def _open(self, options: Options) -> Table:
        if (name := self.path.partition(":")[0]) not in open_to(self.workspace.person):
            raise engines.EngineError(msg("There is no connection “{name}”.", name=name))
        return engines.open_table(self.path, **options)

    def _parse(self, options: Options) -> Table:
        if self._example:
            return _read(self._example(), options, Limits())
        table = self._restored_or_read(options)
        # The file's own cells and sheets come from the store when asked for, so the table holds no bytes.
        again = partial(_read_again, self.workspace.person, self.key)
        alike = {name: value for name, value in options.items() if name not in ("types", "placeholders")}
        sheets = partial(again, **alike) if table.reading.sheets[1:] and "sheet" not in options else None
        return replace(table, read_cells=lambda: again(**options).cells(), read_sheet=sheets)

    def _restored_or_read(self, options: Options) -> Table:
        store, person = self.workspace.store, self.workspace.person
        if store.folder and (table := snapshots.load(store, self.key, options)):
            return table
        table = replace(
            _read(self.content, options, budget.reading_limits(person)), read_cells=None, read_sheet=None
        )
        size, most = sum(footprint(table).values()), budget.of(person).memory
        if size > most:
            problem = msg(
                "The table takes {size} MB of memory, and the limit is {limit} MB.",
                size=round(size / MB),
                limit=round(most / MB),
            )
            raise InputError(problem)
        if self.workspace.on_own_disk and table.frame.size > _SNAPSHOT_CELLS:
            threading.Thread(
                target=snapshots.save, args=(store, self.key, options, table), daemon=True
            ).start()
        return table


def files_in(workspace: Workspace) -> dict[str, DataFile]:
    held = workspace.items("files").items()
    return {
        key: DataFile(workspace, key, each["name"], each["path"], in_engine=each.get("in_engine", False))
        for key, each in held
    }


def restore_current() -> None:
    """Bring back the owner's current table, if it is large, before any page asks for it."""
    workspace = workspace_of(OWNER)
    with suppress(InputError), jobs.running(by=OWNER, on_page=False):  # a page will say what is wrong
        key = workspace.get("current", "file", "")
        if workspace.get("snapshots", key) and (held := workspace.get("files", key)):
            file = DataFile(workspace, key, held["name"], held["path"])
            _unfit(lambda: file._as_read(file.options or {}))


def open_to(person: Person) -> dict[str, engines.Connection]:
    return {name: each for name, each in connections().items() if person.is_owner or each.visitors}


def _read(content: bytes, options: Options, limits: Limits) -> Table:
    try:
        with suppress(InputError):  # a refusal is repeated below, against the real limits
            return read_table(content, limits=_SMALL, **options)
        jobs.wait_for_place()
        return read_table(content, limits=limits, **options)
    except InputError:
        raise
    except Exception as error:
        logging.getLogger(__name__).exception("A file could not be read")
        raise InputError(msg("The file could not be read as a table.")) from error


def _read_again(person: Person, key: str, **options: Any) -> Table:
    content = workspace_of(person).content("files", key) or b""
    return read_table(content, limits=budget.reading_limits(person), **options)


def _unfit(dataset: Callable[[], Dataset]) -> Message | None:
    try:
        dataset().table  # noqa: B018
    except engines.EngineError:
        raise  # which says nothing against the settings
    except InputError as error:
        return error.message
    return None


def _rows_of(whole: Dataset, wanted: Filter) -> Table:
    table = whole.table
    for column, conditions in wanted.items():
        table = table.where(column, **conditions)
    return table
