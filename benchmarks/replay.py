"""`python -m benchmarks.replay`: judge each period of real public series from those before it alone."""

import click
import pandas as pd
import statsmodels.datasets as public

from benchmarks.publish import Cells, publish, show
from stats_core import explore

HEADER = ("Series", "Period", "Periods judged", "Flagged", "XmR chart")
HISTORY, MOST_JUDGED = 36, 300


def real_series() -> dict[str, pd.Series]:
    """They ship with statsmodels, whose pages for them name the sources."""
    co2 = public.co2.load_pandas().data["co2"].dropna()
    sea = public.elnino.load_pandas().data.set_index("YEAR").to_numpy().ravel()
    economy = public.macrodata.load_pandas().data
    economy.index = pd.date_range("1959", periods=len(economy), freq="QS")

    def yearly(values: pd.Series, first: str) -> pd.Series:
        return pd.Series(values.to_numpy(), pd.date_range(first, periods=len(values), freq="YS"))

    return {
        "CO₂ at Mauna Loa": co2,
        "CO₂ at Mauna Loa, monthly means": co2.resample("MS").mean().dropna(),
        "Pacific sea surface temperature": pd.Series(sea, pd.date_range("1950", periods=len(sea), freq="MS")),
        "US real GDP": economy["realgdp"],
        "US unemployment": economy["unemp"],
        "US inflation": economy["infl"],
        "Flow of the Nile": yearly(public.nile.load_pandas().data["volume"], "1871"),
        "Sunspots": yearly(public.sunspots.load_pandas().data["SUNACTIVITY"], "1700"),
    }


def replay(name: str, series: pd.Series) -> Cells:
    frame = pd.DataFrame({"date": series.index, "y": series.to_numpy()})
    ends = range(max(HISTORY, len(frame) - MOST_JUDGED), len(frame))
    judged = [explore.trend(frame.iloc[: end + 1], time="date", value="y", missing=[]) for end in ends]
    past = frame["y"].shift().rolling(HISTORY)
    outside = (frame["y"] - past.mean()).abs() > 2.66 * frame["y"].diff().abs().shift().rolling(
        HISTORY - 1
    ).mean()
    flagged = sum(each.latest.unusual for each in judged) / len(ends)
    return name, judged[-1].every, len(ends), f"{flagged:.1%}", f"{outside[ends].mean():.1%}"


@click.command()
@click.option("--write", is_flag=True, help="Put the table in docs/calibration.md.")
def main(write: bool) -> None:
    rows = [replay(name, series) for name, series in real_series().items()]
    for cells in (HEADER, *rows):
        show(cells)
    if write:
        publish("calibration.md", "replay", HEADER, rows)


if __name__ == "__main__":
    main()
