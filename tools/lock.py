"""Pin what the launcher installs, for every system: `python tools/lock.py [--upgrade]`.

torch is left out, as the launcher installs it by itself once the app is open.
"""

import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def requirements() -> list[str]:
    lines = (ROOT / "requirements.txt").read_text("utf-8").splitlines()
    return [line for line in lines if line and not line.startswith(("#", "torch"))]


if __name__ == "__main__":
    options = ["--universal", "--python-version=3.11", "--no-annotate", "--quiet", *sys.argv[1:]]
    files = ["-", "--output-file=requirements.lock", "--custom-compile-command=python tools/lock.py"]
    command = [sys.executable, "-m", "uv", "pip", "compile", *options, *files]
    subprocess.run(command, input="\n".join(requirements()), text=True, cwd=ROOT, check=True)
