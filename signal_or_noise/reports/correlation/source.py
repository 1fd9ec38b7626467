"""A table with its columns understood, which the views of the page share."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from signal_or_noise.datasets import Dataset, Example, Source, call
from signal_or_noise.reports.snippets import snippet
from stats_core import correlation
from stats_core.correlation.ranks import Progress, unwatched
from stats_core.messages import msg

LESSON = Example("lesson", msg("Simulated: four features"), correlation.lesson_example)
EXAMPLES = [LESSON, Example("shop", msg("Simulated: a shop"), correlation.shop_example)]
FEATURES = {f"feature_{n}": msg("feature_{n}", n=n) for n in range(4)}


@dataclass(frozen=True, eq=False, kw_only=True)
class Ready(Dataset):
    found: correlation.Understood
    _matrices: dict[str, correlation.Correlations] = field(default_factory=dict, repr=False)

    @property
    def columns(self) -> correlation.Columns:
        return self.found.columns

    def correlations(self, method: str, progress: Progress = unwatched) -> correlation.Correlations:
        if (found := self._matrices.get(method)) is None:
            found = correlation.correlate(self.columns, method=method, progress=progress)
            self._matrices.clear()  # a wide table's take hundreds of megabytes each
            self._matrices[method] = found
        return found

    def about(self, **options: object) -> dict[str, Any]:
        """The parts of a report that say where it comes from. `options` are those of `analyze`."""
        asked = {name: value for name, value in options.items() if value is not None}
        result = call("correlation.analyze", Source("table"), **asked, **self.found.arguments)
        return {
            "sources": [self],
            "understood": [self.found],
            "snippet": snippet(table=self.code, result=result),
        }


def ready(data: Dataset, given: Mapping[str, Any] | None = None) -> Ready:
    found = correlation.understand(data.table, **given or {})
    found.require()
    key = f"{data.key}/{found.arguments}"
    return Ready(
        data.name, data.table, data.code, key, data.is_example, data.whole_key, data.origin, found=found
    )
