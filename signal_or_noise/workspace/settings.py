"""Where workspaces are kept and how large they may grow. docs/workspace.md lists the variables."""

import os
from pathlib import Path

FOLDER_VARIABLE = "SIGNAL_OR_NOISE_HOME"
SECRET_VARIABLE = "SIGNAL_OR_NOISE_SECRET"
VISITOR_HOURS = 4
VISITOR_DAYS_ON_DISK = 30


def data_folder() -> Path:
    from platformdirs import user_data_path

    return Path(os.environ.get(FOLDER_VARIABLE) or user_data_path("signal-or-noise", appauthor=False))


def visitors_folder() -> Path:
    return data_folder() / "visitors"


def visitors_on_disk() -> bool:
    return os.environ.get("SIGNAL_OR_NOISE_VISITOR_STORAGE") == "disk"
