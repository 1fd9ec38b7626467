"""Each command from start to exit, beside a plain script that gives the bare numbers."""

import contextlib
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import psutil

from benchmarks.speed.inputs import JOBS
from benchmarks.speed.race import megabytes, with_lead

SIZES = (1_000, 1_000_000, 5_000_000)
HEADER = ("Command", *(f"{rows:,} rows" for rows in SIZES), "Peak memory", "Peer")


def run(*arguments: str) -> tuple[float, int]:
    """The seconds and the peak resident memory of a Python process."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen([sys.executable, *arguments], stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with contextlib.suppress(psutil.Error):
            peak = max(peak, process.memory_info().rss)
        time.sleep(0.005)
    if process.returncode:
        raise RuntimeError(f"{arguments} failed")
    return time.perf_counter() - start, peak


def measure() -> Iterator[list[str]]:
    for job in JOBS:
        cells = []
        for rows in SIZES:
            with tempfile.TemporaryDirectory() as folder:
                path, tries = job.write(Path(folder), rows), range(1 if rows == SIZES[-1] else 2)
                ours, memory = min(
                    run("-m", "signal_or_noise", *job.command.split(), str(path)) for _ in tries
                )
                script = f"import pandas; frame = pandas.read_csv({str(path)!r})\n{job.script}"
                theirs, _ = min(run("-c", script) for _ in tries)
            cells.append(with_lead(ours, theirs))
        yield [job.name, *cells, megabytes(memory), job.peer]
