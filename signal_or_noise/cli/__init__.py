"""The `signal-or-noise` command. Each subcommand imports its statistics only when it runs."""

import atexit
import gc
from importlib import import_module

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


class _Subcommands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(SUBCOMMANDS)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(SUBCOMMANDS.items()))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"{__name__}.{cmd_name}").command if cmd_name in SUBCOMMANDS else None


@click.group(cls=_Subcommands, invoke_without_command=True)
@click.option(
    "--port", type=click.IntRange(1, 65535), help="The app's port. Default: the first free from 8501."
)
@click.option("--no-browser", is_flag=True, help="Do not open a browser.")
@click.option("--classroom", is_flag=True, help="Open the app to the local network, with lower limits.")
@click.option("--address", help="With --classroom: which of this computer's IPv4 addresses to listen on.")
@click.version_option(__version__, prog_name="signal-or-noise")
@click.pass_context
def main(
    context: click.Context, port: int | None, no_browser: bool, classroom: bool, address: str | None
) -> None:
    """Tell whether what you see in your data is real. With no command, start the app."""
    if context.invoked_subcommand is None:
        launch(port=port, open_browser=not no_browser, for_classroom=classroom, address=address)


def start() -> None:
    """Run as a process. Modules never die, so looking for garbage among them only delays the answer."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    main(prog_name="signal-or-noise")
