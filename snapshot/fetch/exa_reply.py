"""Exa's raw replies as captures, refusing whatever does not vouch for the cutoff."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from snapshot.captures import Basis, Capture, Skip
from snapshot.errors import ServiceError
from snapshot.fetch.responses import Response
from snapshot.times import claimed_span, claimed_time, iso, latest_instant

_CUTOFF_FIELDS = ("snapshotasof", "crawledbeforedate")


@dataclass(frozen=True)
class Asked:
    """A search for ``query`` or a read of ``url``."""

    cutoff: datetime
    mode: str
    query: str = ""
    url: str = ""

    def skip(self, reason: str, url: str) -> Skip:
        return Skip(reason, f"exa {url} as of {iso(self.cutoff)}")


def rejects_the_url(response: Response) -> bool:
    """Whether an error concerns one URL alone, and so is Exa's last word on it."""
    return response.status == 400 and b'"INVALID_URLS"' in response.body


def read_reply(response: Response, asked: Asked) -> list[Capture | Skip]:
    if rejects_the_url(response):
        return [asked.skip("exa_invalid_urls", asked.url)]
    reply = response.json()
    if asked.mode == "snapshot" and _ignored_the_cutoff(reply):
        raise ServiceError("Exa says that it ignored the cutoff, so its pages are refused.")
    statuses = {status.get("id"): status for status in reply.get("statuses") or []}
    provenance = _provenance(reply, response, asked)
    items = []
    for result in reply["results"]:
        names = (result.get("id"), result.get("url"), asked.url)
        own_statuses = [statuses[name] for name in names if name in statuses]
        items.append(_item(result, own_statuses, asked, provenance))
    if asked.url and not items:
        items.append(asked.skip(_why_missing(statuses.get(asked.url, {})), asked.url))
    return items


def _ignored_the_cutoff(reply: dict[str, Any]) -> bool:
    remarks = [*(reply.get("warnings") or []), *(reply.get("notices") or [])]
    texts = [str(remark).lower().replace("_", "") for remark in remarks]
    return any(
        "ignoredfield" in text and any(name in text for name in _CUTOFF_FIELDS) for text in texts
    )


def _why_missing(status: dict[str, Any]) -> str:
    error = status.get("error")
    tag = (error.get("tag") if isinstance(error, dict) else None) or status.get("tag")
    return "no_copy_by_cutoff" if tag in (None, "CONTENT_NOT_CACHED") else f"exa_{str(tag).lower()}"


def stated_cost(response: Response) -> float | None:
    """Exa's estimate for the whole request, if the reply has one."""
    try:
        return float(response.json()["costDollars"]["total"])
    except (ValueError, LookupError, TypeError):
        return None


def _provenance(reply: dict[str, Any], response: Response, asked: Asked) -> dict[str, str | float]:
    facts = {
        **response.provenance(),
        "query": asked.query,
        "requested_url": asked.url,
        "mode": asked.mode,
        "as_of": iso(asked.cutoff),
        "request_id": reply.get("requestId"),
        "cost_usd": stated_cost(response),
        "ranking": "today" if asked.query else None,
    }
    return {name: value for name, value in facts.items() if value not in (None, "")}


def _item(
    result: dict[str, Any],
    statuses: list[dict[str, Any]],
    asked: Asked,
    provenance: dict[str, str | float],
) -> Capture | Skip:
    url, text = result.get("url") or result.get("id"), result.get("text")
    if not isinstance(url, str) or not url:
        return asked.skip("no_url", asked.query or asked.url)
    if not isinstance(text, str) or not text.strip():
        return asked.skip("no_text", url)
    published = str(result.get("publishedDate") or "")
    known_by = None
    if asked.mode == "snapshot":
        verdict = _known_by(result, statuses, published, asked.cutoff)
        if isinstance(verdict, str):
            return asked.skip(verdict, url)
        known_by = verdict
    own = {"provider_id": str(result.get("id") or url)}
    if result.get("snapshotAt"):
        own["snapshot_at"] = str(result["snapshotAt"])
    return Capture(
        url=url,
        text=text,
        title=str(result.get("title") or ""),
        known_by=known_by,
        basis=Basis.VENDOR if known_by else Basis.NONE,
        source="exa",
        published_at=claimed_time(published),
        provenance={**provenance, **own},
    )


def _known_by(
    result: dict[str, Any], statuses: list[dict[str, Any]], published: str, cutoff: datetime
) -> datetime | str:
    """When Exa says that this text existed, or the reason not to believe it."""
    if any(part.get("source") == "crawled" for part in (result, *statuses)):
        return "crawled_live"
    if (span := claimed_span(published)) and span[0] > cutoff:
        return "published_after_cutoff"
    if not result.get("snapshotAt"):
        return cutoff  # all that Exa has promised is "at or before"
    try:
        captured = latest_instant(str(result["snapshotAt"]), UTC)
    except ValueError:
        return "no_capture_time"
    return captured if captured <= cutoff else "after_cutoff"
