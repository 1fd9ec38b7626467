"""Open the app, setting up a private environment on first use.

`run.py test` runs the quick tests, and `run.py test --slow` all of them. Other arguments go to the command.
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
LOCK = ROOT / "requirements.lock"
TORCH = "torch==2.13.0"
# The BatchNorm page reads this: empty while torch is being installed, then the outcome.
TORCH_STATUS = ENVIRONMENT / f"status-{TORCH}"
INSTALLED = "installed"
PIP = (str(PYTHON), "-m", "pip", "install", "--quiet")


def install(requirements: Path) -> None:
    """Install a requirements file, unless this environment already has this version of it."""
    wanted = requirements.read_bytes() + LOCK.read_bytes()
    stamp = ENVIRONMENT / f"installed-{requirements.name}"
    if stamp.exists() and stamp.read_bytes() == wanted:
        return
    print(
        f"Installing {requirements.name}. The first time takes a minute or two.", file=sys.stderr, flush=True
    )
    if not PYTHON.exists():
        venv.create(ENVIRONMENT, with_pip=True)
    if subprocess.call([*PIP, "-r", requirements, "-c", LOCK]):
        sys.exit("The installation failed. Mend the cause named above and run this again.")
    stamp.write_bytes(wanted)


def has_torch() -> bool:
    return TORCH_STATUS.exists() and TORCH_STATUS.read_text("utf-8") == INSTALLED


def install_torch() -> None:
    """Take the CPU build. Linux's default one brings gigabytes of CUDA, so it is the last resort there."""
    ways = [[[*PIP, TORCH]]]
    if sys.platform == "linux":
        from_pytorch = [str(PYTHON), "-m", "uv", "pip", "install", "--quiet", "--torch-backend=cpu", TORCH]
        ways = [[[*PIP, f"{TORCH}+cpu"]], [[*PIP, "uv"], from_pytorch], *ways]
    for commands in ways:
        runs = (subprocess.run(each, capture_output=True, text=True, errors="replace") for each in commands)
        if not (failed := next((run for run in runs if run.returncode), None)):
            TORCH_STATUS.write_text(INSTALLED, "utf-8")
            return
        reason = (failed.stderr.strip().splitlines() or ["pip failed."])[-1]
    TORCH_STATUS.write_text(reason, "utf-8")


def hand_over(*arguments: str, environment: dict[str, str]) -> int:
    """Become the program where the system allows it, so that a signal to this process stops it."""
    if os.name == "posix":
        os.execve(PYTHON, [str(PYTHON), *arguments], environment)
    return subprocess.call([PYTHON, *arguments], env=environment)


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 - the launcher is what meets an older Python
        sys.exit("Signal or Noise needs Python 3.11 or newer.")
    install(LOCK)
    first = arguments[0] if arguments else "--"
    if first in ("test", "install-torch") and not has_torch():
        install_torch()
    if first == "install-torch":
        return 0 if has_torch() else 1
    if first == "test":
        install(ROOT / "requirements-dev.txt")
        os.chdir(ROOT)
        on_all_cores = ("--numprocesses=auto", "--maxprocesses=4", "--dist=loadfile")
        chosen = [each for each in arguments[1:] if each != "--slow"]
        quick = () if "--slow" in arguments else ("-m", "not slow")
        environment = {"OMP_NUM_THREADS": "1", **os.environ}  # the workers already fill the cores
        return hand_over("-m", "pytest", *on_all_cores, *quick, *chosen, environment=environment)
    if first.startswith("--") and first not in ("--help", "--version") and not has_torch():
        TORCH_STATUS.write_text("", "utf-8")
        subprocess.Popen([sys.executable, __file__, "install-torch"])
    environment = {**os.environ, "PYTHONPATH": str(ROOT), "SIGNAL_OR_NOISE_TORCH_STATUS": str(TORCH_STATUS)}
    return hand_over("-P", "-m", "signal_or_noise", *arguments, environment=environment)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
