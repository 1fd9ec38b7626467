"""A file read for latency: its runs, what is said beside the verdict, and the Python that does the same."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

from signal_or_noise.datasets import Dataset, Example, Source, call
from signal_or_noise.reports.blocks import Note, Report
from signal_or_noise.reports.latency.wording import RULES, timed
from signal_or_noise.reports.snippets import snippet
from stats_core import latency
from stats_core.messages import Message, labelled, msg, plural, sentences

T = TypeVar("T")

LESSON = Example("lesson", msg("Simulated: 1,000 requests"), latency.lesson_example)
LOAD_TEST = Example("loadtest", msg("Simulated: a load test"), latency.load_test_example)
COLD_START = Example("coldstart", msg("Simulated: a cold start"), latency.cold_start_example)
RELEASE = Example("release", msg("Simulated: two versions"), latency.release_example)


@dataclass(frozen=True)
class Options:
    """What every view shares: the percentile rule, and the warm-up in seconds or in requests."""

    rule: str = "k6"
    warmup: float = 0
    skip: int = 0

    @property
    def keywords(self) -> dict[str, Any]:
        """Those of `analyze` that are not at their default."""
        return {name: value for name, value in vars(self).items() if value and value != "k6"}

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
    """Files as they were understood. Their runs are read once, and then remember their statistics."""

    found: latency.LatencyUnderstanding
    files: Sequence[Dataset]

    @classmethod
    def of(cls, *files: Dataset, **given: Any) -> "Log":
        found = latency.understand({str(each.name): each.table for each in files}, **given)
        found.require()
        return cls(found, files)

    @cached_property
    def used(self) -> list[Dataset]:
        names = {run.name for side in self.found.sides for run in side}
        return [each for each in self.files if len(self.files) == 1 or str(each.name) in names]

    @cached_property
    def whole(self) -> list[latency.Requests]:
        """Every run with its warm-up."""
        return [run.requests for side in self.found.sides for run in side]

    def names(self, side: int) -> list[str]:
        return list(dict.fromkeys(run.name for run in self.found.sides[side]))

    def sides(self, options: Options) -> list[list[latency.Requests]]:
        """Each run without its warm-up."""
        return self._latest(
            ("sides", bool(options.trim)),
            options.trim,
            lambda: [
                [run.requests.after_warmup(**options.trim) for run in side] for side in self.found.sides
            ],
        )

    def computed(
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
        return self.sides(options)[0][0]

    def report(self, options: Options, asked: dict[str, Any], **parts: Any) -> Report:
        """A report on these files. With the further keywords in `asked`, `analyze` gives its result."""
        entries = "".join(f"    {str(each.name)!r}: {each.code},\n" for each in self.used)
        keywords = {"view": self.found.view, **asked, **options.keywords, **self.found.arguments}
        parts["settings"] = [*parts.get("settings", ()), *options.settings]
        code = snippet(
            data=f"{{\n{entries}}}" if len(self.used) > 1 else self.used[0].code,
            result=call("latency.analyze", Source("data"), **keywords),
        )
        return Report(sources=self.used, understood=[self.found], snippet=code, **parts)

    def notes(self, options: Options, *, warmup: bool = True) -> list[Note]:
        """What was counted, what was left out and, with `warmup`, what perhaps should be."""
        sides = self.sides(options)
        runs, counts = [run for side in sides for run in side], list(map(_counts, sides))
        if len(sides) > 1:
            counts = [labelled(self.names(at), each) for at, each in enumerate(counts)]
        if options.left_out:
            counts.append(msg("Left out as warm-up: the first {length}.", length=options.left_out))
        notes = [Note(sentences(*counts))]
        notes += [Note(note, "caution") for note in {str(n): n for run in runs for n in run.notes}.values()]
        if warmup and (found := list(filter(None, map(latency.find_warmup, runs)))):
            longest = max(found, key=lambda each: (each.seconds, each.first))
            text = msg(
                "The first {length} look like a warm-up, which raises the tail and widens the intervals. "
                "Consider leaving it out.",
                length=options.through(longest).left_out,
            )
            notes.append(Note(text, "caution"))
        return notes


def log_of(found: latency.LatencyUnderstanding, files: Sequence[Dataset]) -> Log:
    """A `Log` that has been read, for a cache to keep."""
    log = Log(found, files)
    _ = log.whole
    return log


def starts_slowly(log: Log) -> bool:
    return any(map(latency.find_warmup, log.whole))


def _counts(runs: Sequence[latency.Requests]) -> Message:
    total, failed = sum(run.total for run in runs), sum(run.failed for run in runs)
    if any(run.bad is not None for run in runs):
        return plural(
            "{n} request, {failed} failed.", "{n} requests, {failed} failed.", n=total, failed=failed
        )
    return plural(
        "{n} request. Failures are not recorded.", "{n} requests. Failures are not recorded.", n=total
    )
