"""`python -m benchmarks.speed [PART ...]`: time each feature beside its fastest peer."""

import compileall
from importlib import import_module

import click

from benchmarks.publish import DOCS, publish, show
from benchmarks.speed import library

INTERFACES = ("engines", "commands", "pages", "scenes", "server", "workspace", "room", "phones")
PARTS = (*library.TOPICS, *INTERFACES)


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
@click.option("--only", default="", help="Run the library's races whose name holds this text.")
@click.option("--write", is_flag=True, help="Put each part's summary in docs/speed.md.")
def main(parts: tuple[str, ...], only: str, write: bool) -> None:
    if write and only:
        raise click.UsageError("--write needs every race of a part.")
    # The peers' bytecode was cached when they were installed. Ours is not where Python is told to write none.
    for package in ("stats_core", "signal_or_noise"):
        compileall.compile_dir(DOCS.parent / package, quiet=1)
    for part in parts or PARTS:
        module = import_module(f"benchmarks.speed.{part}")
        if part in library.TOPICS:
            header, lines = library.HEADER, library.measure([r for r in module.RACES if only in r.name])
        else:
            header, lines = module.HEADER, module.measure()
        rows = []
        for cells in lines:
            rows.append(cells)
            show(cells)
        if write:
            publish("speed.md", part, header, rows)


main()
