import numpy as np
import pandas as pd
import pytest

from stats_core.latency.requests import Split
from stats_core.latency.sample import Sample
from tests.support import Visit

TIMES = np.random.default_rng(0).lognormal(3, 0.5, (3, 1000))


def csv(name, **columns):
    return name, pd.DataFrame(columns).to_csv(index=False).encode()


def test_it_opens_on_the_lesson_and_outliers_drag_the_mean():
    visit = Visit("latency")
    assert "within 20.3 ms" in visit.verdict and "variance 153.7" in visit.text
    assert "mean from 22.9 ms to 51.4 ms" in visit.set(outliers=30, log=True).verdict


@pytest.mark.parametrize(
    ("link", "words"),
    [
        ({"view": "time"}, "look like a warm-up"),
        ({"view": "time", "warmup": 1e7}, "covers the whole run"),
        ({"view": "groups", "rank": 50}, "“/checkout” is the slowest, with a p50"),
        ({"view": "target", "limit": 200, "share": 99}, "Target missed"),
        ({"view": "target", "limit": 1e15, "share": 2}, "Target met"),
        ({"view": "compare", "margin": 0}, "It is slower"),
        ({"outliers": "many", "rule": "guess"}, "within 20.3 ms"),
    ],
)
def test_links(link, words):
    assert words in Visit("latency", **link).verdict


def test_real_files_are_recognised_as_they_are_swapped(data):
    visit = Visit("latency").upload(data / "latency/jmeter_report.csv")
    for words in ("Median 232 ms", "Read as JMeter: elapsed in ms", "255 requests, 3 failed"):
        assert words in visit.text
    assert "255 requests. Failures are not recorded" in visit.set(outcome=[]).text
    assert "As reported" in visit.upload(data / "latency/locust_stats.csv").verdict
    assert "summaries, not single requests" in visit.set(view="target").verdict
    assert "column" in visit.set(view="describe").upload(data / "latency/azure_llm_conv.csv").questions
    assert "ContextTokens with no unit given" in visit.confirm(column="ContextTokens").text


def test_two_files_are_compared_once_both_have_a_unit():
    visit = Visit("latency", view="compare").upload(csv("old.csv", latency_ms=TIMES[0]))
    assert "Add a second file" in visit.verdict
    visit.upload(csv("old.csv", latency_ms=TIMES[0]), csv("new.csv", latency=TIMES[1] / 500))
    assert list(visit.questions) == ["after_unit"]
    assert "It is slower" in visit.confirm().verdict


def test_numbered_files_are_runs_and_a_choice_outlasts_another_upload():
    runs = [
        (f"{side}_{at}.csv", TIMES[at] * factor)
        for side, factor in (("before", 1), ("after", 2))
        for at in range(3)
    ]
    visit = Visit("latency", view="compare").upload(*(csv(name, latency_ms=times) for name, times in runs))
    assert "It is slower" in visit.verdict and "Runs before: 3. Runs after: 3." in visit.text
    verdict = visit.set(before=["before_0.csv"], after=["after_1.csv"]).verdict
    assert visit.add(csv("later.csv", latency_ms=TIMES[0] * 3)).verdict == verdict
    assert visit.add(csv("people.csv", person=["An", "Binh"], age=[30, 40])).verdict == verdict


def test_a_warmup_stays_with_its_file():
    visit = Visit("latency").upload(csv("long.csv", latency_ms=TIMES[0]))
    assert "500 requests. Failures" in visit.set(skip=500).text
    assert "100 requests. Failures" in visit.add(csv("short.csv", latency_ms=TIMES[1][:100])).text


def test_groups_of_one_file_are_compared():
    file = csv("all.csv", latency_ms=(TIMES * [[2], [1], [1]]).ravel(), build=np.repeat([7, 8, 9], 1000))
    visit = Visit("latency", view="compare").upload(file)
    assert "It is faster" in visit.confirm(before=["7"]).verdict
    assert "Cannot tell yet" in visit.set(before=["8"]).verdict


@pytest.mark.parametrize("view", ["describe", "time", "target", "compare"])
def test_a_new_look_does_not_touch_the_rows(monkeypatch, view):
    visit = Visit("latency", view=view).upload(*(csv(f"v{at}.csv", latency_ms=TIMES[at]) for at in range(2)))
    verdict = visit.verdict
    monkeypatch.setattr(Sample, "_slower_than", None)
    monkeypatch.setattr(Split, "share", None)
    assert visit.set(log=True).verdict == verdict


def test_files_that_arrive_in_alphabetical_order_are_compared_from_before_to_after():
    files = csv("after.csv", latency_ms=TIMES[0] * 2), csv("before.csv", latency_ms=TIMES[1])
    visit = Visit("latency", view="compare").upload(*files)
    assert "It is slower" in visit.verdict


def test_the_visitor_says_which_status_is_a_success():
    visit = Visit("latency").upload(csv("log.csv", latency_ms=TIMES[0], status=(np.arange(1000) < 100) * 1))
    assert "1,000 requests, 900 failed" in visit.confirm(success=["1"]).text
    assert "1,000 requests, 100 failed" in visit.set(success=["0"]).text


@pytest.mark.parametrize("view", ["describe", "target", "compare"])
@pytest.mark.parametrize("slow_start", [True, False])
def test_the_box_for_a_suggested_warmup_is_not_folded_away(view, slow_start):
    factor = np.where(slow_start & (np.arange(1000) < 120), 5, 1)
    files = (csv(f"v{at}.csv", latency_ms=TIMES[at] * factor) for at in range(2))
    visit = Visit("latency", view=view).upload(*files)
    folded = [box.label for fold in visit.app.main.expander for box in fold.number_input]
    assert ("look like a warm-up" in visit.text) == slow_start
    assert (visit.controls()["skip"].label in folded) != slow_start
