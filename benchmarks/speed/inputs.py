"""One file for each job, for timing the command and the pages."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class Job:
    """`script` is the shortest plain Python that gives the job's bare numbers from the file `path`."""

    name: str
    page: str
    command: str
    columns: Callable[[np.random.Generator, int], dict[str, object]]
    peer: str
    script: str

    def write(self, folder: Path, rows: int) -> Path:
        import pyarrow as pa
        from pyarrow import csv

        path = folder / f"{self.page}-{rows}.csv"
        frame = pd.DataFrame(self.columns(np.random.default_rng(rows), rows))
        csv.write_csv(pa.Table.from_pandas(frame), path, csv.WriteOptions(quoting_style="none"))
        return path


def requests(rng: np.random.Generator, rows: int) -> dict[str, object]:
    return {
        "timeStamp": 1_800_000_000_000 + np.cumsum(rng.integers(0, 9, rows)),
        "elapsed": rng.gamma(2, 60, rows).astype(int) + 1,
        "label": rng.choice([f"/api/item{n}" for n in range(200)], rows),
        "success": rng.random(rows) > 0.01,
    }


def measurements(rng: np.random.Generator, rows: int) -> dict[str, object]:
    shared = rng.normal(size=rows)
    columns = {f"m{n}": (shared * n / 8 + rng.gamma(4, size=rows)).round(2) for n in range(8)}
    return columns | {"region": rng.choice(["north", "south", "east"], rows)}


def users(rng: np.random.Generator, rows: int) -> dict[str, object]:
    bought = rng.random(rows) < 0.07
    return {
        "user_id": rng.permutation(rows) + 10**7,
        "variant": rng.choice(["control", "treatment"], rows),
        "converted": bought.astype(int),
        "revenue": (bought * rng.lognormal(3, 1, rows)).round(2),
    }


def scores(rng: np.random.Generator, rows: int) -> dict[str, object]:
    label = rng.integers(0, 2, rows)
    logits = {name: label * skill + rng.normal(size=rows) for name, skill in (("old", 1.0), ("new", 1.1))}
    return {"label": label, **{name: (1 / (1 + np.exp(-z))).round(5) for name, z in logits.items()}}


JOBS = [
    Job(
        "Latency, 200 endpoints",
        "latency",
        "latency",
        requests,
        "pandas",
        "ok = frame[frame.success]; p = [.5, .9, .95, .99, .999]\n"
        "print(ok.elapsed.describe(p), ok.groupby('label').elapsed.quantile(p))",
    ),
    Job(
        "Correlation, 9 columns",
        "correlation",
        "correlation",
        measurements,
        "pandas",
        "print(frame.corr(numeric_only=True))",
    ),
    Job(
        "A/B test, 2 metrics",
        "ab",
        "ab read",
        users,
        "tea-tasting",
        "import tea_tasting as tt\n"
        "print(tt.Experiment(c=tt.Mean('converted'), r=tt.Mean('revenue')).analyze(frame))",
    ),
    Job(
        "Two models' scores",
        "models",
        "models",
        scores,
        "scikit-learn",
        "from sklearn.metrics import roc_auc_score\n"
        "print([roc_auc_score(frame.label, frame[name]) for name in ('old', 'new')])",
    ),
    Job(
        "Explore, 9 columns",
        "explore",
        "explore",
        measurements,
        "pandas",
        "print(frame.describe(), frame.corr(numeric_only=True), frame.groupby('region').mean())",
    ),
]
