"""The header of an EDGAR submission: who filed what, and when it became public."""

import html
import re
from dataclasses import dataclass
from datetime import UTC, date, datetime, time

from snapshot.extract import Unreadable
from snapshot.times import NEW_YORK

_HEADER_BYTES = 1 << 20  # fund families list hundreds of filers
_DISSEMINATION_STARTS = time(6)
HEADER_SIGNATURE = re.compile(
    rb"<(?:SEC|IMS)-(?:DOCUMENT|HEADER)>|<SUBMISSION>|<ACCEPTANCE-DATETIME>\d{14}"
)
_PREAMBLE = (b"<SEC-", b"<IMS-", b"<SUBMISSION>", b"<ACCEPTANCE-", b"-----BEGIN PRIVACY")
# Forms that are public once accepted. Letters and drafts (CORRESP, UPLOAD, DRS, DOS, NO ACT) are
# released weeks later under their first date, so a form that is not listed is refused.
_PUBLIC_FORM = re.compile(
    r"(?:8-[KA]\w{0,6}|6-K|10-?[KQD]\w{0,5}|10-12[BG]|11-KT?|[24]0-F\w{0,5}"
    r"|NT (?:10-[KQ]|20-F|11-K)|[345]|144|425|424[AB]\d?|FWP|ARS|SD|D|25(?:-NSE)?|15-1[25][BDG]"
    r"|1-[AKU]|1-SA|(?:DEF|PRE)[ ACMNR]{1,2}14[AC]|DFAN14A|PX14A6G|POS ?AM|POSASR"
    r"|[SF]-\d{1,2}(?:ASR|MEF|D| POS)?|(?:SC|SCHEDULE) (?:13[DG]|13E3|14D9|TO-[CIT])"
    r"|13F-(?:HR|NT)|N-(?:CSRS?|Q|2)|497\w{0,2})(?:/A)?"
)


@dataclass(frozen=True, slots=True)
class FilingHeader:
    accession: str
    form: str
    company: str
    ciks: tuple[int, ...]  # the company's first, then those of other parties
    filed: date | None
    accepted: datetime | None  # absent from old filings and from the daily feed
    items: tuple[str, ...]
    was_private: bool

    @property
    def known_by(self) -> datetime | None:
        """When the filing was surely public. One accepted late waits for its filing date."""
        if self.filed is None:
            return self.accepted
        clock = _DISSEMINATION_STARTS if self.accepted else time.max
        on_filing_day = datetime.combine(self.filed, clock, NEW_YORK).astimezone(UTC)
        return max(on_filing_day, self.accepted or on_filing_day)

    @property
    def refusal(self) -> str | None:
        """The reason why no time can be trusted for this filing, if there is one."""
        if self.was_private or self.form in ("CORRESP", "UPLOAD") or self.form.startswith("DRS"):
            return "released_later"
        if not _PUBLIC_FORM.fullmatch(self.form):
            return "form_not_allowed"
        return None if self.known_by else "no_capture_time"


def is_submission(start: bytes) -> bool:
    """Whether a file that begins so is a full submission, a feed file or a header page."""
    opening = start.removeprefix(b"\xef\xbb\xbf").lstrip()
    is_header_page = b"<TITLE>SEC EDGAR SUBMISSION" in opening[:200].upper()
    return (opening.startswith(_PREAMBLE) or is_header_page) and bool(
        HEADER_SIGNATURE.search(start)
    )


def parse_header(data: bytes) -> FilingHeader:
    """Read a ``.txt``, ``.nc`` or ``-index-headers.html`` file's header, or raise Unreadable."""
    text = data[:_HEADER_BYTES].partition(b"<DOCUMENT>")[0].decode(errors="replace")
    text = html.unescape(text.partition("&lt;DOCUMENT&gt;")[0]).replace("\r", "\n")
    accessions = set(_fields(text, "ACCESSION NUMBER:|<ACCESSION-NUMBER>"))
    form = _field(text, "CONFORMED SUBMISSION TYPE:|<TYPE>").upper()
    if not form:
        raise Unreadable("damaged_filing", "the header names no form")
    if len(accessions) > 1:
        raise Unreadable("several_filings")
    # An insider's form lists the insider first and the company later.
    subject = re.search(r"^<?(?:ISSUER|SUBJECT[ -]COMPANY)[:>]", text, re.M)
    parties = text[subject.start() :] + text if subject else text
    ciks = _fields(parties, "CENTRAL INDEX KEY:|<CIK>")
    filed = _moment(_field(text, "FILED AS OF DATE:|<FILING-DATE>"), digits=8)
    accepted = _moment(_field(text, "<ACCEPTANCE-DATETIME>"), digits=14)
    return FilingHeader(
        accession=min(accessions, default=""),
        form=form,
        company=_field(parties, "COMPANY CONFORMED NAME:|<CONFORMED-NAME>"),
        ciks=tuple(dict.fromkeys(int(cik) for cik in ciks if cik.isdecimal() and len(cik) <= 10)),
        filed=filed.date() if filed else None,
        accepted=accepted.astimezone(UTC) if accepted else None,
        items=tuple(_fields(text, "ITEM INFORMATION:") or _fields(text, "<ITEMS>")),
        was_private="<PRIVATE-TO-PUBLIC>" in text,
    )


def _fields(text: str, labels: str) -> list[str]:
    values = re.findall(rf"(?:{labels})([^\n<]*)", text)
    return [value.strip() for value in values if value.strip()]


def _field(text: str, labels: str) -> str:
    return next(iter(_fields(text, labels)), "")


def _moment(value: str, digits: int) -> datetime | None:
    if not value:
        return None
    try:
        if len(value) != digits or not "1980" < value < "2200":
            raise ValueError(value)
        moment = datetime.strptime(value.ljust(14, "0"), "%Y%m%d%H%M%S").replace(tzinfo=NEW_YORK)
    except ValueError:
        raise Unreadable("damaged_filing", f"cannot read the time {value[:20]!r}") from None
    # Of the two readings of a wall time at a change of clocks, the later cannot leak.
    return max(moment, moment.replace(fold=1), key=datetime.timestamp)
