"""Times after the cutoff: of the capture, or in the page's metadata, dateline or URL."""

from collections.abc import Iterator
from functools import partial

from audit.detectors import Detector
from audit.findings import Finding, Severity, Verdict
from audit.reading.dossier import Dossier
from audit.reading.stamps import Stamp


def is_refuted(dossier: Dossier) -> bool:
    """Whether an archive held this text by the cutoff, whatever the text says of itself."""
    capture = dossier.capture
    return (
        capture.basis.is_witnessed
        and capture.known_by is not None
        and capture.known_by <= dossier.case.cutoff
    )


def _verdict(dossier: Dossier, stamp: Stamp) -> Verdict | None:
    if stamp.earliest <= dossier.case.cutoff:
        return None
    if is_refuted(dossier):
        return Verdict.SUSPECT if stamp.is_sure else None
    # A bare day may be another time zone's, where tomorrow has begun before the cutoff.
    is_close = stamp.instant is None and stamp.earliest_anywhere <= dossier.case.cutoff
    return Verdict.LEAK if stamp.is_sure and not is_close else Verdict.SUSPECT


def _find_stamps(name: str, source: str, dossier: Dossier) -> Iterator[Finding]:
    for stamp in dossier.page.stamps:
        if stamp.source == source and (verdict := _verdict(dossier, stamp)):
            done = "changed" if stamp.is_revision else "written"
            reason = f"By {stamp.name}, the page was {done} on {stamp.day}, after the cutoff."
            if is_refuted(dossier):
                reason += " Yet it was archived before the cutoff."
            yield Finding(
                name, verdict, Severity.LATER, stamp.quote, reason, stamp.where, stamp.offset
            )


def _find_late_capture(dossier: Dossier) -> Iterator[Finding]:
    capture = dossier.capture
    if capture.known_by and capture.known_by > dossier.case.cutoff:
        reason = "This copy was made after the cutoff, so nothing shows that its text is older."
        quote = f"captured {capture.known_by.isoformat()} ({capture.basis})"
        yield Finding("late-capture", Verdict.LEAK, Severity.LATER, quote, reason, "capture")


def _of_stamps(name: str, source: str) -> Detector:
    return Detector(name, "1", partial(_find_stamps, name, source), by_time=True)


metadata = _of_stamps("metadata-date", "metadata")
dateline = _of_stamps("dateline", "dateline")
url = _of_stamps("url-date", "url")
capture = Detector("late-capture", "1", _find_late_capture, by_time=True)
