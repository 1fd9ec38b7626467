"""Simulated tables of the kinds that people bring."""

import numpy as np
import pandas as pd

from stats_core.inference import Rng, generator

ANSWERS = ("Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree")


def taxi_example(rng: Rng = None) -> pd.DataFrame:
    """Twelve weeks of rides. A mile costs 2.75, an airport ride 6 more, and cash tips go unrecorded."""
    random, n = generator(rng), 4000
    days = np.arange(84)
    busy = np.where(days % 7 >= 4, 1.4, 1) * (1 + days / 120)
    minutes = np.sort(random.choice(days, n, p=busy / busy.sum()) * 1440 + random.integers(0, 1440, n))
    area = random.choice(["Downtown", "Suburbs", "Airport"], n, p=[0.6, 0.28, 0.12])
    miles = (random.gamma(2.5, 1.1, n) + (area == "Airport") * random.gamma(3, 1.2, n) + 0.3).round(1)
    fare = (3 + 2.75 * miles + 6 * (area == "Airport") + random.gamma(2, 2.2, n)).round(2)
    card = random.random(n) < 0.7
    tip = np.where(card & (random.random(n) < 0.9), fare * random.uniform(0.08, 0.28, n), 0).round(2)
    return pd.DataFrame(
        {
            "pickup time": pd.Timestamp("2025-03-03") + pd.to_timedelta(minutes, "min"),
            "area": area,
            "passengers": random.choice([1, 2, 3, 4], n, p=[0.65, 0.2, 0.1, 0.05]),
            "payment": np.where(card, "card", "cash"),
            "miles": miles,
            "fare": fare,
            "tip": tip,
            "total": (fare + tip).round(2),
        }
    )


def survey_example(rng: Rng = None) -> pd.DataFrame:
    """A staff survey in which the warehouse feels less heard, and remote work makes no difference."""
    random, n = generator(rng), 500
    team = random.choice(["Engineering", "Marketing", "Sales", "Warehouse"], n, p=[0.35, 0.12, 0.25, 0.28])
    mood = random.normal(size=n)

    def answers(shift: np.ndarray | float) -> np.ndarray:
        feeling = 0.4 * mood + 0.9 * random.normal(size=n) + shift
        return np.array(ANSWERS)[np.searchsorted([-1.8, -1.0, -0.3, 0.9], feeling)]

    return pd.DataFrame(
        {
            "Department": team,
            "Works remotely": random.choice(["Yes", "No"], n),
            "Years here": random.integers(0, 16, n),
            "My manager listens to me": answers(-0.8 * (team == "Warehouse")),
            "I have the tools I need": answers(0.2),
        }
    )


def signups_example(rng: Rng = None) -> pd.DataFrame:
    """Three years of growth, with a dip each spring. Paid ads fall by a third in the last month."""
    random, months = generator(rng), np.arange(36)
    course = (1 + months / 90) * (1 + 0.08 * np.cos(2 * np.pi * months / 12))
    channels = {"Search": 900, "Paid ads": 700, "Referral": 300}
    means = np.outer(course, list(channels.values()))
    means[-1, 1] *= 2 / 3
    return pd.DataFrame(
        {
            "month": pd.date_range("2022-10-01", periods=36, freq="MS").repeat(3),
            "channel": list(channels) * 36,
            "sign-ups": random.poisson(means).ravel(),
        }
    )


def homes_example(rng: Rng = None) -> pd.DataFrame:
    """House sales. A square metre adds 2,400 and a garden 18,000; bedrooms add nothing beyond their space."""
    random, n = generator(rng), 600
    area = random.gamma(9, 12, n).round() + 20
    district = random.choice(["Suburbs", "Old town", "Riverside"], n, p=[0.5, 0.3, 0.2])
    age, garden = random.integers(0, 80, n), random.random(n) < 0.45
    premium = 55_000 * (district == "Old town") + 90_000 * (district == "Riverside")
    price = (
        60_000 + 2400 * area + premium - 600 * age + 18_000 * garden + random.normal(0, 300 * area)
    ).round(-3)
    return pd.DataFrame(
        {
            "floor area (m²)": area,
            "bedrooms": np.clip((area / 38 + random.normal(0, 0.6, n)).round(), 1, 7).astype(int),
            "age (years)": age,
            "district": district,
            "garden": np.where(garden, "yes", "no"),
            "price": price,
            "price per m²": (price / area).round(),
        }
    )
