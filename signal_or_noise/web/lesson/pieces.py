"""The lesson's own bits of HTML, which the template escapes."""

from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st
from jinja2 import Environment, FileSystemLoader

from signal_or_noise.language import translator
from signal_or_noise.web.visitor import style


def html(piece: str, *arguments: object) -> None:
    st.html(str(getattr(_macros(style().language), piece)(*arguments)))


@cache
def _macros(language: str) -> Any:
    environment = Environment(loader=FileSystemLoader(Path(__file__).parent), autoescape=True)
    return environment.get_template("pieces.html").make_module({"say": translator(language).say})
