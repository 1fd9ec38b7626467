"""A class's answers as a table that any page can read."""

from typing import Any

import pandas as pd

from signal_or_noise.lesson.room import Room
from signal_or_noise.lesson.steps import STEPS
from signal_or_noise.lesson.tasks import Draw, Split, Task


def answers_table(room: Room) -> pd.DataFrame:
    """One row for each student who answered. A second asking's columns end in `_2`."""
    rows: dict[int, dict[str, Any]] = {}
    history, columns = room.history(), {"student": None}
    for code, step in STEPS.items():
        for number, answers in enumerate(filter(None, history.get(code, [])), 1):
            ending = f"_{number}" * (number > 1)
            for seat, answer in answers.items():
                cells = {name + ending: cell for name, cell in _cells(code, step.task, answer).items()}
                rows.setdefault(int(seat), {"student": int(seat) + 1}).update(cells)
                columns |= dict.fromkeys(cells)
    return pd.DataFrame([rows[seat] for seat in sorted(rows)], columns=list(columns)).convert_dtypes()


def _cells(code: str, task: Task | None, answer: Any) -> dict[str, Any]:
    if isinstance(task, Draw):
        return {
            f"{code}_{end}": round(value, 4)
            for end, value in zip(("estimate", "low", "high"), answer, strict=True)
        }
    if isinstance(task, Split):
        return {"variant": answer[0], "would_ship": int(answer[1])}
    return {f"{code}_guess": answer}
