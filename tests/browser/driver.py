"""The real server on loopback, and a real browser on it."""

import contextlib
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path

import psutil

from signal_or_noise.workspace import access, settings

ROOT = Path(__file__).resolve().parents[2]
BROWSERS = ("chromium", "chromium-browser", "google-chrome", "msedge")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
IDLE = """() => document.querySelector('[data-testid=stApp]')?.dataset.testScriptState === 'notRunning'
    && document.querySelector('h1')
    && !document.querySelector('[data-testid=stSkeleton], [data-stale=true]')
    && [...document.querySelectorAll('.stPlotlyChart')].every(c => c.querySelector('.main-svg'))"""


def find_browser():
    return os.environ.get("SIGNAL_OR_NOISE_BROWSER") or next(filter(None, map(shutil.which, BROWSERS)), None)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextlib.contextmanager
def serve(
    *options, program=(sys.executable, "-m", "signal_or_noise"), cwd=ROOT, home=None, port=None, **popen
):
    """Start the app. Gives its process, with the address as `.url` and the owner's path as `.as_owner`.

    Its data folder is `home`, or else a temporary one.
    """
    port, secret, spare = port or free_port(), access.new_token(), tempfile.TemporaryDirectory()
    private = {settings.FOLDER_VARIABLE: str(home or spare.name), settings.SECRET_VARIABLE: secret}
    popen["env"] = {**popen.get("env", os.environ), **private}
    process = subprocess.Popen([*program, "--port", str(port), "--no-browser", *options], cwd=cwd, **popen)
    process.url, process.as_owner = f"http://127.0.0.1:{port}", f"?{access.SECRET_PARAMETER}={secret}"
    try:
        wait_for(process)
        yield process
    finally:
        with contextlib.suppress(psutil.NoSuchProcess):
            for child in psutil.Process(process.pid).children(recursive=True):
                child.kill()
        process.kill()
        process.wait()
        spare.cleanup()


def wait_for(process):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    deadline = time.monotonic() + 120
    while process.poll() is None and time.monotonic() < deadline:
        with contextlib.suppress(OSError), direct.open(f"{process.url}/_stcore/health", timeout=5):
            return
        time.sleep(0.02)
    raise RuntimeError("The app did not start.")


@contextlib.contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_browser(), args=QUIET)


class Tab:
    """A visitor's tab. It records console errors and requests to any other host in `faults`."""

    def __init__(self, browser, url, *, width=1280, height=900, dark=False):
        self.url, self.faults = url, []
        self.context = browser.new_context(
            viewport={"width": width, "height": height}, color_scheme="dark" if dark else "light"
        )
        self.page = self.context.new_page()
        self.page.set_default_timeout(90_000)
        self.page.on("pageerror", lambda error: self.faults.append(str(error)))
        self.page.on("console", self._on_console)
        self.page.on("request", self._on_request)

    def _on_console(self, message):
        if message.type == "error":
            self.faults.append(f"{message.text} {message.location['url']}")

    def _on_request(self, request):
        if not request.url.startswith((self.url, "data:", "blob:", "file:")):
            self.faults.append(f"request to {request.url}")

    def open(self, path=""):
        """Start a new session at an address."""
        self.page.goto(f"{self.url}/{path}")
        return self.settle()

    def go(self, title):
        """Move to a page through the menu, keeping the session."""
        self.page.get_by_test_id("stSidebar").get_by_role("link", name=title).click()
        self.page.get_by_role("heading", name=title, level=1).wait_for()
        return self.settle()

    def upload(self, *paths):
        self.page.locator("input[type=file]").first.set_input_files([str(path) for path in paths])
        self.page.wait_for_function(
            "name => document.querySelector('[data-testid=stApp]').innerHTML.split(name).length > 1",
            arg=Path(paths[-1]).stem[:8],
        )
        self.page.wait_for_timeout(700)
        return self.settle()

    def choose(self, control, option):
        self.page.get_by_role("combobox", name=control).first.click()
        self.page.get_by_role("option", name=option, exact=True).click()
        return self.settle()

    def download(self, button, folder):
        """Click a button, in the Export menu if it is not in sight, and give the path of its file."""
        found = self.page.get_by_role("button", name=button).first
        if not found.is_visible():
            self.page.locator("summary", has_text="Export").click()
        with self.page.expect_download() as started:
            found.click()
        started.value.save_as(path := folder / started.value.suggested_filename)
        return path

    def settle(self):
        for _ in range(2):
            self.page.wait_for_timeout(250)
            self.page.wait_for_function(IDLE)
        return self

    @property
    def text(self):
        return self.page.get_by_test_id("stMain").inner_text()
