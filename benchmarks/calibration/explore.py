"""Findings on noise, groups that do not differ, and series in which nothing happened."""

from functools import cache, partial

import numpy as np
import pandas as pd
from scipy import signal, stats

from benchmarks.calibration.study import Study, Trial
from stats_core import explore

SHAPES = {"36 months": (36, "MS", 12), "120 days": (120, "D", 7)}
MOST_ALARMS = 0.07
SERIES = ("plain", "seasonal", "autocorrelated", "random walk", "counts")


@cache
def real_tables() -> list[pd.DataFrame]:
    """Public tables that statsmodels and scikit-learn ship, with codes as labels and quarters as dates."""
    import statsmodels.datasets as public
    from sklearn.datasets import load_diabetes, load_wine

    def load(name):
        return getattr(public, name).load_pandas().data

    economy = load("macrodata").drop(columns=["year", "quarter"])
    return [
        load("fair").astype({"occupation": str, "occupation_husb": str}).iloc[::4],
        load("anes96").astype({"PID": str}),
        load("randhie").iloc[::20],
        load("star98").iloc[:, :14],
        load("statecrime"),
        load("grunfeld").drop(columns="year"),
        economy.assign(date=pd.date_range("1959", periods=len(economy), freq="QS")),
        load_wine(as_frame=True).frame.astype({"target": str}),
        load_diabetes(as_frame=True).frame,
    ]


def shuffled(rng) -> pd.DataFrame:
    table = real_tables()[rng.integers(len(real_tables()))]
    return pd.DataFrame({name: rng.permutation(column.to_numpy()) for name, column in table.items()})


def any_pair_passes(frame: pd.DataFrame) -> bool:
    r = frame.select_dtypes("number").corr().to_numpy()
    r = np.abs(r[np.triu_indices(len(r), 1)]).max()
    return 2 * stats.t.sf(r * np.sqrt((len(frame) - 2) / (1 - r * r)), len(frame) - 2) < 0.05


def on_shuffled(rng) -> Trial:
    frame = shuffled(rng)
    return Trial(len(explore.findings(frame)) > 0, any_pair_passes(frame))


def on_unrelated_series(drift: bool, rng) -> Trial:
    """Where the series truly drift, a trend is a true finding, and any other is false."""
    n, frequency, _ = SHAPES[rng.choice(list(SHAPES))]
    steps = rng.normal(size=(n, 6))
    values = steps + np.outer(np.arange(n), rng.uniform(-0.3, 0.3, 6)) if drift else steps.cumsum(axis=0)
    frame = pd.DataFrame(100 + values, columns=list("abcdef"))
    frame["date"] = pd.date_range("2021", periods=n, freq=frequency)
    false = [each for each in explore.findings(frame) if not (drift and each.kind == "trend")]
    return Trial(bool(false), any_pair_passes(frame))


def on_panel(places: int, rng, years=20) -> Trial:
    """Unrelated columns, each with some of: own levels, own walks, a shared walk and a shared trend."""
    frame = pd.DataFrame({"place": np.repeat([f"p{at}x" for at in range(places)], years)})
    frame["year"] = 1990 + frame.index % years
    for name in "abcde":
        level, walk, shared, trend = rng.integers(2, size=4) * [2, 0.5, 0.3, 0.1]
        steps = rng.normal(trend + rng.normal(0, 0.05, (places, 1)), walk, (places, years))
        course = (steps + rng.normal(0, shared, years)).cumsum(axis=1) + rng.normal(0, level, (places, 1))
        frame[name] = rng.normal(course).ravel()
    frame = frame[rng.random(len(frame)) > rng.choice([0, 0.1])]
    linked = any(set(each.columns[:2]) <= set("abcde") for each in explore.findings(frame))
    return Trial(linked, any_pair_passes(frame[list("abcde")]))


def on_planted(rng) -> Trial:
    """A new column with r = 0.3 to one of the numbers, or half a standard deviation higher in a group."""
    while len(frame := shuffled(rng)) < 400:
        pass
    numbers = [name for name in frame.select_dtypes("number") if frame[name].nunique() > 5]
    source = rng.choice(numbers)
    scores = stats.norm.ppf(frame[source].rank() / (len(frame) + 1))
    noise = rng.normal(size=len(frame))
    if rng.random() < 0.5:
        frame["planted"] = 0.3 * stats.zscore(scores) + 0.954 * noise
    else:
        source, frame["group"] = "group", rng.choice(["north", "south"], len(frame))
        frame["planted"] = noise + 0.5 * (frame["group"] == "north")
    return Trial(any({"planted", source} <= set(each.columns) for each in explore.findings(frame)[:3]))


OUTCOMES = {
    "log-normal": lambda rng, n: rng.lognormal(size=n),
    "very skewed": lambda rng, n: rng.lognormal(0, 1.6, n),
    "90% zeros": lambda rng, n: (rng.random(n) < 0.1) * rng.lognormal(size=n),
    "tied ratings": lambda rng, n: rng.choice(5, n, p=[0.03, 0.05, 0.12, 0.3, 0.5]) + 1.0,
    "a 5% rate": lambda rng, n: (rng.random(n) < 0.05).astype(float),
}
SIZES = (400, 120, 40, 15)


def groups_alike(kind: str, rng, hold=()) -> Trial:
    group = np.repeat(list("abcd"), SIZES)
    y = OUTCOMES[kind](rng, len(group))
    frame = pd.DataFrame({"y": y, "group": group, "z": rng.normal(size=len(y)) + (group == "a")})
    found = explore.compare_groups(frame, outcome="y", by="group", hold=hold, missing=[], rng=rng)
    parts = [y[group == each] for each in "abcd"]
    usual = any(_welch_p(a, b) < 0.05 for at, a in enumerate(parts) for b in parts[:at])
    return Trial(found.p_value < 0.05, usual)


def _welch_p(a, b) -> float:
    if not a.var() + b.var():
        return 1.0
    sides = [(each.mean(), each.std(ddof=1), len(each)) for each in (a, b)]
    return stats.ttest_ind_from_stats(*sides[0], *sides[1], equal_var=False).pvalue


def people_alike(rng) -> Trial:
    person = np.repeat(np.arange(40), rng.integers(1, 12, 40))
    y = rng.normal(size=40)[person] + rng.normal(size=len(person))
    frame = pd.DataFrame({"y": y, "group": person % 2 == 0, "user_id": person})
    found = explore.compare_groups(frame, outcome="y", by="group", rng=rng)
    return Trial(found.p_value < 0.05, _welch_p(y[person % 2 == 0], y[person % 2 == 1]) < 0.05)


def series(shape: str, kind: str, rng) -> tuple[pd.DataFrame, float]:
    """A series, and the standard deviation of what is new in each period."""
    n, frequency, cycle = SHAPES[shape]
    carry = {"autocorrelated": 0.7, "random walk": 1.0}.get(kind, 0.0)
    y = 1000 + 20 * signal.lfilter([1], [1, -carry], rng.normal(size=n + 30))[30:]
    if kind == "seasonal":
        y += 3 * np.arange(n) + 50 * rng.normal(size=cycle)[np.arange(n) % cycle]
    if kind == "counts":
        y = rng.poisson(30, n).astype(float)
    frame = pd.DataFrame({"date": pd.date_range("2021", periods=n, freq=frequency), "y": y})
    return frame, 30**0.5 if kind == "counts" else 20


def latest(shape: str, kind: str, rng) -> Trial:
    frame, sigma = series(shape, kind, rng)
    found, y = explore.trend(frame, time="date", value="y").latest, frame["y"].to_numpy()
    outside_xmr = abs(y[-1] - y[:-1].mean()) > 2.66 * np.abs(np.diff(y[:-1])).mean()
    frame.loc[len(y) - 1, "y"] = max(y[-1] - 4 * sigma, 0)
    dropped = explore.trend(frame, time="date", value="y").latest
    return Trial(
        found.unusual, outside_xmr, found=dropped.unusual and dropped.actual < dropped.expected.value
    )


def step(shape: str, kind: str, rng) -> Trial:
    frame, _ = series(shape, kind, rng)
    at = rng.integers(len(frame) // 2, len(frame) - 4)
    found, y = explore.trend(frame, time="date", value="y", since=frame["date"][at]), frame["y"].to_numpy()
    return Trial(found.change.p_value < 0.05, _welch_p(y[:at], y[at:]) < 0.05)


def slope(shape: str, kind: str, rng) -> Trial:
    frame, _ = series(shape, kind, rng)
    usual = stats.linregress(np.arange(len(frame)), frame["y"]).pvalue < 0.05
    return Trial(explore.trend(frame, time="date", value="y").slope.p_value < 0.05, usual)


def slope_of_means(rng) -> Trial:
    """Each month's mean is a random walk, seen through the noise of however many rows it has."""
    sizes = rng.lognormal(3, 1.5, 36).astype(int) + 1 if rng.random() < 0.5 else np.geomspace(2, 300, 36)
    month = np.repeat(np.arange(36), sizes.astype(int))
    y = rng.normal(size=36).cumsum()[month] + rng.choice([1, 3, 10]) * rng.normal(size=len(month))
    frame = pd.DataFrame({"date": pd.date_range("2021", periods=36, freq="MS")[month], "y": y})
    found = explore.trend(frame, time="date", value="y", how="mean")
    return Trial(found.slope.p_value < 0.05, stats.linregress(month, y).pvalue < 0.05)


def effect_covered(yes_no: bool, rng) -> Trial:
    x, z = rng.lognormal(0, 0.6, 200), rng.choice(list("abc"), 200, p=[0.7, 0.22, 0.08])
    y, truth = 2 * x + (z == "c") + x * rng.normal(size=200), 2
    if yes_no:
        x = rng.random(200)
        y, truth = (rng.random(200) < 0.05 + 0.4 * x + 0.2 * (z == "c")).astype(int), 0.4
    found = explore.drivers(pd.DataFrame({"y": y, "x": x, "z": z}), target="y", using=["x", "z"])
    effect, plain = found.effects.set_index("column").loc["x"], stats.linregress(x, y)
    return Trial(effect["low"] <= truth <= effect["high"], abs(plain.slope - truth) < 1.972 * plain.stderr)


def alarms(name, data, trial, usual, runs=1000, **more) -> Study:
    return Study(name, data, "false alarms", 0.05, MOST_ALARMS, trial, usual, runs=runs, **more)


EACH_PAIR, ANY_FINDING = "each pair at 5%", "Any finding"
STUDIES = [
    alarms(
        ANY_FINDING,
        "nine real tables, each column shuffled",
        on_shuffled,
        EACH_PAIR,
        500,
        quick_runs=40,
    ),
    alarms(ANY_FINDING, "six unrelated random walks", partial(on_unrelated_series, False), EACH_PAIR, 300),
    alarms(
        "Any finding but a trend",
        "six unrelated trends",
        partial(on_unrelated_series, True),
        EACH_PAIR,
        300,
    ),
    *(
        alarms(
            "Any link between columns",
            f"a panel of {n} unrelated series",
            partial(on_panel, n),
            EACH_PAIR,
            200,
        )
        for n in (4, 80)
    ),
    Study(
        "Among the top three findings",
        "r = 0.3 or d = 0.5 planted in 442 to 1,592 shuffled rows",
        "power",
        0.9,
        0.9,
        on_planted,
        runs=200,
        quick_runs=20,
    ),
    *(
        alarms(
            "Any difference",
            f"groups of 400, 120, 40 and 15; {kind}",
            partial(groups_alike, kind),
            EACH_PAIR,
            500,
        )
        for kind in OUTCOMES
    ),
    *(
        alarms(
            "Any difference, a column held fixed",
            f"the same groups; {kind}",
            partial(groups_alike, kind, hold=["z"]),
            EACH_PAIR,
            500,
        )
        for kind in ("log-normal", "a 5% rate")
    ),
    alarms(
        "Any difference",
        "40 people with 1 to 11 rows each",
        people_alike,
        "t-test on rows",
        500,
        quick_runs=100,
    ),
    *(
        alarms(
            "Latest period unusual",
            f"{shape}, {kind}",
            partial(latest, shape, kind),
            "XmR chart",
            500,
            effect="4σ drop",
        )
        for shape in SHAPES
        for kind in SERIES
    ),
    *(
        alarms(
            "Step from a date",
            f"{shape}, {kind}",
            partial(step, shape, kind),
            "t-test",
            500,
            quick_runs=200 * (kind == "random walk"),
        )
        for shape in SHAPES
        for kind in SERIES
    ),
    *(
        alarms("Trend", f"{shape}, {kind}", partial(slope, shape, kind), "least squares", 500)
        for shape in SHAPES
        for kind in ("autocorrelated", "random walk")
    ),
    alarms(
        "Trend",
        "36 monthly means of very unequal numbers of rows, random walk",
        slope_of_means,
        "least squares",
        500,
        quick_runs=60,
    ),
    *(
        Study(
            "A driver's effect",
            data,
            "coverage",
            0.95,
            0.93,
            partial(effect_covered, yes_no),
            "least squares",
            runs=500,
        )
        for yes_no, data in (
            (False, "200 rows, skewed, with growing spread"),
            (True, "200 rows, a yes/no target"),
        )
    ),
]
