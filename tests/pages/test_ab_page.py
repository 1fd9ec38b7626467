import re

import pytest

from signal_or_noise.reports.blocks import EXAMPLE_MARK
from stats_core import ab
from tests.support import NOT_A_NUMBER, Visit

EARLY = {"a_users": 4500, "a_conversions": 225, "b_users": 4500, "b_conversions": 270}


def role(visit, name, value):
    """Set a role's control. The plan has controls of the same names."""
    widgets = [*visit.app.selectbox, *visit.app.multiselect]
    next(each for each in widgets if re.match(rf"ab/{name}/[0-9a-f]{{40}}", each.key or "")).set_value(value)
    return visit.run()


def upload(frame, **link):
    return Visit("ab", view="file", **link).upload(("test.csv", frame.to_csv(index=False).encode()))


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


def test_any_file_added_beside_the_plan_can_be_read_from_there():
    rows = "".join(f"{'xy'[row % 2]},{row % 7}\n" for row in range(200))
    visit = Visit("ab").upload(("mail.csv", f"letter,spend\n{rows}".encode()))
    assert "how to read “mail.csv”" in visit.click("Read my file").text


def test_the_example_plan_applies_only_when_asked_for():
    visit = Visit("ab").set(view="counts").set(**EARLY)
    assert "Ship it" in visit.verdict
    assert "No plan is applied" in visit.text
    assert "Keep running" in visit.set(view="plan").click("against this plan").verdict


@pytest.mark.parametrize("change", [{}, {"split": "50/50"}])
def test_a_plan_with_the_examples_numbers_is_a_plan(change):
    made = Visit("ab").set(**change)
    for visit in (Visit("ab", **made.link), *[made] * bool(change)):
        assert "Keep running" in visit.set(view="counts").set(**EARLY).verdict
        assert "14% of 62,468 planned users" in visit.text


def test_a_plan_for_a_rate_still_ends_a_test_of_revenue():
    visit = upload(ab.checkout_example(9000), planned="yes")
    assert "Keep running" in role(visit, "metric", "revenue").verdict
    assert "another kind of metric" in visit.text


def test_example_counts_say_so_until_every_group_is_typed():
    visit = Visit("ab", view="counts")
    assert str(EXAMPLE_MARK) in visit.text
    assert str(EXAMPLE_MARK) in visit.set(a_users=31_234, a_conversions=1562).text
    assert str(EXAMPLE_MARK) not in visit.set(b_users=31_234, b_conversions=1740).text


def test_guardrails_outlive_a_change_of_the_primary_metric():
    frame = ab.checkout_example()
    frame["visits"] -= frame["variant"] != "control"
    visit = role(upload(frame), "must_not_fall", ["visits", "revenue"])
    harmful = visit.verdict
    assert re.search(r"Harmful.*guardrail “visits” by −1\.02 .*, or −25\.5%", harmful)
    assert "Improved" in visit.text
    assert role(role(visit, "metric", "visits"), "metric", "converted").verdict == harmful


def test_typed_groups_that_are_uneven_by_plan_take_one_click():
    visit = Visit("ab", view="counts", a_users=9000, a_conversions=450, b_users=1000, b_conversions=80)
    assert "Sample ratio mismatch" in visit.verdict
    assert "Ship it" in visit.click("planned as").verdict
    assert visit.link["split"] == "90/10"


def test_what_the_meeting_asks():
    text = Visit(
        "ab",
        view="counts",
        a_users=10_000,
        a_conversions=500,
        b_users=10_000,
        b_conversions=600,
        value=40,
        yearly=10**6,
    ).text
    for phrase in (
        "p-value 0.0019",
        "Chance it is better over 99.9%",
        "worth +400,000 (+147,000 to",
        "overstate",
    ):
        assert phrase in text


@pytest.mark.parametrize("example", ["users", "summary"])
def test_an_example_is_read_alike_under_its_vietnamese_names(example):
    text = Visit("ab", view="file", example=example, lang="vi").text
    assert "chuyển đổi” thay đổi +1,30" in text
    assert "doanh thu" in text
    assert not re.search("convert|conversions|revenue|user_id", text)


def test_the_link_of_a_plan_opens_the_calculator_without_a_complaint():
    assert "no effect here" not in Visit("ab", **Visit("ab").link | {"view": "counts"}).text


def test_pinned_scenarios_are_in_the_link():
    visit = Visit("ab").click("Pin this").set(lift=20.0, split="90/10").click("Pin this").set(lift=5.0)
    text = Visit("ab", **visit.link).text
    assert text == visit.text
    assert re.search(r"Pinned 1 .*62,468 .* Pinned 2 .*\+20% relative.* 90% and 10%.* Now", text)
    assert "Pinned" not in visit.click("Unpin").click("Unpin").text
    assert "cannot be read" in Visit("ab", pinned='[{"baseline":"x"}]').text


def test_an_impossible_input_gets_one_sentence_and_keeps_the_controls():
    visit = Visit("ab", rate=95)
    assert "104.5%" in visit.verdict
    assert "per group" in visit.set(rate=50.0).verdict


def test_real_files_one_after_the_other(data):
    visit = Visit("ab", view="file").upload(data / "experiments/cookie_cats.csv")
    assert list(visit.questions) == ["control", "metric"]
    assert "−0.82 points (−1.33 to −0.31)" in visit.confirm().verdict
    assert "+0.82 points" in role(visit, "control", "gate_40").verdict
    role(visit.upload(data / "experiments/hillstrom_email.csv").confirm(), "metric", "spend")
    assert "+0.77" in visit.verdict
    assert "“Mens E-Mail” changes “spend” by +0.77" in visit.confirm().verdict
    assert "spend" not in str(visit.link)


def test_blanks_are_asked_about_and_a_harm_should_fall():
    frame = ab.checkout_example()[["variant", "converted"]].rename(columns={"converted": "churned"})
    visit = upload(frame.replace({"churned": {0: None}}))
    assert list(visit.questions) == ["blanks_as_zero"]
    assert "Harmful" in visit.confirm().verdict


def test_with_only_the_direction_open_the_change_is_shown_and_takes_no_side():
    visit = upload(ab.checkout_example()[["variant", "converted"]].rename(columns={"converted": "flagged"}))
    assert "by +1.3 points" in visit.verdict
    assert "Ship" not in visit.text
    assert "Harmful" in visit.confirm(goal="lower").verdict


def test_the_link_of_a_plan_from_a_history_file_gives_the_same_plan():
    content = ab.checkout_example(3000, rng=1).to_csv(index=False).encode()
    visit = Visit("ab", history=1).upload(("past.csv", content)).set(column="revenue")
    assert "“revenue”" in visit.text
    assert Visit("ab", **visit.link).verdict == visit.verdict
    total = re.search(r"([\d,]+) in all", visit.verdict)[1]
    assert f"of {total} planned users" in visit.set(view="counts").text


@pytest.mark.slow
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
    assert "Inconclusive" in visit.confirm(running_totals="True").verdict
    assert "9,900 users" in visit.text
    assert "The rows are running totals" in visit.text
    assert "14,900 users" in role(visit, "running_totals", "False").text


@pytest.mark.parametrize(
    ("link", "applied"),
    [({"lift": 10}, False), ({"lift": 5}, True), ({"lift": 5, "from": "5_50_80_5_3000_80"}, False)],
)
def test_a_link_that_leaves_the_plan_to_its_numbers_keeps_its_meaning(link, applied):
    visit = Visit("ab", view="counts", planned="auto", **link)
    assert ("Judged against a plan" in visit.text) == applied
    assert Visit("ab", **visit.link).text == visit.text


def test_files_added_beside_the_calculator_get_their_own_verdict():
    users = ab.checkout_example(4000).rename_axis("row").reset_index()
    assigned = users[["row", "variant"]].rename(columns={"row": "user_id"})
    orders = assigned[users.converted == 1][["user_id"]].assign(amount=20)
    files = [
        (f"{name}.csv", each.to_csv(index=False).encode())
        for name, each in (("users", assigned), ("orders", orders))
    ]
    visit = Visit("ab").set(view="counts").upload(*files)
    assert "“has order”" in visit.verdict
    assert "“has order”" not in visit.set(view="counts").verdict
    assert "“has order”" in visit.set(view="plan").click("against this plan").verdict
