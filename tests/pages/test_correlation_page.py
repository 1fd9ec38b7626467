import pytest

from tests.support import NOT_A_NUMBER, Visit

VIEWS = ["heatmap", "pair", "target", "drop"]


def test_the_page_opens_on_the_lesson_and_noise_parts_the_near_copies():
    visit = Visit("correlation")
    assert "You can drop “feature_2”" in visit.text
    assert "can drop" not in visit.set(noise=5.0).text
    assert "feature_2 = 2 × feature_0" in visit.set(noise=0.0).text


def test_penguins_through_every_view(data):
    visit = Visit("correlation").upload(data / "tables/penguins.csv")
    for part in ("flipper_length_mm", "body_mass_g", "r = 0.871", "n = 342"):
        assert part in visit.verdict
    visit.set(view="pair", x="bill_length_mm", y="bill_depth_mm")
    assert "r = −0.235" in visit.verdict
    assert visit.controls()["by"].value == "species"
    assert "“flipper_length_mm” is the column most closely" in visit.set(view="target").verdict
    assert "Keep every column" in visit.set(view="drop").verdict


def test_a_doubtful_code_is_asked_about():
    rows = [f"{9999 if at < 4 else at % 5 + 1},{at % 5 + at % 3}" for at in range(60)]
    visit = Visit("correlation").upload(("ratings.csv", "\n".join(["rating,spend", *rows]).encode()))
    assert visit.questions
    assert "n = 56" in visit.confirm().verdict


def test_an_answer_about_a_code_holds_for_the_next_file_but_not_for_a_new_code():
    def week(name, code, gaps):
        rows = [f"{code if at < gaps else at % 5 + 1},{at % 5 + at % 3}" for at in range(60)]
        return name, "\n".join(["rating,spend", *rows]).encode()

    visit = Visit("correlation").upload(week("one.csv", 9999, 4)).confirm()
    assert "n = 53" in visit.upload(week("two.csv", 9999, 7)).verdict
    assert visit.upload(week("three.csv", 8888, 7)).questions


def test_the_target_is_not_dropped():
    visit = Visit("correlation", example="shop", view="target").set(target="all_visits")
    assert "all_visits" not in visit.set(view="drop").verdict


@pytest.mark.parametrize(
    ("link", "phrase"),
    [
        ({"view": "drop", "vif": 1000}, "Keep every column"),
        ({"view": "pair", "method": "kendall"}, "rise together"),
    ],
)
def test_links_restore_controls_at_their_limits(link, phrase):
    assert phrase in Visit("correlation", **link).verdict


@pytest.mark.parametrize(
    "content",
    [
        b"a,b\n1,2\n",
        b"a\n1\n2\n4\n",
        b"a,b\n1,\n1,\n1,\n",
        b"a,b\n1,2\n2,4\n3,6\n",
        b"a,b,c\n1,,1\n2,,inf\n,3,\n,4,2\n",
        b"a,b\nx,p\nx,p\ny,q\ny,q\nx,q\n",
        b"a,b\nx,1\nx,2\ny,3\ny,5\nx,2\n",
    ],
)
def test_awkward_tables_get_a_sentence_in_every_view(content):
    visit = Visit("correlation").upload(("odd.csv", content))
    for view in VIEWS:
        assert "feature_" not in visit.set(view=view).verdict
        assert not NOT_A_NUMBER.search(visit.text)


def test_the_target_outlasts_leaving_out_another_column():
    visit = Visit("correlation", example="shop", view="target").set(target="discount")
    assert "related to “discount”" in visit.set(skip=["rating"]).verdict
