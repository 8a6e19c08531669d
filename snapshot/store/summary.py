"""What a corpus holds, in counts that do not depend on the order of adding."""

from typing import Any

from snapshot.corpus import Corpus
from snapshot.store.digests import fingerprint
from snapshot.store.records import from_micros
from snapshot.times import iso

_MONTH = "strftime('%Y-%m', known_by / 1000000, 'unixepoch')"


def summarise(corpus: Corpus) -> dict[str, Any]:
    """The JSON of ``snapshot info``."""
    database = corpus.database

    def count_by(expression: str, table: str = "captures") -> dict[str, int]:
        sql = f"SELECT {expression} AS name, count(*) FROM {table} GROUP BY name ORDER BY name"
        return {name: number for name, number in database.rows(sql) if name is not None}

    cases = [
        {**case.to_json(), "pages": len(corpus.view(case).capture_ids)}
        for case in corpus.cases.values()
    ]
    with database.reading():
        ((captures, timed, first, last),) = database.rows(
            "SELECT count(*), count(known_by), min(known_by), max(known_by) FROM captures"
        )
        ranked = len(ranked_today_ids(corpus))
        return {
            "format_version": database.value("PRAGMA user_version"),
            "captures": captures,
            "urls": database.value("SELECT count(DISTINCT url) FROM captures"),
            "texts": database.value("SELECT count(*) FROM texts"),
            "never_served": captures - timed,
            "earliest": iso(from_micros(first)) if timed else None,
            "latest": iso(from_micros(last)) if timed else None,
            "by_source": count_by("source"),
            "by_basis": count_by("basis"),
            "by_month": count_by(_MONTH),
            "skipped": count_by("reason", "skips"),
            "ranked_today": {"captures": ranked, "share": ranked / timed if timed else 0.0},
            "fingerprint": fingerprint(database),
            "sealed": corpus.sealed,
            "seal": corpus.seal,
            "cases": cases,
        }


def ranked_today_ids(corpus: Corpus) -> list[int]:
    """The captures that a provider chose with today's ranking, so perhaps with hindsight."""
    sql = """SELECT id FROM captures
        WHERE known_by IS NOT NULL AND json_extract(provenance, '$.ranking') = 'today'"""
    return [capture_id for (capture_id,) in corpus.database.rows(sql)]
