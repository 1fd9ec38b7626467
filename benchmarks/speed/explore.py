"""Findings beside skrub's report, and each view beside the usual way to get its numbers."""

import numpy as np
import pandas as pd

from benchmarks.speed.race import Race
from benchmarks.speed.tables import mixed_csv, skrub_report
from stats_core import explore, read_table


def rides(rows: int) -> pd.DataFrame:
    frame = explore.taxi_example().sample(rows, replace=True, random_state=0, ignore_index=True)
    return frame.assign(fare=(frame["fare"] + np.random.default_rng(0).random(rows)).round(2))


def findings(rows: int):
    content = mixed_csv(rows)
    return lambda: explore.findings(read_table(content)), skrub_report(content)


def groups(rows: int):
    frame = rides(rows)

    def peer():
        from statsmodels.stats.multicomp import pairwise_tukeyhsd

        return pairwise_tukeyhsd(frame["fare"], frame["area"])

    return lambda: explore.compare_groups(frame, outcome="fare", by="area"), peer


def over_time(rows: int):
    frame = rides(rows)

    def peer():
        from statsmodels.tsa.statespace.sarimax import SARIMAX

        daily = frame.resample("D", on="pickup time")["fare"].mean()
        weekdays = pd.get_dummies(daily.index.dayofweek, drop_first=True, dtype=float).to_numpy()
        model = SARIMAX(daily.to_numpy()[:-1], weekdays[:-1], order=(1, 0, 0), trend="ct").fit(disp=False)
        return model.get_forecast(exog=weekdays[-1:]).conf_int()

    return lambda: explore.trend(frame, time="pickup time", value="fare"), peer


def drivers(rows: int):
    frame, using = rides(rows), ["miles", "area", "passengers", "payment"]

    def peer():
        import statsmodels.formula.api as smf

        return smf.ols("fare ~ " + " + ".join(using), frame).fit(cov_type="HC3").conf_int()

    return lambda: explore.drivers(frame, target="fare", using=using), peer


RACES = [
    Race("File to findings, 20 columns", findings, 200_000, "skrub TableReport", 3, (20_000, 2_000_000)),
    Race("Compare three groups", groups, 1_000_000, "statsmodels Tukey HSD", other_sizes=(100_000,)),
    Race("A daily mean over time", over_time, 1_000_000, "pandas and SARIMAX", other_sizes=(100_000,)),
    Race("Four key drivers", drivers, 1_000_000, "statsmodels OLS, HC3", other_sizes=(100_000,)),
]
