"""A stand-in for both of SEC's hosts, and invented filings to put on it."""

from collections import defaultdict
from datetime import UTC, datetime

from snapshot.times import NEW_YORK
from tests.fetch.loopback import Loopback, Reply

CONTACT = "Test Suite tests@example.com"
BLOCKED = Reply(403, b"<html><title>Request Rate Threshold Exceeded</title></html>")
_COLUMNS = ("accessionNumber", "filingDate", "reportDate", "acceptanceDateTime", "form", "items")


def submission_text(cik, accession, form, accepted, text, exhibit=None, header_extra=""):
    """A full submission. ``accepted`` is a naive New York time."""
    documents = [(form, "main.htm", text)] + ([("EX-99.1", "ex99.htm", exhibit)] if exhibit else [])
    blocks = "".join(
        f"<DOCUMENT>\n<TYPE>{kind}\n<SEQUENCE>{number}\n<FILENAME>{name}\n<TEXT>\n"
        f"<html><body><p>{body}</p></body></html>\n</TEXT>\n</DOCUMENT>\n"
        for number, (kind, name, body) in enumerate(documents, 1)
    )
    return (
        f"<SEC-DOCUMENT>{accession}.txt : {accepted:%Y%m%d}\n"
        f"<SEC-HEADER>{accession}.hdr.sgml : {accepted:%Y%m%d}\n"
        f"<ACCEPTANCE-DATETIME>{accepted:%Y%m%d%H%M%S}\n{header_extra}"
        f"ACCESSION NUMBER:\t\t{accession}\nCONFORMED SUBMISSION TYPE:\t{form}\n"
        f"FILED AS OF DATE:\t\t{accepted:%Y%m%d}\n\nFILER:\n\n\tCOMPANY DATA:\t\n"
        f"\t\tCOMPANY CONFORMED NAME:\t\t\tINVENTED FILER\n\t\tCENTRAL INDEX KEY:\t\t\t{cik:010}\n"
        f"</SEC-HEADER>\n{blocks}</SEC-DOCUMENT>\n"
    ).encode()


def submission_path(cik, accession):
    return f"/Archives/edgar/data/{cik}/{accession.replace('-', '')}/{accession}.txt"


class SecMock(Loopback):
    """Anything put in ``files`` by path, such as a recorded list, overrides what is generated."""

    def __init__(self):
        super().__init__()
        self._companies = {}
        self._rows = defaultdict(list)

    def add_company(self, cik, ticker, name, facts=None):
        self._companies[cik] = {"cik_str": cik, "ticker": ticker, "title": name}
        if facts is not None:
            self.files[f"/api/xbrl/companyfacts/CIK{cik:010}.json"] = facts

    def add_filing(
        self,
        cik,
        accepted,
        text="A current report.",
        *,
        form="8-K",
        items="",
        exhibit=None,
        report_date="",
        true_utc=False,
        page=0,
        accession=None,
        body=None,
    ):
        """List and serve a filing accepted at a New York time such as "2026-08-05T16:06:36".

        The list shows those digits with a false Z unless ``true_utc``. ``page`` 1 and up are the
        older pages. ``body`` replaces the invented submission. Returns the accession number.
        """
        moment = datetime.fromisoformat(accepted).replace(tzinfo=NEW_YORK)
        accession = accession or f"{cik:010}-{moment:%y}-{len(self.files) + 1:06}"
        listed = f"{moment.astimezone(UTC) if true_utc else moment:%Y-%m-%dT%H:%M:%S}.000Z"
        row = (accession, moment.date().isoformat(), report_date, listed, form, items)
        self._rows[cik, page].append(row)
        invented = submission_text(cik, accession, form, moment, text, exhibit)
        self.files[submission_path(cik, accession)] = body or invented
        return accession

    def answer(self, seen):
        if "@" not in seen.headers.get("user-agent", ""):
            return BLOCKED
        if seen.path in self.files:
            return super().answer(seen)
        if (listing := self._listings().get(seen.path)) is not None:
            return Reply(200, listing)
        if seen.path.startswith("/Archives/"):
            return Reply(403, b"<Error><Code>AccessDenied</Code></Error>")
        return Reply(404, b"<Error><Code>NoSuchKey</Code></Error>")

    def _listings(self):
        listings = {"/files/company_tickers.json": dict(enumerate(self._companies.values()))}
        for cik, company in self._companies.items():
            files = []
            for page in sorted(page for owner, page in self._rows if owner == cik and page):
                name, columns = f"CIK{cik:010}-submissions-{page:03}.json", self._columns(cik, page)
                days = columns["filingDate"]
                files.append({"name": name, "filingFrom": min(days), "filingTo": max(days)})
                listings[f"/submissions/{name}"] = columns
            listings[f"/submissions/CIK{cik:010}.json"] = {
                "cik": str(cik),
                "name": company["title"],
                "tickers": [company["ticker"]],
                "filings": {"recent": self._columns(cik, 0), "files": files},
            }
        return listings

    def _columns(self, cik, page):
        rows = sorted(self._rows[cik, page], key=lambda row: row[3], reverse=True)
        return {name: [row[index] for row in rows] for index, name in enumerate(_COLUMNS)}
