"""Sending work to a back end: one query at a time, watched, stoppable, and failing in one sentence."""

import re
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import replace
from typing import Any, TypeAlias, TypeVar

from stats_core.messages import InputError, Message, msg
from stats_core.tables.source import DAMAGED

T = TypeVar("T")
# Ibis takes a while to load, so its types go by these names and it is imported where it is used.
Backend: TypeAlias = Any
Relation: TypeAlias = Any
Value: TypeAlias = Any
Watcher: TypeAlias = Callable[[float | None], object]

DIALECTS = {
    "postgres": "PostgreSQL",
    "bigquery": "BigQuery",
    "snowflake": "Snowflake",
    "databricks": "Databricks",
    "pyspark": "Spark",
    "trino": "Trino",
    "clickhouse": "ClickHouse",
    "duckdb": "DuckDB",
    "sqlite": "SQLite",
}
_POLL_SECONDS = 0.1
_SECONDS_TO_STOP = 5
_LOST = msg("The connection to “{name}” was lost. Nothing was changed, so try again.")
_MISSING = msg("“{name}” no longer has a table or a column that this needs.")
# Drivers share no classes of errors, so their words decide.
_CAUSES = {
    r"authenticat|no password|pg_hba|role .* does not exist|access denied|unauthori[sz]ed|credentials": msg(
        "“{name}” refused the login. Check the user and the password in its settings."
    ),
    r"permission denied|insufficient.privilege": msg("The login for “{name}” may not read this table."),
    r"statement timeout": msg("“{name}” stopped the query at its own time limit. Filter the rows first."),
    r"TableNotFound|Undefined(Table|Column)|_NOT_FOUND|UNRESOLVED_COLUMN|No files found": _MISSING,
    r"connection (refused|failed|timeout)|resolve host|could not connect": msg(
        "“{name}” cannot be reached. Check that it is running, and its address."
    ),
    r"closed the conn|connection is (closed|lost)|terminating conn|Py4JNetwork|stopped SparkContext": _LOST,
    r"No magic bytes|too small to be a Parquet": DAMAGED,
    r"Invalid unicode|not utf-8": msg("“{name}” reads large CSV files only in UTF-8. Save them in that."),
    r"Error when sniffing|CSV Error": msg(
        "“{name}” found a row with too many or too few cells, or a quotation that never closes."
    ),
    r"No space left|Out of Memory": msg("“{name}” ran out of memory or of room for temporary files."),
    r"ModuleNotFound|ImportError": msg(
        "The driver for “{name}” is not installed. Install the extra that its back end needs."
    ),
}

watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


class EngineError(InputError):
    """The engine did not answer. Unlike a fault in the data, this may pass."""


@contextmanager
def watched(watch: Watcher) -> Iterator[None]:
    """Call `watch` before and during each query, with the share done if known. It raises to stop it."""
    token = watcher.set(watch)
    try:
        yield
    finally:
        watcher.reset(token)


class Engine:
    """A back end that is connected on first use, and again after a failure. `secrets` are never repeated."""

    def __init__(
        self, name: str, connect: Callable[[], Backend], timeout: float = 0, secrets: Sequence[str] = ()
    ) -> None:
        self.name, self.timeout = name, timeout
        self._connect, self._secrets = connect, [each for each in secrets if each]
        self._backend: Backend = None
        self._turn = threading.Lock()

    def call(self, work: Callable[[Backend], T]) -> T:
        watch = watcher.get() or (lambda _: None)
        watch(None)
        while not self._turn.acquire(timeout=_POLL_SECONDS):
            watch(None)
        outcome: Future[T] = Future()
        deadline = time.monotonic() + self.timeout
        try:
            threading.Thread(target=self._work, args=(work, outcome), daemon=True).start()
            while not wait([outcome], _POLL_SECONDS).done:
                if self.timeout and time.monotonic() > deadline:
                    late = msg(
                        "“{name}” gave no answer within {seconds} seconds. Filter the rows, or raise its "
                        "time-out.",
                        name=self.name,
                        seconds=self.timeout,
                    )
                    raise EngineError(late)
                watch(self._share_done())
            return outcome.result()
        finally:
            self._stop(outcome)
            self._turn.release()

    def keep(self, relation: Relation, owner: object) -> Relation:
        """Rows that will be read several times while `owner` lives. Nothing is written to a server."""
        return relation

    def explain(self, error: Exception, *, connected: bool = True) -> Message:
        said = f"{type(error).__name__}: {error}"
        for pattern, sentence in _CAUSES.items():
            if re.search(pattern, said, re.IGNORECASE):
                return replace(sentence, values={"name": self.name})
        if not connected:  # the driver may be quoting the address
            return msg("“{name}” could not be opened. Check its address and its settings.", name=self.name)
        for secret in self._secrets:
            said = said.replace(secret, "…")
        return msg(
            "“{name}” could not run the query: {cause}", name=self.name, cause=said.split("\n")[0][:300]
        )

    def _work(self, work: Callable[[Backend], T], outcome: Future[T]) -> None:
        backend = self._backend
        try:
            if backend is None:
                backend = self._backend = self._connect()
            outcome.set_result(work(backend))
        except InputError as error:
            outcome.set_exception(error)
        except Exception as error:
            if backend is self._backend:
                self._forget()
            outcome.set_exception(EngineError(self.explain(error, connected=backend is not None)))

    def _forget(self) -> None:
        self._backend = None

    def _share_done(self) -> float | None:
        if getattr(self._backend, "name", "") != "duckdb":
            return None
        percent = float(self._backend.con.query_progress())
        return percent / 100 if percent > 0 else None

    def _stop(self, outcome: Future[T]) -> None:
        """Ask more than once, as the query may not have been sent yet."""
        deadline = time.monotonic() + _SECONDS_TO_STOP
        while not outcome.done() and self._backend is not None:
            with suppress(Exception):  # the connection may be what is wrong
                _interrupt(self._backend)
            if not wait([outcome], 3 * _POLL_SECONDS).done and time.monotonic() > deadline:
                return self._forget()
        return None


class Borrowed(Engine):
    """The back end of an Ibis table that a script passed in. It is used in the script's own thread."""

    def __init__(self, backend: Backend) -> None:
        super().__init__(backend.name, lambda: backend)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Borrowed) and other._connect() is self._connect()

    def call(self, work: Callable[[Backend], T]) -> T:
        try:
            return work(self._connect())
        except Exception as error:
            raise EngineError(self.explain(error)) from error


def _interrupt(backend: Backend) -> None:
    if backend.name == "duckdb":
        backend.con.interrupt()
    elif backend.name == "postgres":
        backend.con.cancel_safe(timeout=1)
    elif backend.name == "pyspark":
        backend._session.interruptAll()
