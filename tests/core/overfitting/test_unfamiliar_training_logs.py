"""Training logs with other names for their scores and their epochs."""

import numpy as np
import pandas as pd
import pytest

from stats_core import overfitting

EPOCHS = np.arange(1, 41)
TRAIN = np.exp(-EPOCHS / 8)
VALID = TRAIN + 0.1 + np.maximum(EPOCHS - 15, 0) * 0.015
BEST = VALID.argmin() + 1


@pytest.mark.parametrize(
    ("training", "validation", "sign"),
    [
        ("train_kappa", "val_kappa", -1),
        ("train_acc1", "test_acc1", -1),
        ("train_neg_log_loss", "val_neg_log_loss", -1),
        ("train_hinge", "val_hinge", 1),
        ("validation_0-logloss", "validation_1-logloss", 1),
        ("trainloss", "valloss", 1),
        ("Mất mát huấn luyện", "Mất mát kiểm định", 1),
    ],
)
def test_scores_are_paired_and_read_the_right_way_up(training, validation, sign):
    log = pd.DataFrame({"epoch": EPOCHS, training: sign * TRAIN, validation: sign * VALID})
    found = overfitting.diagnose_log(log)
    assert (found.verdict, found.best_epoch, found.columns.training) == ("overfitting", BEST, (training,))


def test_what_a_metric_leaves_out_does_not_turn_it_round():
    log = pd.DataFrame({"epoch": EPOCHS, "val_dice_no_background": 1 - VALID / 2})
    assert overfitting.analyze(log).best_epoch == BEST


def test_a_spread_is_no_score():
    log = {"train-rmse-std": TRAIN, "train-rmse-mean": TRAIN, "test-rmse-std": TRAIN, "test-rmse-mean": VALID}
    assert overfitting.diagnose_log(pd.DataFrame(log)).columns.validation == ("test-rmse-mean",)


@pytest.mark.parametrize("counter", ["epoch", "epoch_num", "steps", "trainer/global_step"])
def test_the_best_epoch_is_numbered_as_in_the_log(counter):
    log = pd.DataFrame({counter: EPOCHS * 100, "loss": TRAIN, "val_loss": VALID})
    assert overfitting.diagnose_log(log).best_epoch == BEST * 100
    assert overfitting.diagnose_log(log.set_index(counter)).best_epoch == BEST * 100


def test_a_blank_date_is_no_point():
    days = pd.Series([*pd.date_range("2025", periods=39), pd.NaT])
    assert overfitting.degree_curve(days, VALID).n == 39


def test_a_log_may_train_on_one_metric_and_validate_on_another():
    assert overfitting.suits(
        overfitting.log_example().rename(columns={"val_loss": "val_rmse"}).eval("loss = loss / 99")
    )
