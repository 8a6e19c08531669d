"""Opening the file, sharing it between threads, and wording SQLite's failures for the user.

The file uses SQLite's rollback journal, not WAL, so that it is one file at rest and works on
read-only media and network shares. Readers wait only while a writer is committing.
"""

import logging
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from os import PathLike
from pathlib import Path
from typing import Any
from uuid import uuid4

from zstandard import ZstdError

from snapshot.errors import InputError, SnapshotError
from snapshot.store import schema

LOCK_WAIT_SECONDS = 300.0
_LOCK_POLL_SECONDS = 0.25  # Ctrl-C is not noticed while SQLite waits
_POLLS_BEFORE_NOTICE = 20

UNDECODABLE = (ZstdError, ValueError, TypeError, LookupError, AttributeError)
_ADVICE = {
    sqlite3.SQLITE_BUSY: "Another process has the corpus locked. Run this again when it is done.",
    sqlite3.SQLITE_FULL: "The disk is full. Free some space and run the same command again.",
    sqlite3.SQLITE_IOERR: (
        "Reading or writing failed ({error}); the disk may be full. "
        "Check it and run the same command again."
    ),
    sqlite3.SQLITE_READONLY: "The file or its folder is read-only. Copy it to a writable folder.",
    sqlite3.SQLITE_CANTOPEN: "Cannot open the file. Check that its folder exists and is writable.",
}


class DamagedCorpus(InputError):
    """The file is a corpus, but its bytes are not as they were written."""


class Database:
    """One connection, used by one thread at a time."""

    def __init__(self, path: Path, *, create: bool = False, name: Path | None = None) -> None:
        self.path = name or path
        self._lock = threading.RLock()
        with self._explained():
            # Readers ask for write access too, which SQLite drops where there is none: they need
            # it to roll back the journal of a writer that was killed.
            self.connection = _connect(path, "mode=rwc" if create else "mode=rw")

    def rows(self, sql: str, parameters: Sequence[object] = ()) -> list[Any]:
        """Run one statement to its end, waiting for other processes' locks."""
        with self._lock, self._explained():
            for attempt in range(int(LOCK_WAIT_SECONDS / _LOCK_POLL_SECONDS)):
                try:
                    return self.connection.execute(sql, parameters).fetchall()
                except sqlite3.OperationalError as error:
                    if _code(error) != sqlite3.SQLITE_BUSY:
                        raise
                if attempt == _POLLS_BEFORE_NOTICE:
                    logging.getLogger(__name__).warning(
                        "Waiting for another process to let go of %s", self.path
                    )
            return self.connection.execute(sql, parameters).fetchall()

    def value(self, sql: str, parameters: Sequence[object] = ()) -> Any:
        """The first column of the first row, or None."""
        found = self.rows(sql, parameters)
        return found[0][0] if found else None

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """Several reads of one state of the file. Writers cannot commit meanwhile."""
        with self._lock, self._explained():
            if self.connection.in_transaction:
                yield self.connection
                return
            self.rows("BEGIN")
            try:
                self.rows("PRAGMA schema_version")  # takes the shared lock
                yield self.connection
            finally:
                self.connection.rollback()

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """Join the open write transaction, or start one. The caller commits."""
        with self._lock, self._explained():
            if not self.connection.in_transaction:
                self.rows("BEGIN IMMEDIATE")
            yield self.connection

    def meta(self, name: str) -> str | None:
        value: str | None = self.value("SELECT value FROM meta WHERE name = ?", (name,))
        return value

    def upgrade(self) -> None:
        """Bring an older format up to date, and refuse a newer one."""
        version = self.value("PRAGMA user_version")
        _refuse_newer(self.path, version)
        if version < schema.current_version():
            with self.writing() as connection:
                schema.migrate(connection)
            self.rows("COMMIT")

    @contextmanager
    def decoding(self, what: str) -> Iterator[None]:
        """Report stored values of the wrong form as damage to the file."""
        try:
            yield
        except UNDECODABLE as error:
            raise self.damaged(f"{what} cannot be read") from error

    def damaged(self, cause: object) -> DamagedCorpus:
        message = f"The corpus is damaged ({cause}). Restore it from a copy, or build it again."
        return DamagedCorpus(message, self.path)

    def close(self) -> None:
        with self._lock:
            self.connection.close()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        """Turn SQLite's failures into messages for the user."""
        try:
            yield
        except sqlite3.Error as error:
            if _code(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                raise self.damaged(error) from error
            advice = _ADVICE.get(_code(error), "Cannot use the corpus: {error}")
            raise SnapshotError(f"{self.path}: {advice.format(error=error)}") from error


def open_corpus(path: Path) -> Database:
    """Open an existing corpus. A foreign or newer file is refused without being touched."""
    if not path.exists():
        raise InputError("There is no such corpus. `snapshot add` makes one.", path)
    application_id, version = _header(path)
    if application_id != schema.APPLICATION_ID:
        raise InputError(
            "This is not a corpus. Name a file made by `snapshot add` or `audit clean`.", path
        )
    _refuse_newer(path, version)
    database = Database(path)
    try:
        database.upgrade()
    except BaseException:
        database.close()
        raise
    return database


def open_for_writing(path: Path) -> Database:
    """Open a corpus, making it if the file is missing or empty."""
    if not path.exists():
        _create_whole(path)
    if not path.exists() or is_empty_file(path):
        _create_tables(path, path)
    return open_corpus(path)


def _create_whole(path: Path) -> None:
    """Make the file appear complete, so that a kill never leaves one that does not open."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{uuid4().hex}.partial")
    try:
        _create_tables(draft, path)
        # A link, unlike a rename, fails if another writer was first. It also fails on file systems
        # without links, where the caller creates the file in place.
        with suppress(OSError):
            path.hardlink_to(draft)
    finally:
        draft.unlink(missing_ok=True)


def _create_tables(path: Path, name: Path) -> None:
    with closing(Database(path, create=True, name=name)) as database:
        with database.writing() as connection:
            if not database.rows("SELECT 1 FROM sqlite_master"):  # another writer may be first
                schema.migrate(connection)
                schema.stamp(connection)
        database.rows("COMMIT")


def is_corpus(path: str | PathLike[str]) -> bool:
    """Whether this is a corpus file, sealed or not, of any format version."""
    return _header(Path(path))[0] == schema.APPLICATION_ID


def is_empty_file(path: Path) -> bool:
    return path.is_file() and path.stat().st_size == 0


def _header(path: Path) -> tuple[int, int]:
    # Read through SQLite: closing a descriptor of our own would drop this process's file locks.
    if not path.is_file():
        return 0, 0
    try:
        with closing(_connect(path, "mode=ro&immutable=1")) as connection:
            connection.execute("PRAGMA writable_schema = ON")  # accepts a file that is cut short
            (application_id,) = connection.execute("PRAGMA application_id").fetchone()
            (version,) = connection.execute("PRAGMA user_version").fetchone()
    except sqlite3.Error as error:
        if _code(error) == sqlite3.SQLITE_CANTOPEN:
            raise InputError("Cannot open the file. Check its permissions.", path) from error
        return 0, 0
    return application_id, version


def _refuse_newer(path: Path, version: int) -> None:
    if version > schema.current_version():
        raise InputError(
            f"This corpus has format version {version}, newer than this release reads "
            f"({schema.current_version()}). Upgrade snapshot-audit.",
            path,
        )


def _connect(path: Path, options: str) -> sqlite3.Connection:
    return sqlite3.connect(
        f"{path.absolute().as_uri()}?{options}",
        uri=True,
        timeout=_LOCK_POLL_SECONDS,
        isolation_level=None,
        check_same_thread=False,
    )


def _code(error: sqlite3.Error) -> int:
    return int(getattr(error, "sqlite_errorcode", 0)) & 0xFF
