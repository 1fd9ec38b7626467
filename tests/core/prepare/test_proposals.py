"""Which steps files call for: settled, asked about, or left alone."""

import pandas as pd
import pytest

from stats_core import OpenQuestions, ab, models, prepare, read_table
from stats_core.prepare.files import companions
from stats_core.roles import as_table
from tests.core.prepare.exports import csv, simulate, workbook
from tests.support import check_renaming


def table(text):
    return read_table(text.replace(" / ", "\n").encode())


def rates(data, **given):
    ((_, lift),) = ab.analyze(data, **given).comparisons.items()
    return [lift.control.mean, lift.treatment.mean]


@pytest.mark.parametrize(
    "text",
    [
        "converted,Control,Test,Total / no,900,880,1780 / yes,100,120,220",
        "device,converted,A,B / pc,0,500,400 / pc,1,60,70 / phone,0,400,480 / phone,1,40,50",
        "Metric,Original,Variant / Visitors,1000,1000 / Conversions,100,120",
        "day,Control users,Control orders,Page B users,Page B orders / 1,600,55,500,70 / 2,400,45,500,50",
        'Metric,Group A,Group B / Users,"1,000","1,000" / Orders,100,120 / Lift,-,+20% / Significant,-,no',
        "Metric,Control,Test / Users,1000,1000 / Conversion rate,10%,12% / Winner,no,yes",
        "users_a,users_b,conversions_a,conversions_b / 1000,1000,100,120",
    ],
)
def test_groups_in_the_headings_become_rows_unasked(text):
    assert rates(prepare.table_for("ab", table(text))) == pytest.approx([0.1, 0.12])


@pytest.mark.parametrize(
    ("topic", "text"),
    [
        ("ab", "variant,users,conversions / control,1000,100 / test,1000,120"),
        ("ab", "treated,users,conversions / 0,1000,100 / 1,1000,120"),
        ("ab", "control,treatment,converted / 1,0,0 / 0,1,1 / 1,0,1 / 0,1,1"),
        ("ab", "payments,email,opened / 740,1,1 / 580,0,0 / 600,1,0 / 770,0,0"),
        ("ab", "control,converted / 1,0 / 0,1 / 1,1 / 0,1"),
        ("ab", "group,a,b,spend_before,spend_after / x,1,2,3,4 / y,2,3,4,5 / x,5,6,7,8 / y,1,1,2,3"),
        (
            "ab",
            "user_id,group,action,converted / 1,A,view,0 / 1,A,buy,1 / 2,B,view,0 / 3,B,view,0 / 3,B,buy,1",
        ),
        ("latency", "ttfb_ms,total_ms / 10,20 / 12,25 / 11,21"),
        ("latency", "InputTokens,OutputTokens / 10,20 / 12,25 / 11,21"),
        ("models", 'param_layers,score / "(10, 20, 30)",0.8 / "(5, 5, 5)",0.7'),
        ("models", 'model,accuracy,interval / a,0.8,"[0.7, 0.9]" / b,0.7,"[0.6, 0.8]"'),
    ],
)
def test_a_tidy_table_is_left_alone(topic, text):
    tidy = table(text)
    assert prepare.table_for(topic, tidy) is tidy


def test_ratings_by_group_may_be_counts_or_values():
    with pytest.raises(OpenQuestions) as asked:
        prepare.table_for("ab", table("rating,Control,Test / 1,20,10 / 2,30,30 / 3,50,60"))
    assert asked.value.questions[0].candidates == ("cross_table", "unpivot", "none")


def test_a_column_that_the_user_names_is_never_reshaped_away():
    wide = table("site,control,test / x,1.5,2.5 / x,2.5,3.5 / y,1.1,2.2 / y,1.2,2.3")
    assert prepare.understand(wide, topic="ab").steps
    assert not prepare.understand(wide, topic="ab", columns=["site", "test"]).require().steps
    assert not prepare.understand(wide, topic="ab", reshape="none").steps


def test_before_and_after_columns_are_settled_and_keep_their_unit():
    frame = prepare.table_for("latency", table("before_ms,after_ms / 10,20 / 12,25 / 11,")).frame
    assert frame.to_dict("list") == {
        "system": ["before_ms"] * 3 + ["after_ms"] * 2,
        "duration ms": [10, 12, 11, 20, 25],
    }


def test_a_row_for_nearly_everyone_is_joined_and_a_partial_list_is_asked_about():
    people, _, users = simulate(0)
    outcomes = users[["user_id", "converted"]].rename(columns={"user_id": "Customer ID"})
    joined = prepare.table_for("ab", {"outcomes": outcomes[::-1], "people": people})
    assert joined.frame["converted"].equals(users["converted"])
    with pytest.raises(OpenQuestions, match="How do these tables go together"):
        prepare.table_for("ab", {"people": people, "orders": outcomes.head(700)})


def test_the_table_with_every_user_is_the_main_one_beside_a_table_of_stores():
    orders = pd.DataFrame({"id_order": range(80), "client_id": [*range(1, 41)] * 2, "amount": 5.0})
    clients = pd.DataFrame({"client_id": range(1, 101), "flag": [0, 1] * 50, "store_id": [*range(10)] * 10})
    stores = pd.DataFrame({"store_id": range(8), "city": [*"abcdefgh"]})
    frame = prepare.table_for("ab", {"data": orders, "clients": clients, "stores": stores}).frame
    assert (len(frame), frame["has order"].sum(), frame["city"].count()) == (100, 40, 80)


def test_a_table_of_all_users_that_repeats_the_variant_is_not_the_assignments():
    people, _, users = simulate(0, users=300)
    everyone = users.assign(variant=users.variant.mask(users.index >= 200), age=30, plan="free")
    assert len(prepare.table_for("ab", {"everyone": everyone, "assigned": people.head(200)}).frame) == 200


def test_a_count_of_events_in_a_session_is_no_kind_of_event():
    people, orders, _ = simulate(0, users=300)
    sessions = orders[["user_id"]].assign(total_events=orders.index % 5 + 1)
    assert "session total_events" in prepare.table_for("ab", {"people": people, "sessions": sessions}).frame


def test_columns_that_a_step_carries_along_keep_their_spelling():
    steps = [prepare.Define("large", "price", "above", 1500), prepare.Drop(("note",))]
    cells = prepare.apply(table('price,note / "$1,200",a / "$2,400",b / n/a,c'), steps).cells()
    assert cells["price"].tolist() == ["$1,200", "$2,400", "n/a"]
    assert cells["large"].tolist()[:2] == [False, True]


def test_counters_of_different_things_are_not_matched():
    people = pd.DataFrame({"id": range(1, 101), "variant": ["A", "B"] * 50})
    orders = pd.DataFrame({"id": range(1, 41), "user_id": [*range(61, 81)] * 2})
    assert prepare.table_for("ab", {"users": people, "orders": orders}).frame["has order"].idxmax() == 60
    with pytest.raises(OpenQuestions) as asked:
        prepare.table_for(
            "ab", people.rename(columns={"id": "user_id"}), orders.set_axis(["event_id", "cart_id"], axis=1)
        )
    assert "no ID in common" in str(asked.value.questions[0].why)


def test_overlapping_exports_are_not_stacked_unasked():
    users = simulate(0)[2]
    assert len(prepare.table_for("ab", users.head(600), users.tail(600)).frame) == 1200
    with pytest.raises(OpenQuestions) as asked:
        prepare.table_for("ab", users.head(600), users)
    assert "count twice" in str(asked.value.questions[0].why)


def test_sheets_are_combined_only_where_one_is_not_enough_and_share_a_filter():
    people, orders, users = simulate(0, users=300)
    assert not prepare.understand(read_table(workbook(March=users, April=users)), topic="ab").require().steps
    both = prepare.table_for("ab", read_table(workbook(Orders=orders, Assignments=people)))
    assert both.frame["has order"].equals(users["converted"])
    halves = {
        "Control": users.head(150).drop(columns="variant"),
        "Test": users.tail(150).drop(columns="variant"),
    }
    filtered = read_table(workbook(**halves)).where("converted", one_of=[True])
    stacked = prepare.table_for("ab", filtered)
    assert (len(stacked.frame), len(stacked.whole.frame)) == (users["converted"].sum(), 300)


def test_another_upload_is_added_unasked_only_where_neither_is_of_use_alone():
    people, orders, users = (as_table(each) for each in simulate(0))
    others = as_table(users.frame.assign(user_id="x" + users.frame["user_id"]))
    assert companions({"orders": orders, "people": people}, "ab").settled
    assert not companions({"orders": orders, "people": people, "again": people}, "ab").settled
    for first, second in ((users, orders), (users, others)):
        offer = companions({"first": first, "second": second}, "ab")
        assert (offer.value, offer.settled) == (("second",), False)


def test_meaningless_names_give_the_same_rates_or_a_question():
    people, _, users = simulate(0, users=400)
    log = pd.concat([people.assign(event="view"), people[users["converted"]].assign(event="order")])

    def answer(frame, words):
        return sorted(rates(prepare.table_for("ab", read_table(csv(frame)))))

    expected = sorted(users.groupby("variant")["converted"].mean())
    log = log.drop(columns="assigned_at")
    assert answer(log, {}) == pytest.approx(expected)
    check_renaming(log, answer, pytest.approx(expected), seeds=range(6), columns=0.4, labels=0.3)


@pytest.mark.parametrize(
    ("files", "answers", "right"),
    [
        (["ab_side_by_side.csv"], {}, [109 / 300, 63 / 300]),
        (["ab_event_log.csv"], {}, [109 / 300, 63 / 300]),
        (["ab_blank_means_no.csv"], {}, [109 / 300, 63 / 300]),
        (["ab_crosstab.csv"], {"goal": "higher"}, [1500 / 2200, 1610 / 2250]),
        (["ab_sheet_per_group.xlsx"], {"users": "Clicks", "metric": "Enrollments"}, [0.22041, 0.18961]),
        (
            ["ab_file_per_group_control.csv", "ab_file_per_group_test.csv"],
            {"users": None},
            [480.786, 602.143],
        ),
        (["ab_assignments.csv.gz", "ab_orders.csv"], {"before": None}, [0.10067, 0.15629]),
        (
            ["ab_orders.csv", "ab_assignments.csv.gz"],
            {"metric": "order amount", "before": None},
            [3.83804, 6.46344],
        ),
    ],
)
def test_the_cases_of_experiments(cases, files, answers, right):
    prepared = prepare.table_for("ab", *(cases / name for name in files))
    assert rates(prepared, **answers) == pytest.approx(right, rel=1e-4)


def test_the_cases_of_models_and_latency(cases):
    spreads = models.analyze(prepare.table_for("models", cases / "models_mean_sd_cells.csv"), goal="higher")
    assert (spreads.ranking[0], spreads.n) == ("ResNet", 12)
    lists = models.analyze(prepare.table_for("models", cases / "models_list_cells.csv"))
    assert lists.ranking[0] == "Boosting"
    runs = prepare.table_for("latency", cases / "hyperfine.json").frame.groupby("command")["times"]
    assert runs.mean().tolist() == pytest.approx([1.30715, 1.00212])
    systems = prepare.table_for("latency", cases / "latency_column_per_system.csv", reshape="unpivot")
    assert systems.frame["system"].value_counts().to_dict() == {"docker": 16, "nanos": 16}


def test_columns_that_end_in_short_names_of_groups_are_the_groups():
    frame = pd.DataFrame({"tier": ["low", "high"] * 20, "score_con": range(40), "score_exp": range(5, 45)})
    found = ab.understand(prepare.table_for("ab", frame))
    assert found.table.frame.groupby("group")["value"].mean().tolist() == [19.5, 24.5]
    assert found.answers["arm"].guess.settled
