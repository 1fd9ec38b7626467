"""The rows that a guess looks at, so that it takes no longer on a large table."""

import numpy as np
import pandas as pd

_ROWS, _RUNS = 5000, 50


def probe_of(frame: pd.DataFrame) -> pd.DataFrame:
    """Rows from all through the table, which may be sorted by group, in runs, as groups may alternate."""
    if len(frame) <= _ROWS:
        return frame
    starts = np.linspace(0, len(frame) - _ROWS // _RUNS, _RUNS).round().astype(int)
    return frame.take(np.add.outer(starts, np.arange(_ROWS // _RUNS)).ravel())
