"""A file read for latency: its requests, the line that says how, and the Python that does the same."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

from signal_or_noise.datasets import Dataset, Example, Source, call
from signal_or_noise.reports.blocks import Note
from signal_or_noise.reports.latency.wording import RULES, UNITS, timed
from signal_or_noise.reports.snippets import snippet
from stats_core import latency
from stats_core.messages import Message, msg, plural

T = TypeVar("T")

LESSON = Example("lesson", msg("Simulated: 1,000 requests"), latency.lesson_example)
LOAD_TEST = Example("loadtest", msg("Simulated: a load test"), latency.load_test_example)
COLD_START = Example("coldstart", msg("Simulated: a cold start"), latency.cold_start_example)
RELEASE = Example("release", msg("Simulated: two versions"), latency.release_example)

DEFAULT_PERCENT = 99.0
DEFAULT_MARGIN = 5.0


@dataclass(frozen=True)
class Options:
    """What every view shares: the percentile rule, and the warm-up in seconds or in requests."""

    rule: str = "k6"
    warmup: float = 0
    skip: int = 0

    @property
    def keywords(self) -> dict[str, Any]:
        return {} if self.rule == "k6" else {"rule": self.rule}

    @property
    def trim(self) -> dict[str, Any]:
        return {name: value for name, value in (("seconds", self.warmup), ("first", self.skip)) if value}

    @property
    def left_out(self) -> object:
        if self.warmup:
            return timed(self.warmup, "s")
        return plural("{n} request", "{n} requests", n=self.skip) if self.skip else None

    @property
    def settings(self) -> list[tuple[Message, object]]:
        lines = [(msg("Percentile rule"), RULES[self.rule]), (msg("Warm-up left out"), self.left_out)]
        return [line for line in lines if line[1]]

    def through(self, warmup: latency.Warmup) -> "Options":
        """The options that would also leave out a warm-up found in what these leave."""
        return Options(self.rule, warmup.seconds, warmup.first and warmup.first + self.skip)


@dataclass(frozen=True, eq=False)
class Log:
    """A table of requests. `chosen` overrides the guessed layout, `part` keeps the rows with one value in
    one column, and the column `run` tells several runs apart.

    It reads the table once and keeps the requests, which in turn remember their statistics.
    """

    data: Dataset
    chosen: Mapping[str, Any] = field(default_factory=dict)
    part: tuple[str, Any] | None = None
    run: str | None = None

    @property
    def name(self) -> object:
        return self.data.name if self.part is None else str(self.part[1])

    @cached_property
    def whole(self) -> list[latency.Requests]:
        """Each run with its warm-up. Nanoseconds are too long to read, so they become milliseconds."""
        table = (
            self.data.table
            if self.part is None
            else self.data.table.where(self.part[0], one_of=[self.part[1]])
        )
        runs = (
            latency.runs_from_table(table, self.run, **self.chosen)
            if self.run
            else [latency.from_table(table, **self.chosen)]
        )
        return [run.in_unit("ms") if run.unit == "ns" else run for run in runs]

    @cached_property
    def starts_slowly(self) -> bool:
        return any(map(latency.find_warmup, self.whole))

    @property
    def records_failures(self) -> bool:
        return bool(self.whole[0].layout.outcome)

    def runs(self, options: Options) -> list[latency.Requests]:
        """Each run without its warm-up."""
        if not options.trim:
            return self.whole
        return self._latest(
            "runs", options.trim, lambda: [run.after_warmup(**options.trim) for run in self.whole]
        )

    def analyse(
        self, function: Callable[..., T], options: Options, *arguments: object, **keywords: object
    ) -> T:
        """Call a function on the requests, unless only the look of its report has changed."""
        return self._latest(
            (function, bool(options.trim)),
            (options.trim, arguments, keywords),
            lambda: function(self.requests(options), *arguments, **keywords),
        )

    @cached_property
    def _kept(self) -> dict[object, tuple[object, Any]]:
        """Not a field, because the fields are a `Log`'s key in the page's cache."""
        return {}

    def _latest(self, slot: object, settings: object, work: Callable[[], T]) -> T:
        """Keep one result in each slot, so that memory does not grow as settings are tried."""
        kept: tuple[object, T] | None = self._kept.get(slot)
        if kept is None or kept[0] != settings:
            kept = self._kept[slot] = (settings, work())
        return kept[1]

    def requests(self, options: Options) -> latency.Requests:
        return self.runs(options)[0]

    def code(self, options: Options) -> Source:
        """An expression for `requests`, or with a `run` column for the list of `runs`."""
        table = self.data.code + (call(".where", self.part[0], one_of=[self.part[1]]) if self.part else "")
        steps = ".in_unit('ms')" * (self.whole[0].layout.unit == "ns")
        steps += call(".after_warmup", **options.trim) if options.trim else ""
        if not self.run:
            return Source(call("latency.from_table", Source(table), **self.chosen) + steps)
        runs = call("latency.runs_from_table", Source(table), self.run, **self.chosen)
        return Source(f"[run{steps} for run in {runs}]" if steps else runs)

    def snippet(self, options: Options, function: str, *arguments: object, **keywords: object) -> str:
        result = call(f"latency.{function}", Source("requests"), *arguments, **keywords)
        return snippet(requests=self.code(options), result=result)

    @property
    def line(self) -> Message:
        """Such as "Read as k6: http_req_duration in ms, 1,000 requests, 91 failed"."""
        return msg("{reading}, {counts}", reading=self.reading, counts=self.counts)

    @property
    def reading(self) -> Message:
        layout = self.whole[0].layout
        column: object = layout.metric or layout.column
        if layout.start:
            column = msg("{end} minus {start}", end=layout.column, start=layout.start)
        what = (
            msg("{column} in {unit}", column=column, unit=UNITS[layout.unit])
            if layout.unit
            else msg("{column} with no unit given", column=column)
        )
        if layout.format:
            return msg("Read as {tool}: {what}", tool=layout.format.name, what=what)
        if layout.count:
            return msg("Read as values counted by {count}: {what}", count=layout.count, what=what)
        return msg("Read as a list of requests: {what}", what=what)

    @property
    def counts(self) -> Message:
        total, failed = sum(run.total for run in self.whole), sum(run.failed for run in self.whole)
        if self.records_failures:
            return plural(
                "{n} request, {failed} failed", "{n} requests, {failed} failed", n=total, failed=failed
            )
        return plural("{n} request, failures not recorded", "{n} requests, failures not recorded", n=total)

    def settings(self, options: Options) -> list[tuple[Message, object]]:
        layout = self.whole[0].layout
        columns = [
            (msg("Failures marked by"), list(layout.outcome)),
            (msg("Time of each request"), layout.time),
            (msg("Group by"), layout.group),
            (msg("Runs told apart by"), self.run),
        ]
        return [(msg("Reading"), self.line), *(each for each in columns if each[1]), *options.settings]


def cautions(logs: Sequence[Log], options: Options, *, warmup: bool = True) -> list[Note]:
    """What was left out of these logs and, with `warmup`, what perhaps should be."""
    runs = [run for log in logs for run in log.runs(options)]
    notes = [Note(note, "caution") for note in {str(n): n for run in runs for n in run.notes}.values()]
    if warmup and (found := list(filter(None, map(latency.find_warmup, runs)))):
        longest = max(found, key=lambda each: (each.seconds, each.first))
        text = msg(
            "The first {length} look like a warm-up, which raises the tail and widens the intervals. "
            "Consider leaving it out.",
            length=options.through(longest).left_out,
        )
        notes.append(Note(text, "caution"))
    if options.left_out:
        notes.append(Note(msg("Left out as warm-up: the first {length}.", length=options.left_out)))
    return notes


def both_lines(before: Log, after: Log) -> Message:
    if before.reading != after.reading:
        return msg("Before: {before}. After: {after}.", before=before.line, after=after.line)
    sides = [msg("{label}: {value}", label=each.name, value=each.counts) for each in (before, after)]
    return msg("{reading}. {before}. {after}.", reading=before.reading, before=sides[0], after=sides[1])


def log_of(
    data: Dataset, chosen: Mapping[str, Any], part: tuple[str, Any] | None = None, run: str | None = None
) -> Log:
    """A `Log` that has been read, for a cache to keep."""
    if part and (success := guess(data, **chosen).success) is not None:
        chosen = {**chosen, "success": success}  # a side with no failures cannot show it
    log = Log(data, chosen, part, run)
    _ = log.whole
    return log


def guess(data: Dataset, **chosen: Any) -> latency.Layout:
    return latency.layout_of(data.table, **chosen)


def holds_summaries(data: Dataset) -> bool:
    return latency.is_summary(data.table)


def sides(data: Dataset, column: str, chosen: Mapping[str, Any]) -> latency.Order:
    return latency.order_of(data.table, column, **chosen)


def oldest_first(files: Sequence[Dataset]) -> list[str]:
    """The keys of the files, from before to after."""
    return [files[at].key for at in latency.order_of_files([(str(each.name), each.table) for each in files])]
