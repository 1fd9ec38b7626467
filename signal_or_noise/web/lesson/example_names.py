"""The things that the examples compare, named in the reader's language. A verdict quotes these names."""

from dataclasses import replace

from signal_or_noise.datasets import Dataset
from signal_or_noise.language import voice
from stats_core import Table
from stats_core.messages import msg

NAMES = (msg("Model A"), msg("Model B"), msg("control"), msg("new checkout"))


def translated(example: Dataset, language: str) -> Dataset:
    frame, say = example.frame, voice(language).say
    held = {*frame.columns, *frame.select_dtypes("str").to_numpy().ravel()}
    names = {str(name): say(name) for name in NAMES if str(name) in held and say(name) != str(name)}
    if not names:
        return example
    code = f"Table({example.code}.frame.rename(columns={names}).replace({names}))"
    return replace(example, table=Table(frame.rename(columns=names).replace(names)), code=code, key=code)
