"""One of a visitor's files, with the overrides and the filter that they gave it."""

import gc
import hashlib
import logging
from collections.abc import Mapping
from typing import Any

import pandas as pd
import pyarrow as pa
import streamlit as st

from signal_or_noise import classroom
from signal_or_noise.datasets import Dataset, Source, call
from signal_or_noise.web import cache
from signal_or_noise.web.visitor import label
from stats_core import InputError, Table, read_table
from stats_core.messages import Message, msg
from stats_core.tables import Limits

CLASSROOM_LIMITS = Limits(file_mb=classroom.UPLOAD_MB, unpacked_mb=60, columns=2000, cells=5_000_000)

Filter = Mapping[str, Mapping[str, Any]]


class DataFile:
    """`dataset` is the last table that could be read and filtered, so a bad setting never loses data.

    `path` is how a script names the file. `problem` and `filter_problem` say why a setting was not taken.
    """

    def __init__(self, name: str | Message, content: bytes, path: str, *, is_example: bool = False) -> None:
        self.name, self.content, self.path, self.is_example = name, content, path, is_example
        self.key = f"{hashlib.sha1(content).hexdigest()}:{name}"
        self.options: Mapping[str, Any] | None = None
        self.filter: Filter = {}
        self.filter_resets = 0
        self.unfiltered: Dataset | None = None
        self.dataset: Dataset | None = None
        self.problem: Message | None = None
        self.filter_problem: Message | None = None

    def about(self, *settings: object) -> Dataset:
        """What a control is about if it should last until the file or one of these settings changes."""
        return Dataset(self.name, Table(pd.DataFrame()), "", key=f"{self.key}{settings}")

    def read(self, options: Mapping[str, Any]) -> None:
        """Read the file, unless these are the options that it was last read with."""
        if options == self.options:
            return
        limits = CLASSROOM_LIMITS if classroom.is_open() else Limits()
        # Any call to Streamlit may end this run for a newer one, so the outcome is stored before the next.
        with st.spinner(label(msg("Reading the file…"))), cache.turn():
            self.options, self.problem = options, None
            try:
                table = read_table(self.content, limits=limits, **options)
            except InputError as error:
                self.problem = error.message
            except Exception:
                logging.getLogger(__name__).exception("A file could not be read")
                self.problem = msg("The file could not be read as a table.")
            else:
                code = call("read_table", self.path, **options)
                self.unfiltered = Dataset(self.name, table, code, f"{self.key}:{code}", self.is_example)
                self._filter(fallback=self.unfiltered)

    def keep_rows(self, wanted: Filter) -> None:
        """`wanted` maps columns to the options of `Table.where`."""
        if wanted != self.filter:
            self.filter = wanted
            self._filter(fallback=self.dataset)

    def clear_filter(self) -> None:
        self.filter_resets += 1
        self.keep_rows({})

    def _filter(self, fallback: Dataset | None) -> None:
        if self.unfiltered is None:
            return
        table, code = self.unfiltered.table, self.unfiltered.code
        replaced, self.filter_problem = self.dataset is not None, None
        try:
            for column, conditions in self.filter.items():
                table = table.where(column, **conditions)
                code = Source(f"{code}.{call('where', column, **conditions)}")
            keys = {"key": f"{self.key}:{code}", "whole_key": self.unfiltered.key}
            self.dataset = Dataset(self.name, table, code, is_example=self.is_example, **keys)
        except InputError as error:
            self.dataset, self.filter_problem = fallback, error.message
        if replaced:
            free_memory()


def free_memory(*, collect: bool = False) -> None:
    """Let go of all that was computed from tables that are gone. `collect` also breaks cycles."""
    cache.forget()
    if collect and not classroom.is_open():  # it would stall the room, whose files are small
        gc.collect()
    pa.default_memory_pool().release_unused()
