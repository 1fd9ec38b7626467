"""JSON values, each with optional bytes, in SQLite and plain files. docs/workspace.md gives the format."""

import json
import os
import sqlite3
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from stats_core.messages import InputError, msg

VERSION = 1
_SCHEMA = """CREATE TABLE IF NOT EXISTS entries (
    section TEXT NOT NULL, key TEXT NOT NULL, value TEXT NOT NULL, content TEXT, PRIMARY KEY (section, key)
)"""
_PUT = """INSERT INTO entries VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE
    SET value = excluded.value, content = coalesce(excluded.content, content)"""
# Another server may be about to enter a younger file in the database.
_STRAY_SECONDS = 600
_CONNECTION_BYTES = 100_000


class StoreError(InputError):
    """The workspace could not be opened, read or written. What it held is unharmed."""


class Store:
    """Each write is whole or absent, whatever other threads and servers do. No `folder` means in memory."""

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder
        self._contents: dict[str, bytes] = {}
        self._lock = threading.RLock()
        with self._reporting():
            if folder:
                folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                folder.mkdir(mode=0o700, exist_ok=True)
                os.close(os.open(folder / "workspace.sqlite", os.O_CREAT | os.O_RDONLY, 0o600))
            place = folder / "workspace.sqlite" if folder else ":memory:"
            self._db = sqlite3.connect(place, timeout=30, isolation_level=None, check_same_thread=False)
            self._db.execute("PRAGMA secure_delete = ON")
            if self._version() < VERSION:
                with self.transaction():
                    self._db.execute(_SCHEMA)
                    self._db.execute(f"PRAGMA user_version = {VERSION}")
            self._remove_strays()

    def get(self, section: str, key: str, default: Any = None) -> Any:
        rows = self._rows("SELECT value FROM entries WHERE section = ? AND key = ?", section, key)
        return json.loads(rows[0][0]) if rows else default

    def items(self, section: str) -> dict[str, Any]:
        """A section's values, in the order in which their keys were first put."""
        rows = self._rows("SELECT key, value FROM entries WHERE section = ? ORDER BY rowid", section)
        return {key: json.loads(value) for key, value in rows}

    def content(self, section: str, key: str) -> bytes | None:
        """The bytes that were put with a value."""
        if not (name := self._content_name(section, key)):
            return None
        with self._reporting(), suppress(FileNotFoundError):
            return (self.folder / "files" / name).read_bytes() if self.folder else self._contents.get(name)
        return None

    def put(self, section: str, key: str, value: Any, content: bytes | memoryview | None = None) -> None:
        """Keep a JSON value. Without `content`, the key keeps any that it has."""
        text, name = json.dumps(value, default=_plain), None if content is None else uuid.uuid4().hex
        try:
            if name and content is not None:
                self._write(name, content)
            with self.transaction():
                replaced = name and self._content_name(section, key)
                self._db.execute(_PUT, (section, key, text, name))
        except BaseException:
            self._unlink(name)
            raise
        self._unlink(replaced)

    def update(self, section: str, key: str, change: Callable[[Any], Any], default: Any = None) -> None:
        """Replace a value by `change(value)`, with no other write in between. `None` is not kept."""
        with self.transaction():
            if (value := change(self.get(section, key, default))) is not None:
                self.put(section, key, value)

    def delete(self, section: str, key: str) -> None:
        self._delete("section = ? AND key = ?", section, key)

    def delete_mentions(self, text: str) -> None:
        """Delete every entry whose key holds this text, in all sections."""
        self._delete("instr(key, ?)", text)

    @property
    def bytes_in_memory(self) -> int:
        return _CONNECTION_BYTES + sum(map(len, list(self._contents.values())))

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Make several changes of values all or nothing."""
        with self._lock, self._reporting():
            if self._db.in_transaction:
                yield
                return
            self._db.execute("BEGIN IMMEDIATE")
            with self._db:
                self._version()  # a newer release may have upgraded the folder meanwhile
                yield

    def _version(self) -> int:
        version: int = self._db.execute("PRAGMA user_version").fetchone()[0]
        if version > VERSION:
            problem = msg(
                "The workspace in {folder} was made by a newer release, and is left untouched. "
                "Upgrade Signal or Noise to open it.",
                folder=str(self.folder),
            )
            raise StoreError(problem)
        return version

    def _rows(self, query: str, *values: str) -> list[Any]:
        with self._lock, self._reporting():
            return self._db.execute(query, values).fetchall()

    def _content_name(self, section: str, key: str) -> str | None:
        rows = self._rows("SELECT content FROM entries WHERE section = ? AND key = ?", section, key)
        return rows[0][0] if rows else None

    def _delete(self, condition: str, *values: str) -> None:
        with self.transaction():
            names = self._rows(f"SELECT content FROM entries WHERE {condition}", *values)
            self._db.execute(f"DELETE FROM entries WHERE {condition}", values)
        for (name,) in names:
            self._unlink(name)

    def _write(self, name: str, content: bytes | memoryview) -> None:
        """Nothing refers to the file until it is whole and on the disk."""
        if not self.folder:
            self._contents[name] = bytes(content)
            return
        with self._reporting():
            (self.folder / "files").mkdir(mode=0o700, exist_ok=True)
            path = self.folder / "files" / name
            path.touch(0o600)
            with path.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())

    def _unlink(self, name: str | None) -> None:
        if name and self.folder:
            with suppress(OSError):  # it is then a stray, which the next start removes
                (self.folder / "files" / name).unlink()
        elif name:
            self._contents.pop(name, None)

    def _remove_strays(self) -> None:
        """Remove what a killed server left half written or half deleted."""
        used = {name for (name,) in self._rows("SELECT content FROM entries")}
        for path in self.folder.glob("files/*") if self.folder else ():
            with suppress(OSError):
                if path.name not in used and time.time() - path.stat().st_mtime > _STRAY_SECONDS:
                    path.unlink()

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            reason = getattr(error, "strerror", None) or str(error)
            problem = msg(
                "The workspace in {folder} cannot be used: {reason}.", folder=str(self.folder), reason=reason
            )
            raise StoreError(problem) from error


def _plain(value: Any) -> Any:
    return value.item() if hasattr(value, "item") else str(value)  # NumPy's numbers, and times
