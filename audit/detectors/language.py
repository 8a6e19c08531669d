"""A page in a language that we cannot read is not clean."""

from collections.abc import Iterator

from audit.detectors import Detector
from audit.findings import Finding, Severity, Verdict
from audit.reading.dossier import Dossier

NAME = "unread-language"
_QUOTE = 160


def find(dossier: Dossier) -> Iterator[Finding]:
    page = dossier.page
    if not page.is_readable:
        part = page.text if page.text.text.strip() else page.title
        reason = f"The detectors cannot read this page's language ({page.language}). A judge may."
        yield Finding(
            NAME, Verdict.UNCHECKED, Severity.NOTHING, part.text[:_QUOTE], reason, part.where
        )


detector = Detector(NAME, "1", find)
