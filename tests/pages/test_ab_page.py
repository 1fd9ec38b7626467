import pytest

from signal_or_noise.web.views.ab import design
from stats_core import ab
from tests.support import NOT_A_NUMBER, Visit


def press(visit, label):
    next(button for button in visit.app.button if label in button.label).click()
    return visit.run()


def test_it_opens_on_the_lessons_plan_and_a_link_keeps_its_end_date():
    visit = Visit("ab", start="2027-03-01")
    assert "31,234 users per group" in visit.verdict
    assert "until 21 Mar 2027" in visit.verdict
    assert "5.0% → 5.5% (+0.5 points, +10% relative)" in visit.verdict


def test_the_plan_carries_over_to_the_readout_and_into_its_link():
    visit = Visit("ab").set(lift=5.0).set(view="counts")
    assert "Keep running" in visit.verdict
    link = dict(visit.app.query_params)
    assert Visit("ab", **{name: "".join(value) for name, value in link.items()}).verdict == visit.verdict
    assert "Ship it" in visit.set(planned="no").verdict


def test_the_example_plan_applies_only_when_asked_for():
    visit = Visit("ab", view="counts", a_users=10_000, a_conversions=500, b_users=10_000, b_conversions=580)
    assert "Ship it" in visit.verdict
    assert "Keep running" in press(visit.set(view="plan"), "against this plan").verdict


def test_example_counts_say_so_until_every_group_is_typed():
    visit = press(Visit("ab"), "against this plan")
    assert "example numbers" in visit.text
    assert "example numbers" in visit.set(a_conversions=1500).text
    assert "example numbers" not in visit.set(b_conversions=1600).text


def test_an_impossible_input_gets_one_sentence_and_keeps_the_controls():
    visit = Visit("ab", rate=95)
    assert "104.5%" in visit.verdict
    assert "per group" in visit.set(rate=50.0).verdict


def test_real_files_one_after_the_other(data):
    visit = Visit("ab", view="file").upload(data / "experiments/cookie_cats.csv")
    assert "−0.82 points (−1.33 to −0.31)" in visit.verdict
    assert "+0.82 points" in visit.set(control="gate_40").verdict
    visit.upload(data / "experiments/hillstrom_email.csv").set(main="spend")
    assert "“Mens E-Mail” changes “spend” by +0.77" in visit.verdict
    assert "spend" not in str(dict(visit.app.query_params))


def test_blanks_are_asked_about_and_a_bad_sounding_metric_should_fall():
    frame = ab.checkout_example()[["variant", "converted"]].rename(columns={"converted": "churned"})
    content = frame.replace({"churned": {0: None}}).to_csv(index=False).encode()
    visit = Visit("ab", view="file").upload(("test.csv", content))
    assert "Do blanks mean zero?" in visit.text
    assert "Harmful" in visit.set(zero=True).verdict


def test_a_history_file_sizes_the_plan_and_can_be_kept_in_the_link():
    visit = Visit("ab", history=1).set(column="revenue")
    weeks = visit.verdict.partition("Run it for")[2][:20]
    assert "“revenue”" in visit.text
    assert weeks in press(visit, "Keep these numbers").verdict
    assert visit.controls()["mean"].value == pytest.approx(ab.checkout_example().revenue.mean(), rel=1e-4)


@pytest.mark.parametrize(
    "link",
    [
        {"view": "plan", "looks": 2},
        {"view": "plan", "metric": "average", "solve": "power"},
        {"view": "counts", "planned": "yes"},
        {"view": "formulas"},
    ],
    ids=str,
)
def test_every_number_at_its_limits(link):
    visit = Visit("ab", **link)
    for name, control in visit.controls().items():
        if control.type in ("number_input", "slider") and (link["view"] != "counts" or "_" in name):
            start = control.value
            for limit in (control.min, control.max):
                assert not NOT_A_NUMBER.search(visit.set(**{name: type(start)(limit)}).text), (name, limit)
            visit.controls()[name].set_value(start)


def test_rows_that_may_be_running_totals_are_asked_about():
    content = b"variant,week,users,orders\nA,1,5000,250\nB,1,5000,280\nA,2,9900,500\nB,2,9900,556\n"
    visit = Visit("ab", view="file").upload(("weeks.csv", content))
    assert "may be running totals" in visit.verdict
    assert "Inconclusive" in visit.set(running="1").verdict
    assert "9,900 users" in visit.text
    assert "The rows are running totals" in visit.text
    assert "14,900 users" in visit.set(running="0").text


@pytest.mark.parametrize("lift", [10.0, 5.0])
def test_a_link_keeps_its_meaning_when_the_example_plan_changes(lift, monkeypatch):
    before = Visit("ab", view="counts").set(lift=lift)
    assert ("No plan is applied" in before.text) == (lift == 10)
    released = {name: text for name, text in before.link.items() if name != "from"}
    monkeypatch.setattr(design, "EXAMPLE", design.EXAMPLE._replace(lift=5.0))
    for link in (before.link, released):
        assert Visit("ab", **link).text == before.text
    fresh = Visit("ab", view="counts")
    assert "No plan is applied" in fresh.text
    assert Visit("ab", **fresh.link).text == fresh.text
