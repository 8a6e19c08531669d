"""The hashes that name a corpus's content and bind a seal."""

import hashlib
import json

from snapshot.store.database import Database


def fingerprint(database: Database) -> str:
    """A hash of the set of captures: the same whatever order or files they came in."""
    digest = hashlib.sha256()
    with database.reading() as connection:
        for (key,) in connection.execute("SELECT CAST(key AS BLOB) FROM captures ORDER BY key"):
            digest.update(key)
    return f"sha256:{digest.hexdigest()}"


def seal_digest(database: Database, content_fingerprint: str) -> str:
    """A hash of the content's fingerprint with every case's fields and page list."""
    digest = hashlib.sha256(content_fingerprint.encode())
    sql = "SELECT case_id, fields, hex(pages) FROM cases ORDER BY case_id"
    with database.reading() as connection:
        for row in connection.execute(sql):
            digest.update(json.dumps(row, default=repr).encode())
    return f"sha256:{digest.hexdigest()}"


def seal_holds(database: Database) -> bool:
    """Whether the cases and page lists are as they were sealed. True where none ever were."""
    seal, content = database.meta("seal"), database.meta("fingerprint")
    if seal is None and content is None:
        return not database.rows("SELECT 1 FROM cases WHERE pages IS NOT NULL LIMIT 1")
    return seal == seal_digest(database, content or "")
