import json

import pytest

from stats_core import overfitting
from tests.support import NOT_A_NUMBER, Visit

AWKWARD = {
    "no rows": "epoch,loss,val_loss\n",
    "one row": "epoch,loss,val_loss\n1,0.5,0.6\n",
    "one column": "val_loss\n1\n2\n3\n4\n5\n6\n",
    "blank": "epoch,loss,val_loss\n" + "".join(f"{n},,\n" for n in range(9)),
    "constant": "epoch,loss,val_loss\n" + "1,1,1\n" * 9,
    "level": "epoch,loss,val_loss\n" + "".join(f"{n},0,0\n" for n in range(9)),
    "infinite": "epoch,loss,val_loss\n" + "".join(f"{n},inf,{n % 3}\n" for n in range(9)),
    "huge": "epoch,loss,val_loss\n" + "".join(f"{n},{n}e300,-{n % 4}e307\n" for n in range(9)),
    "tiny": "epoch,loss,val_loss\n" + "".join(f"{n},{n}e-300,{n % 4}e-300\n" for n in range(9)),
    "text": "a,b\nx,y\nz,w\n",
}


def slider(visit):
    return json.loads(visit.app.get("plotly_chart")[0].proto.spec)["layout"]["sliders"][0]


def test_it_opens_on_an_unmistakable_u():
    visit = Visit("overfitting")
    assert "Degree 3 predicts unseen points best" in visit.verdict
    labels = [step["label"] for step in slider(visit)["steps"]]
    assert all("too simple" in label for label in labels[:3])
    assert all("too flexible" in label for label in labels[6:])


def test_a_link_restores_the_scene_and_new_sample_moves_the_seed():
    link = {"points": 45, "noise": 0.5, "truth": "bump", "ridge": 0.0001, "seed": 77, "degree": 9}
    visit = Visit("overfitting", **link)
    curve = overfitting.scene_curve(overfitting.Scene(45, 0.5, "bump", 1e-4), rng=77)
    assert slider(visit)["active"] == 9
    assert f"{curve.cv_mse[9]:.3g}" in slider(visit)["steps"][9]["label"]
    next(button for button in visit.app.button if button.label == "New sample").click()
    assert visit.run().controls()["seed"].value == 78


@pytest.mark.parametrize(
    ("link", "words"),
    [
        ({"view": "bias", "points": 10, "degree": 15, "fits": 10}, "balances bias and variance"),
        ({"view": "lesson", "mistake": "both"}, "degree 1 seems best"),
        ({"view": "further", "folds": 2, "fold": 10, "fold_degree": 0}, "mean of folds"),
        ({"view": "further", "points": 10, "fold_degree": 15}, "too few points"),
        ({"view": "further", "scene": "learning", "learning_degree": 15, "noise": 0}, "to 300 points"),
        ({"view": "further", "scene": "descent", "descent_points": 25, "noise": 1}, "falls again"),
        ({"view": "data", "highest": 30}, "Degree 2 is enough"),
        ({"view": "log", "log": "plateau"}, "Plateau"),
    ],
)
def test_every_view(link, words):
    assert words in Visit("overfitting", **link).verdict


def test_an_uploaded_log_opens_its_view(data):
    visit = Visit("overfitting").upload(data / "training/keras_csvlogger_fer2013.log")
    assert "model from epoch 110 (Keras’s checkpoints call it 111)" in visit.run().verdict
    visit.set(validation=["val_acc"])
    assert "Best epoch 150" in visit.text


def test_a_box_moves_the_slider_of_your_data_for_the_keyboard():
    visit = Visit("overfitting", view="data")
    assert slider(visit)["active"] == 2
    assert slider(visit.set(start="12"))["active"] == 12
    assert slider(visit.set(highest=5))["active"] == 5


def test_any_two_columns(data):
    visit = Visit("overfitting", view="data").upload(data / "tables/penguins.csv")
    assert (visit.controls()["x"].value, visit.controls()["y"].value) == ("flipper_length_mm", "body_mass_g")
    assert "Rows 342" in visit.text
    assert "two different columns" in visit.set(x="body_mass_g").verdict


@pytest.mark.parametrize("view", ["data", "log"])
def test_awkward_tables_get_a_sentence(view):
    visit = Visit("overfitting", view=view)
    for name, text in AWKWARD.items():
        assert visit.upload((f"{name}.csv", text.encode())).verdict
        assert not NOT_A_NUMBER.search(visit.text), name
