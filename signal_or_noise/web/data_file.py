"""One of a person's files, with the overrides and the filter that they gave it."""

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
from signal_or_noise.web import cache, jobs
from signal_or_noise.web.visitor import style
from signal_or_noise.workspace import budget, snapshots
from signal_or_noise.workspace.access import Person
from signal_or_noise.workspace.footprint import footprint
from signal_or_noise.workspace.spaces import Workspace, workspace_of
from stats_core import InputError, Table, read_table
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

    Only settings that work are kept, so a bad one never loses data: `problem` and `filter_problem` say why
    one was not taken. Tables are read when first used, and again if they were dropped to make room.
    `path` is how a script names the file. An example brings its `content` with it.
    """

    def __init__(
        self,
        workspace: Workspace,
        key: str,
        name: str | Message,
        path: str,
        content: Callable[[], bytes] | None = None,
    ) -> None:
        self.workspace, self.key, self.name, self.path, self._example = workspace, key, name, path, content
        self.is_example = content is not None
        self._reading: dict[str, Any] = workspace.get("readings", key, {})
        refused = self._reading.get("refused")
        self.problem: Message | None = refused and reworded(refused, style().language)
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
    def unfiltered(self) -> Dataset | None:
        return None if self.options is None else self._dataset(self.options, {})

    @property
    def dataset(self) -> Dataset | None:
        return None if self.options is None else self._dataset(self.options, self.filter)

    def about(self, *settings: object) -> Dataset:
        """What a control is about if it should have one value for this file and these settings."""
        return Dataset(self.name, Table(pd.DataFrame()), "", key=f"{self.key}{settings}")

    def read(self, options: Options) -> None:
        """Read the file with these options, and keep them if that works."""
        if options == self.options:
            return
        try:
            frame = self._dataset(options, {}).frame
        except InputError as error:
            self.problem = error.message
            if self.options is None:
                self._keep(refused=in_every_language(error.message))
            return
        wanted, self.problem = self.filter, None
        fits = not wanted or self._unfit(options, wanted) is None
        changes = {"options": options, "columns": list(frame.columns), "filter": wanted if fits else {}}
        self._keep(**changes, large=frame.size > cache.LARGE_CELLS, refused=None)

    def settle_codes(self, codes: Sequence[MissingCode], missing: Collection[float]) -> None:
        """Of these doubtful codes, count the `missing` as blank and the rest as real, on every page."""
        options, whole = dict(self.options or {}), self.unfiltered
        blank = [*(whole.table.blanked if whole else ()), *(each for each in codes if each.code in missing)]
        columns = dict.fromkeys(each.column for each in codes)
        settled = {name: [each.code for each in blank if each.column == name] for name in columns}
        self.read(options | {"placeholders": options.get("placeholders", {}) | settled})

    def keep_rows(self, wanted: Filter) -> None:
        if wanted != self.filter and self.options is not None:
            self.filter_problem = self._unfit(self.options, wanted)
            if not self.filter_problem:
                self._keep(filter=wanted)

    def clear_filter(self) -> None:
        self._keep(filter={}, filter_resets=self.filter_resets + 1)

    def _keep(self, **changes: Any) -> None:
        if self._reading | changes != self._reading:
            self._reading = self.workspace.get("readings", self.key, {}) | changes
            self.workspace.put("readings", self.key, self._reading)

    def _unfit(self, options: Options, wanted: Filter) -> Message | None:
        try:
            self._dataset(options, wanted).table  # noqa: B018
        except InputError as error:
            return error.message
        return None

    def _dataset(self, options: Options, wanted: Filter) -> Dataset:
        code = call("read_table", self.path, **options)
        whole = self._lazily(code, partial(self._parse, options))
        if not wanted:
            return whole
        steps = (call("where", column, **conditions) for column, conditions in wanted.items())
        return self._lazily(Source(".".join([code, *steps])), partial(_filtered, whole, wanted), whole.key)

    def _lazily(self, code: Source, make: Callable[[], Table], whole_key: str = "") -> Dataset:
        key, large = f"{self.key}:{code}", self._reading.get("large", False)
        person = None if self.is_example else self.workspace.person
        table = partial(cache.load, key, make, person=person, large=large, doing=msg("Reading the file…"))
        # Everyone shares an example's results, which must not lead back to one person's workspace.
        given = table() if self.is_example else table
        return Dataset(self.name, given, code, key, self.is_example, whole_key, origin=self.key)

    def _parse(self, options: Options) -> Table:
        table = self._restored_or_read(options)
        # The file's own cells come from the store when asked for, so the table need not hold its bytes.
        cells = partial(_own_cells, self.workspace.person, self.key, options)
        return table if self.is_example else replace(table, read_cells=cells)

    def _restored_or_read(self, options: Options) -> Table:
        store, person = self.workspace.store, self.workspace.person
        if store.folder and (table := snapshots.load(store, self.key, options)):
            return table
        table = replace(_read(self.content, options, budget.reading_limits(person)), read_cells=None)
        size, most = sum(footprint(table).values()), budget.of(person).memory
        if size > most:
            problem = msg(
                "The table takes {size} MB of memory, and the limit is {limit} MB.",
                size=round(size / MB),
                limit=round(most / MB),
            )
            raise InputError(problem)
        if store.folder and table.frame.size > _SNAPSHOT_CELLS:
            threading.Thread(
                target=snapshots.save, args=(store, self.key, options, table), daemon=True
            ).start()
        return table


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


def _own_cells(person: Person, key: str, options: Options) -> pd.DataFrame:
    return read_table(workspace_of(person).content("files", key) or b"", **options).cells()


def _filtered(whole: Dataset, wanted: Filter) -> Table:
    table = whole.table
    for column, conditions in wanted.items():
        table = table.where(column, **conditions)
    return table
