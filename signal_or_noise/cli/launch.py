"""Starting the app."""

import contextlib
import os
import socket
import threading
import time
import webbrowser

import click

from signal_or_noise import classroom
from signal_or_noise.site_files import SITE
from signal_or_noise.workspace import access

LOOPBACK = "127.0.0.1"
PORTS = range(8501, 8601)


def launch(*, port: int | None, open_browser: bool, for_classroom: bool, address: str | None) -> None:
    """Serve on loopback or, for a classroom, on `address` (by default the likeliest local network)."""
    if address and not for_classroom:
        raise click.UsageError("--address goes with --classroom.")
    networks = classroom.network_addresses() if for_classroom and not address else []
    if for_classroom and not (address or networks):
        raise click.ClickException("This computer is on no network. Join the room's Wi-Fi and try again.")
    host = address or next(iter(networks), LOOPBACK)
    port = _free_port(host, port)
    url = f"http://{host}:{port}"
    options = {"server.address": host, "server.port": port, "logger.hideWelcomeMessage": True}
    if for_classroom:
        os.environ[classroom.ADDRESS_VARIABLE] = url
        # A room's jobs are many and small, and idle arithmetic threads would spin on the cores they need.
        os.environ.setdefault("OMP_NUM_THREADS", "1")
        options |= {"server.allowedHosts": host, "server.maxUploadSize": classroom.UPLOAD_MB}
        click.echo(f"Classroom mode: anyone on this network can open {url}")
        if networks[1:]:
            click.echo(f"If the room cannot reach it, start again with --address {' or '.join(networks[1:])}")
        click.echo(f"Your own address, which is not for the room: {access.owner_address(url)}")
    else:
        click.echo(f"Signal or Noise is at {access.owner_address(url)}")
    click.echo("Press Ctrl+C to stop.")
    if open_browser:
        threading.Thread(target=_open_when_ready, args=(host, port, url), daemon=True).start()

    from streamlit.web.cli import main as streamlit

    streamlit(["run", str(SITE / "app.py"), *(f"--{name}={value}" for name, value in options.items())])


def _free_port(host: str, wanted: int | None) -> int:
    for port in [wanted] if wanted else PORTS:
        with contextlib.suppress(OSError), socket.create_server((host, port)):
            return port
    raise click.ClickException(
        f"Cannot listen on {host}, port {wanted or PORTS[0]}. Try another --port or --address."
    )


def _open_when_ready(host: str, port: int, url: str) -> None:
    for _ in range(600):
        time.sleep(0.1)
        with contextlib.suppress(OSError), socket.create_connection((host, port), timeout=1):
            webbrowser.open(access.owner_address(url))
            return
