import threading
import time
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest

from signal_or_noise.datasets import file_dataset
from signal_or_noise.web import cache, jobs
from signal_or_noise.workspace.access import Person
from signal_or_noise.workspace.footprint import footprint
from signal_or_noise.workspace.results import results
from stats_core import InputError, Table
from stats_core.messages import msg

MB = 2**20
ANN, BOB = Person("ann"), Person("bob")
calls = []


def work(*arguments, **options):
    calls.append(arguments)
    time.sleep(0.02)
    return len(calls)


def refuse():
    calls.append(())
    raise InputError(msg("No rows."))


def overlapping(_):
    calls.append("in")
    time.sleep(0.02)
    calls.append("out")


def megabytes(_, size):
    calls.append(size)
    return np.ones(size * MB, "u1")


def until_told(_, *, progress):
    calls.append("began")
    try:
        while "finish" not in calls:
            progress(0.5)
            time.sleep(0.01)
    finally:
        calls.append("ended")
    return "result"


def upload(digest, rows=1):
    return file_dataset("a.csv", Table(pd.DataFrame({"x": np.zeros(rows)})), {}, digest)


def drawn_for(person, compute, *arguments):
    with jobs.running(by=person):
        return compute(*arguments)


def started(*arguments):
    (thread := threading.Thread(target=drawn_for, args=arguments, daemon=True)).start()
    return thread


def wait_for(call):
    deadline = time.monotonic() + 20
    while call not in calls:
        assert time.monotonic() < deadline
        time.sleep(0.005)


@pytest.fixture(autouse=True)
def empty_caches(home, monkeypatch):
    monkeypatch.setattr(jobs, "person", lambda: ANN)
    results.forget_absent(set())
    results.forget(None)
    calls.clear()


def test_a_scene_is_computed_once_for_a_whole_class():
    for thread in [started(Person(str(n)), cache.compute, work, 20) for n in range(10)]:
        thread.join()
    assert len(calls) == 1
    assert cache.compute(work, 20, noise=0.31) == 2


def test_what_comes_from_an_upload_is_for_its_person_alone():
    assert [cache.compute(work, upload(digest)) for digest in "aab"] == [1, 1, 2]
    assert drawn_for(BOB, cache.compute, work, upload("a")) == 3
    assert results.bytes_of(None) == 0


def test_frames_that_differ_in_one_cell_are_told_apart():
    frame = pd.DataFrame({"x": range(200_000)})
    other = frame.copy()
    other.loc[123_456, "x"] = 0
    assert [cache.compute(work, each) for each in (frame, other, frame)] == [1, 2, 1]


@dataclass(frozen=True)
class Scale:
    factor: int

    def of(self, value):
        return self.factor * value


def test_a_bound_method_counts_with_its_instance():
    assert [cache.compute(Scale(factor).of, 5) for factor in (2, 3)] == [10, 15]
    assert [cache.compute(pd.Series([n]).sum) for n in (2, 3)] == [2, 3]
    assert [cache.compute(text.upper) for text in "ab"] == ["A", "B"]


def test_a_scene_in_two_steps_is_shared_too():
    for person in (ANN, BOB):
        drawn_for(person, lambda: cache.compute(work, cache.compute(pd.Series, [1, 2])))
    assert len(calls) == 1


def test_the_parts_of_a_shared_result_are_shared_too():
    def two_steps():
        return cache.compute(work, *cache.compute(np.broadcast_arrays, [1, 2], [3]))

    assert [drawn_for(person, two_steps) for person in (ANN, BOB)] == [1, 1]


def test_a_training_run_outlasts_newer_quick_results(monkeypatch):
    monkeypatch.setattr("signal_or_noise.workspace.results.SHARED_BYTES", 5 * MB)
    for name in "abc":
        cache.compute_heavy(megabytes, "trained", 1)
        cache.compute(megabytes, name, 2)
        cache.compute(megabytes, name, 3)
    assert calls.count(1) == 1
    assert results.bytes_of(None) <= 5 * MB


def test_a_refusal_is_remembered_and_a_fault_is_not():
    for _ in range(2):
        with pytest.raises(InputError, match="No rows"):
            cache.compute(refuse)
        with pytest.raises(TypeError):
            cache.compute_heavy(megabytes, None, 0.5)
    assert calls == [(), 0.5, 0.5]


def test_heavy_jobs_take_turns():
    for thread in [started(ANN, cache.compute_heavy, overlapping, n) for n in range(4)]:
        thread.join()
    assert calls == ["in", "out"] * 4


def test_other_work_does_not_wait_for_a_heavy_job():
    heavy = started(BOB, cache.compute_heavy, until_told, upload("large", 600_000))
    wait_for("began")
    cache.compute(work, upload("small"))
    cache.compute(work, upload("large", 600_000))
    assert "ended" not in calls
    calls.append("finish")
    heavy.join()


class Left(BaseException):
    """How Streamlit ends a run, here from the progress bar."""


def leave(share):
    assert share == 0.5
    raise Left


def test_long_work_stops_when_nobody_waits_for_it(monkeypatch):
    monkeypatch.setattr(jobs, "PATIENCE_SECONDS", 0.4)
    with pytest.raises(Left):
        cache.compute_heavy(until_told, 1, progress=leave)
    wait_for("ended")
    calls.append("finish")
    assert cache.compute_heavy(until_told, 1) == "result"
    assert calls.count("began") == 2


def test_long_work_carries_on_for_the_next_drawing_of_the_page():
    with pytest.raises(Left):
        cache.compute_heavy(until_told, 1, progress=leave)
    assert cache.compute_heavy(until_told, 1, progress=lambda _: calls.append("finish")) == "result"
    assert calls.count("began") == 1


def test_a_visitor_past_their_budget_loses_only_their_own_oldest_results(monkeypatch):
    monkeypatch.setenv("SIGNAL_OR_NOISE_VISITOR_MB", "10")
    drawn_for(BOB, cache.compute, megabytes, upload("b"), 3)
    for size in (4, 5, 2, 5, 4):
        cache.compute(megabytes, upload("a"), size)
        assert results.bytes_of(ANN) <= 10 * MB
    drawn_for(BOB, cache.compute, megabytes, upload("b"), 3)
    assert calls == [3, 4, 5, 2, 4]


def test_all_visitors_together_stay_within_the_budget(monkeypatch):
    monkeypatch.setenv("SIGNAL_OR_NOISE_MEMORY_MB", "10")
    people = [Person(str(n)) for n in range(8)]
    for person in people:
        drawn_for(person, cache.compute, megabytes, upload("a"), 3)
    assert [results.bytes_of(person) // MB for person in people] == [0] * 5 + [3] * 3


def test_a_table_that_two_results_hold_counts_once():
    data = upload("a", MB)
    for n in range(3):
        cache.compute(work, data, n)
    assert results.bytes_of(ANN) // MB == 8


def test_the_footprint_agrees_with_pandas_and_sees_into_closures():
    rows = range(50_000)
    words = [f"word {n}" for n in rows]
    columns = {f"n{at}": np.arange(50_000.0) + at for at in range(200)}
    for frame in (
        pd.DataFrame({"text": words, "objects": pd.Series(words, dtype=object)}),
        pd.DataFrame(columns, copy=False),
    ):
        found = sum(footprint(lambda frame=frame: frame).values())
        assert found == pytest.approx(frame.memory_usage(deep=True).sum(), rel=0.15)


def test_long_work_on_a_large_table_lets_another_page_have_its_place(monkeypatch):
    monkeypatch.setattr(jobs, "_LONG_SECONDS", 0)
    monkeypatch.setattr(jobs, "_places_for_large", places := threading.Semaphore(1))

    def another_page(_):
        calls.extend(["finish", "had a place" if places.acquire(blocking=False) else "had none"])

    cache.compute(on_a_table, pd.DataFrame(np.ones((2, cache.LARGE_COLUMNS + 1))), progress=another_page)
    assert "had a place" in calls


def on_a_table(frame, progress):
    return until_told(1, progress=progress)
