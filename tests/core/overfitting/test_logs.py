import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stats_core import InputError, overfitting, read_table
from stats_core.overfitting import LogColumns, diagnose_log, log_example

SHAPES = {
    "overfitting": log_example(),
    "plateau": overfitting.plateau_log_example(),
    "improving": overfitting.improving_log_example(),
}
RUN = SHAPES["overfitting"]
BEST = RUN["epoch"][RUN["val_loss"].idxmin()]


@pytest.mark.parametrize("name", ["keras_csvlogger_fer2013.log", "lightning_metrics.csv"])
def test_real_logs(data, expected, name):
    frame, right = read_table(data / "training" / name).frame, expected[f"training/{name}"]
    result = diagnose_log(frame)
    assert overfitting.suits(frame)
    assert (result.epochs, result.best_epoch, result.verdict) == (
        right["epochs"],
        right["best_epoch"],
        "plateau",
    )
    scores = [result.best_value, result.last_value, result.last_training]
    assert scores == pytest.approx([right["best_val"], right["last_val"], right["last_train"]])
    assert not result.notes


def test_no_other_real_file_looks_like_a_log(data):
    paths = [
        *(data / "tables").iterdir(),
        *(data / "models").glob("*.csv"),
        data / "latency/jmeter_report.csv",
    ]
    assert [path.name for path in paths if overfitting.suits(read_table(path).frame)] == []


@pytest.mark.parametrize("verdict", SHAPES)
def test_one_bad_epoch_anywhere_does_not_flip_the_verdict(verdict):
    assert diagnose_log(SHAPES[verdict]).verdict == verdict
    for row in (10, 35, 50, 57, 58, 59):
        spiked = SHAPES[verdict].copy()
        spiked.loc[row, "val_loss"] += 3
        assert diagnose_log(spiked).verdict == verdict


@pytest.mark.parametrize("verdict", SHAPES)
def test_one_lucky_epoch_does_not_flip_the_verdict(verdict):
    for row in (35, 50, 59):
        lucky = SHAPES[verdict].copy()
        lucky.loc[row, "val_loss"] -= 0.4
        assert diagnose_log(lucky).verdict == verdict


@settings(max_examples=30)
@given(st.integers(0, 999), st.integers(5, 400), st.sampled_from([0, 0.5]), st.sampled_from([1e-9, 1e9]))
def test_row_order_units_and_direction_change_nothing(seed, epochs, relapse, unit):
    frame = log_example(epochs=epochs, relapse=relapse, rng=seed)
    result = diagnose_log(frame)
    turned = pd.DataFrame(
        {"epoch": frame["epoch"], "acc": 1 - frame["loss"] / 2, "val_acc": 1 - frame["val_loss"] / 2}
    )
    for other in (frame.sample(frac=1, random_state=seed), frame * [1, unit, unit], turned):
        same = diagnose_log(other)
        assert (same.verdict, same.best_epoch) == (result.verdict, result.best_epoch)
    assert result.setback.value in result.setback
    assert result.verdict != "overfitting" or result.setback.low > 0 or epochs < 12


@pytest.mark.parametrize(
    ("losses", "verdict"),
    [
        ([0.9, 0.6, 0.5, 0.45, 0.47, 0.52, 0.58, 0.66], "overfitting"),
        (np.linspace(0.5, 1, 20), "overfitting"),
        ([1, 0.8, 0.65, 0.55, 0.48, 0.43], "improving"),
        ([0.3] * 40, "plateau"),
        ([0.0] * 40, "plateau"),
        (0.5 + np.exp(-np.arange(100) / 5), "plateau"),
        ([0.38, 0.3, 0.29, 0.31, 0.35, 0.41], "overfitting"),
        ([0.38, 0.3, 0.29, 0.295, 0.3, 0.305], "too_short"),
        ([0.5, 0.4, 0.45], "too_short"),
        ([0.5], "too_short"),
    ],
)
def test_short_and_noiseless_logs(losses, verdict):
    assert diagnose_log(pd.DataFrame({"val_loss": losses})).verdict == verdict


def test_a_short_log_whose_training_rises_too_is_diverging():
    losses = [0.38, 0.3, 0.29, 0.31, 0.35, 0.41]
    assert diagnose_log(pd.DataFrame({"loss": losses, "val_loss": losses})).verdict == "diverging"


def test_a_nearly_proved_change_is_never_called_a_plateau():
    verdicts = []
    for seed in range(40):
        losses = np.linspace(1, 0.7, 50) + np.random.default_rng(seed).normal(0, 0.05, 50)
        found = diagnose_log(pd.DataFrame({"val_loss": losses}))
        if found.progress.low > -0.2 * found.progress.value:
            verdicts.append(found.verdict)
    assert set(verdicts) == {"improving", "too_short"}


def test_overfitting_after_a_drop_in_the_learning_rate():
    losses = np.r_[np.full(50, 1.0), np.linspace(0.6, 0.7, 40)] + np.random.default_rng(0).normal(0, 0.01, 90)
    assert diagnose_log(pd.DataFrame({"val_loss": losses})).verdict == "overfitting"


@pytest.mark.parametrize("growth", [1.15, 3])
def test_training_that_gets_worse_too_is_not_overfitting(growth):
    rise = np.r_[np.zeros(40), 0.1 * growth ** np.arange(20.0)]
    level = SHAPES["plateau"]
    assert (
        diagnose_log(level.assign(loss=level["loss"] + rise, val_loss=level["val_loss"] + rise)).verdict
        == "diverging"
    )


@pytest.mark.parametrize(("jump", "verdict"), [(0.3, "too_short"), (1, "overfitting")])
def test_a_jump_that_stays_is_no_plateau(jump, verdict):
    level = SHAPES["plateau"]
    assert (
        diagnose_log(level.assign(val_loss=level["val_loss"] + jump * (level["epoch"] > 50))).verdict
        == verdict
    )


@pytest.mark.parametrize("value", [np.nan, np.inf])
@pytest.mark.parametrize(
    ("columns", "first"), [(["loss", "val_loss"], 21), (["loss", "val_loss"], 60), (["val_loss"], 21)]
)
def test_a_loss_that_stops_being_a_number_is_a_breakdown(value, columns, first):
    broken = SHAPES["improving"].copy()
    broken.loc[broken["epoch"] >= first, columns] = value
    result = diagnose_log(broken)
    assert (result.verdict, result.broke_at) == ("broke_down", first)


def test_an_epoch_that_is_not_validated_yet_or_a_closing_test_is_no_breakdown():
    assert diagnose_log(RUN.assign(val_loss=RUN["val_loss"][:-1])).broke_at is None
    assert diagnose_log(RUN.assign(val_loss=RUN["val_loss"][:-4:5])).broke_at is None
    assert diagnose_log(pd.concat([RUN, pd.DataFrame({"epoch": [61], "test_loss": 0.9})])).broke_at is None


def test_yolo_losses_are_added_up():
    frame = pd.DataFrame({"epoch": RUN["epoch"], "time": 1.0, "metrics/mAP50-95(B)": 0.4, "lr/pg0": 0.01})
    for part in ("box", "cls", "dfl"):
        frame[f"train/{part}_loss"], frame[f"val/{part}_loss"] = RUN["loss"], RUN["val_loss"]
    result = diagnose_log(frame)
    assert (result.verdict, result.best_epoch) == ("overfitting", BEST)
    assert result.best_value == pytest.approx(3 * RUN["val_loss"].min())


def test_transformers_history_with_separate_rows_and_a_closing_summary():
    rows = [
        row
        for epoch, loss, validation in RUN.to_numpy()
        for row in (
            {"epoch": epoch / 4, "loss": loss},
            {"epoch": epoch / 4, "eval_loss": validation, "eval_runtime": 3},
        )
    ]
    result = diagnose_log(pd.DataFrame([*rows, {"epoch": 15, "train_loss": 0.7}]))
    assert (result.columns.training, result.best_epoch, result.verdict) == (
        ("loss",),
        BEST / 4,
        "overfitting",
    )


@pytest.mark.parametrize(
    "names",
    [
        ("Epoch", "Training Loss", "Validation Loss"),
        ("iter", "train-rmse", "test-rmse"),
        ("step", "lossTrain", "lossVal"),
    ],
)
def test_other_spellings(names):
    frame = RUN.set_axis(names, axis=1)
    assert overfitting.suits(frame)
    assert diagnose_log(frame).columns == LogColumns((names[2],), (names[1],), names[0])


def test_a_column_that_names_the_phase():
    frame = RUN.rename(columns={"loss": "Train", "val_loss": "Valid"}).melt("epoch", var_name="split")
    result = diagnose_log(frame.rename(columns={"value": "loss"}))
    assert (result.verdict, result.best_epoch, result.runs) == ("overfitting", BEST, 1)
    assert result.last_training == RUN["loss"].iloc[-1]


def test_runs_appended_to_one_file_stay_apart():
    frame = pd.concat([RUN, SHAPES["improving"]], ignore_index=True)
    last, first = diagnose_log(frame), diagnose_log(frame, run=1)
    assert (last.runs, last.run, last.verdict, first.verdict) == (2, 2, "improving", "overfitting")


def test_repeated_epochs_are_averaged_with_a_note():
    result = diagnose_log(RUN.assign(epoch=RUN.index // 2))
    assert result.epochs == 30
    assert "averaged" in str(result.notes[0])


@pytest.mark.parametrize(
    ("frame", "options", "cause"),
    [
        (pd.DataFrame(), {}, "validation score"),
        (RUN[["epoch", "loss"]], {}, "validation score"),
        (RUN.head(0), {}, "no epoch"),
        (RUN.assign(val_loss=np.nan), {}, "validation score"),
        (RUN, {"run": 2}, "“2” cannot be used"),
        (RUN, {"columns": LogColumns(("missing",))}, "missing"),
    ],
)
def test_impossible_logs_name_the_cause(frame, options, cause):
    with pytest.raises(InputError, match=cause):
        diagnose_log(frame, **options)
