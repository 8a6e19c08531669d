"""The tables, as a list of migrations. ``user_version`` counts the ones applied."""

import sqlite3

APPLICATION_ID = 0x534E4150  # "SNAP"

_FIRST_FORMAT = """
CREATE TABLE meta (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE texts (
    id INTEGER PRIMARY KEY,  -- from 0, without gaps
    digest BLOB NOT NULL UNIQUE,
    title TEXT NOT NULL,
    sequence BLOB NOT NULL,
    body BLOB NOT NULL
);
CREATE TABLE markup (id INTEGER PRIMARY KEY, digest BLOB NOT NULL UNIQUE, body BLOB NOT NULL);
CREATE TABLE captures (
    id INTEGER PRIMARY KEY,  -- from 1, without gaps
    key BLOB NOT NULL UNIQUE,
    url TEXT NOT NULL,
    variant TEXT NOT NULL,
    known_by INTEGER,  -- microseconds since 1970, UTC
    basis TEXT NOT NULL,
    source TEXT NOT NULL,
    published_at TEXT,
    text_id INTEGER NOT NULL REFERENCES texts,
    markup_id INTEGER REFERENCES markup,
    provenance TEXT NOT NULL
);
CREATE INDEX captures_by_url ON captures (url, known_by, key, text_id);
CREATE INDEX captures_by_variant ON captures (variant);
CREATE TABLE segments (
    first_text INTEGER PRIMARY KEY,
    size INTEGER NOT NULL,
    posting_count INTEGER NOT NULL,
    lengths BLOB NOT NULL
);
CREATE TABLE postings (
    segment INTEGER NOT NULL REFERENCES segments,
    term INTEGER NOT NULL,
    data BLOB NOT NULL,
    UNIQUE (segment, term)
);
CREATE TABLE cases (case_id TEXT PRIMARY KEY, fields TEXT NOT NULL, pages BLOB);
CREATE TABLE skips (place TEXT PRIMARY KEY, reason TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE payloads (
    key TEXT,
    capture_id INTEGER REFERENCES captures,
    PRIMARY KEY (key, capture_id)
) WITHOUT ROWID;
CREATE TABLE revisits (place TEXT PRIMARY KEY, record TEXT NOT NULL);
CREATE TABLE finished (key TEXT PRIMARY KEY) WITHOUT ROWID
"""


def _create_tables(connection: sqlite3.Connection) -> None:
    for statement in _FIRST_FORMAT.split(";"):
        connection.execute(statement)


MIGRATIONS = [_create_tables]


def current_version() -> int:
    return len(MIGRATIONS)


def migrate(connection: sqlite3.Connection) -> None:
    """Apply the missing migrations in the caller's transaction: all of them, or none."""
    (version,) = connection.execute("PRAGMA user_version").fetchone()
    for number, migration in enumerate(MIGRATIONS[version:], version + 1):
        migration(connection)
        connection.execute(f"PRAGMA user_version = {number}")


def stamp(connection: sqlite3.Connection) -> None:
    """Mark the file as a corpus. Nothing opens it before this."""
    connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
