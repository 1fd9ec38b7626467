import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from stats_core import InputError, batchnorm
from stats_core.batchnorm import layers, modes, race


def test_one_two_three_four():
    # torch 2.13.0's BatchNorm1d in float64.
    result = batchnorm.normalize([[1], [2], [3], [4]])
    train = [-1.341635419968927, -0.4472118066563091, 0.4472118066563089, 1.3416354199689269]
    evaluated = [0.7261809734485556, 1.694422271379963, 2.6626635693113707, 3.630904867242778]
    for output in (result.output, result.steps[-1]):
        assert output.ravel() == pytest.approx(train, rel=1e-12)
    for output in (result.eval_output, result.eval_by_hand):
        assert output.ravel() == pytest.approx(evaluated, rel=1e-12)
    assert [*result.running_mean, *result.running_var] == pytest.approx([0.25, 1.0666666666666667])
    assert result.mistaken[0, 0] == pytest.approx(-1.161886003931938)


@pytest.mark.parametrize(
    ("batch", "end"), [([1, 2], 0.9999800005999799), ([1, 1000], 0.99999999998), ([5, 5], 0)]
)
def test_a_batch_of_two_keeps_only_the_order(batch, end):
    assert batchnorm.normalize(batch).output.ravel() == pytest.approx([-end, end], abs=1e-11)


@settings(max_examples=25)
@given(st.integers(2, 40), st.floats(0, 1), st.floats(-3, 3), st.floats(-5, 5))
def test_the_hand_agrees_with_torch_in_any_row_order(rows, momentum, gamma, beta):
    x = np.random.default_rng(rows).normal(3, 9, (rows, 4))
    before = x.copy()
    result = batchnorm.normalize(x, momentum=momentum, gamma=gamma, beta=beta)
    assert result.largest_gap < 1e-9
    assert result.output.mean(axis=0) == pytest.approx([beta] * 4, abs=1e-9)
    assert batchnorm.normalize(x[::-1], gamma=gamma, beta=beta).output[::-1] == pytest.approx(
        result.output, abs=1e-9
    )
    assert (x == before).all()


@pytest.mark.parametrize(
    ("x", "options", "cause"),
    [
        ([[1, 2, 3]], {}, "batch of one"),
        ([], {}, "table of numbers"),
        (["a", "b"], {}, "table of numbers"),
        ([1, np.nan], {}, "blanks"),
        ([1, 1e300], {}, "too large"),
        ([1, 2], {"eps": 0}, "ε"),
        ([1, 2], {"momentum": 2}, "momentum"),
    ],
)
def test_an_impossible_batch_is_explained(x, options, cause):
    with pytest.raises(InputError, match=cause):
        batchnorm.normalize(x, **options)


def test_a_table_gives_its_first_complete_measurements():
    frame = pd.DataFrame({"id": range(9), "name": "a", "rare": [1.5] + [None] * 8, "mass": [None, *range(8)]})
    assert batchnorm.first_batch(frame, 3).to_dict("list") == {"mass": [0, 1, 2]}


@pytest.mark.parametrize(
    ("activation", "scale", "signal"),
    [
        ("tanh", 0.5, "fades"),
        ("sigmoid", 1, "fades"),
        ("tanh", 4, "saturates"),
        ("relu", 3, "explodes"),
        ("relu", 1.4, "holds"),
    ],
)
def test_batchnorm_holds_the_signal_whatever_the_scale(activation, scale, signal):
    result = batchnorm.deep_network(10, activation, scale)
    assert (result.plain.signal, result.normalized.signal) == (signal, "holds")
    assert result.plain.histograms.sum(axis=1) == pytest.approx(np.ones(10))


def test_layers_follow_the_theory():
    result = batchnorm.deep_network(10, "tanh", 0.2)
    # Near zero tanh is linear, so each layer multiplies signal and gradient by the scale.
    ratios = result.plain.layers / result.plain.layers.shift()
    assert ratios["spread"].mean() == pytest.approx(0.2, rel=0.05)
    assert ratios["gradient"].mean() == pytest.approx(5, rel=0.05)
    # After BatchNorm the input of tanh is standard normal (SciPy's quadrature).
    spread = stats.norm.expect(lambda z: np.tanh(z) ** 2) ** 0.5
    flat = 2 * stats.norm.sf(np.arctanh(0.9**0.5))
    assert result.normalized.layers[["spread", "saturated"]].mean().tolist() == pytest.approx(
        [spread, flat], rel=0.05
    )


def test_running_statistics_are_pandas_exponential_means():
    result = batchnorm.running_statistics(8, momenta=[0.1, 0.5])
    for seen, start, batches in (
        (result.means, 0, result.batch_means),
        (result.variances, 1, result.batch_variances),
    ):
        assert seen[0] == pytest.approx(
            pd.Series([start, *batches]).ewm(alpha=0.1, adjust=False).mean().to_numpy()
        )
    assert result.summary["steps"].tolist() == [29, 5]
    assert result.means[1, 20:].std() == pytest.approx(result.summary["jitter"][0.5], rel=0.2)


def test_only_train_mode_depends_on_the_rest_of_the_batch():
    result = batchnorm.forgotten_eval()
    assert result.eval == pytest.approx(1, abs=1e-5)
    assert result.layer_norm == pytest.approx(stats.zscore(modes.EXAMPLE)[0], abs=1e-5)
    widths = result.summary["train_max"] - result.summary["train_min"]
    assert np.isnan(widths[1])
    assert widths[4] > widths[32] > widths[128] > 0.1


def test_a_batch_of_n_cannot_exceed_the_root_of_n_minus_one():
    ends = batchnorm.tiny_batches().summary.dropna()
    assert ends.loc[2].tolist() == pytest.approx([-1, 1], abs=1e-4)
    assert (ends["train_max"] <= np.sqrt(ends.index - 1)).all()


def test_a_shift_passes_through_eval_mode_only():
    means = batchnorm.shifted_data().summary
    assert (means.loc[2.0] - means.loc[0.0]).tolist() == pytest.approx([0, 2, 0], abs=1e-4)


def test_the_race_is_fair_to_both_sides():
    done = []
    result = batchnorm.training_race(seeds=2, progress=done.append)
    sigmoid, relu = result.heats["sigmoid"], result.heats["relu"]
    assert sigmoid.plain < 0.2
    assert min(sigmoid.normalized, relu.plain, relu.normalized) > 0.93
    assert sigmoid.gain.low > 0
    assert abs(relu.gain.value) < 0.03
    assert done == [0.25, 0.5, 0.75, 1]


@pytest.mark.parametrize("normalized", [False, True])
def test_networks_side_by_side_learn_as_each_does_alone_with_torchs_own_optimizer(normalized):
    images, labels = race._digits()
    together = race.train("relu", normalized, (20,), 0.1, 16, [4, 5])
    for seed, (accuracy,) in zip((4, 5), together, strict=True):
        draws = np.random.default_rng(seed)
        model = layers.network(race.WIDTHS, race.SETUPS["relu"], "relu", normalized, draws)
        optimizer = torch.optim.SGD(model.append(layers.Dense(100, 10, 0.1, draws)).parameters(), 0.1)
        for rows in draws.integers(1300, size=(20, 16)):
            optimizer.zero_grad()
            torch.nn.functional.cross_entropy(model(images[rows]), labels[rows]).backward()
            optimizer.step()
        alone = (model.eval()(images[1300:]).argmax(dim=1) == labels[1300:]).double().mean()
        assert accuracy == pytest.approx(float(alone), abs=0.005)


def test_the_gain_is_scipys_paired_interval():
    finals = np.array([[0.5, 0.7], [0.6, 0.72], [0.4, 0.69]])
    gain = race.compare_seeds(finals[..., None]).gain
    assert (gain.low, gain.high) == pytest.approx(
        stats.ttest_rel(finals[:, 1], finals[:, 0]).confidence_interval()
    )


def test_results_repeat_and_leave_the_global_generator_alone():
    state = torch.get_rng_state()
    first, second = (batchnorm.training_race(steps=3, seeds=2).heats["relu"].curves for _ in range(2))
    assert (first == second).all()
    assert batchnorm.deep_network(3).plain.layers.equals(batchnorm.deep_network(3).plain.layers)
    assert torch.equal(state, torch.get_rng_state())


@pytest.mark.parametrize("options", [{"steps": 10**6}, {"seeds": 1}, {"batch_size": 1}, {"learning_rate": 0}])
def test_a_race_past_its_limits_is_refused(options):
    with pytest.raises(InputError):
        batchnorm.training_race(**options)
