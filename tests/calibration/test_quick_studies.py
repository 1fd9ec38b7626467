import pytest

from benchmarks.calibration.study import simulation_error, studies

QUICK = [
    pytest.param(study, id=f"{topic}: {study.name}, {study.data}")
    for topic, listed in studies().items()
    for study in listed
    if study.quick_runs
]


@pytest.mark.slow
@pytest.mark.parametrize("study", QUICK)
def test_the_promised_rate_holds(study):
    rate = study.measure(study.quick_runs).ours
    assert study.meets(rate, slack=simulation_error(study.limit, study.quick_runs)), rate
