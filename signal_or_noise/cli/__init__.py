"""The `signal-or-noise` command. Each subcommand imports its statistics only when it runs."""

import atexit
import gc
import os
from importlib import import_module
from pathlib import Path

import click

from signal_or_noise import __version__
from signal_or_noise.cli.launch import launch

# With their summaries, so that `--help` imports none of them.
SUBCOMMANDS = {
    "explore": "Get findings, compare groups, follow a series, or find key drivers.",
    "latency": "Describe response times, check a target, or compare two runs.",
    "correlation": "Find the columns that move together.",
    "ab": "Plan an A/B test, or read its result.",
    "models": "Compare models on their predictions or scores.",
    "overfitting": "Tell from a training log whether a run is overfitting.",
}
_CONNECTIONS = "SIGNAL_OR_NOISE_CONNECTIONS"


class _Subcommands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(SUBCOMMANDS)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(SUBCOMMANDS.items()))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in SUBCOMMANDS and Path(cmd_name).is_file():
            raise click.UsageError(f"Put a command before the file, such as: explore {cmd_name}")
        return import_module(f"{__name__}.{cmd_name}").command if cmd_name in SUBCOMMANDS else None


@click.group(cls=_Subcommands, invoke_without_command=True)
@click.option(
    "--port", type=click.IntRange(1, 65535), help="The app's port. Default: the first free from 8501."
)
@click.option("--no-browser", is_flag=True, help="Do not open a browser.")
@click.option("--classroom", is_flag=True, help="Open the app to the local network, with lower limits.")
@click.option("--address", help="With --classroom: which of this computer's IPv4 addresses to listen on.")
@click.option(
    "--connect",
    multiple=True,
    metavar="NAME=SOURCE",
    help="Name a database's address, or a file or folder. Its tables are then NAME:TABLE. Repeatable.",
)
@click.option(
    "--connections",
    type=click.Path(exists=True, dir_okay=False, resolve_path=True),
    envvar=_CONNECTIONS,
    help="A TOML file of named connections.",
)
@click.version_option(__version__, prog_name="signal-or-noise")
@click.pass_context
def main(
    context: click.Context,
    port: int | None,
    no_browser: bool,
    classroom: bool,
    address: str | None,
    connect: tuple[str, ...],
    connections: str | None,
) -> None:
    """Tell whether what you see in your data is real. With no command, start the app."""
    if connect or connections:
        _name_connections(connect, connections)
    if context.invoked_subcommand is None:
        launch(port=port, open_browser=not no_browser, for_classroom=classroom, address=address)


def _name_connections(pairs: tuple[str, ...], settings: str | None) -> None:
    from stats_core import InputError
    from stats_core.engines.connections import add_connection, connections

    if settings:
        os.environ[_CONNECTIONS] = settings
    try:
        for name, _, source in (pair.partition("=") for pair in pairs):
            add_connection(name, source)
        connections()
    except InputError as error:
        raise click.UsageError(str(error)) from None


def start() -> None:
    """Run as a process. Modules never die, so looking for garbage among them only delays the answer."""
    gc.set_threshold(1_000_000)
    atexit.register(gc.freeze)
    main(prog_name="signal-or-noise")
