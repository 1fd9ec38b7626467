import subprocess
from types import SimpleNamespace

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import run
from signal_or_noise import __version__
from signal_or_noise.web import batchnorm_torch
from tests.support import ROOT, Visit, command
from tools import lock


def test_the_lock_pins_every_requirement_within_its_bounds():
    lines = [line for line in run.LOCK.read_text().splitlines() if "==" in line]
    pins = [Requirement(line) for line in lines]
    for wanted in map(Requirement, lock.requirements()):
        versions = [str(pin.specifier)[2:] for pin in pins if pin.name == canonicalize_name(wanted.name)]
        assert versions, f"{wanted.name}: run tools/lock.py"
        assert all(version in wanted.specifier for version in versions), wanted
    assert "torch" not in {pin.name for pin in pins}
    assert run.TORCH in (ROOT / "requirements.txt").read_text()


def test_the_version_leads_the_changelog():
    assert __version__ in command("--version").output
    assert (ROOT / "CHANGELOG.md").read_text("utf-8").split("## ")[1].startswith(__version__)


@pytest.mark.parametrize(("options", "marks"), [([], ["not slow"]), (["--slow"], [])])
def test_slow_tests_run_only_when_asked_for(options, marks, monkeypatch):
    monkeypatch.setattr(run, "install", lambda _: None)
    monkeypatch.setattr(run, "has_torch", lambda: True)
    monkeypatch.setattr(run, "hand_over", lambda *words, environment: words)
    monkeypatch.chdir(ROOT)
    words = run.main(["test", *options, "tests/core"])
    assert [word for word in words if "slow" in word] == marks
    assert words[-1] == "tests/core"


@pytest.fixture
def status(tmp_path, monkeypatch):
    path = tmp_path / "status"
    monkeypatch.setattr(run, "TORCH_STATUS", path)
    monkeypatch.setenv(batchnorm_torch.STATUS_VARIABLE, str(path))
    return path


def installer(monkeypatch, works):
    """Stand in for pip and uv. Gives the last words of the commands that were run."""
    tried = []

    def pretend(words, **_):
        tried.append(" ".join(words[-2:]))
        return SimpleNamespace(returncode=0 if works(tried[-1]) else 1, stderr="No matching distribution\n")

    monkeypatch.setattr(subprocess, "run", pretend)
    monkeypatch.setattr("sys.platform", "linux")
    return tried


def test_linux_takes_a_cpu_build_before_the_default_one(status, monkeypatch):
    tried = installer(monkeypatch, lambda words: "+cpu" not in words)
    run.install_torch()
    assert tried[-1] == f"--torch-backend=cpu {run.TORCH}"
    assert run.has_torch()


def test_the_page_says_why_torch_cannot_be_installed(status, monkeypatch):
    with monkeypatch.context() as patch:
        installer(patch, lambda _: False)
        run.install_torch()
    monkeypatch.setattr(batchnorm_torch, "find_spec", lambda _: None)
    assert "No matching distribution" in Visit("batchnorm").verdict


def test_the_page_waits_for_torch_and_then_opens(status):
    status.write_text("")
    visit = Visit("batchnorm")
    assert "is being installed" in visit.verdict
    status.write_text(run.INSTALLED)
    assert "PyTorch, which" not in visit.run().verdict
