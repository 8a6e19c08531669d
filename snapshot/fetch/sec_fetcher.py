"""A case's filings: chosen from the company's list, admitted on each one's own header."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta
from functools import partial

from snapshot.captures import Skip
from snapshot.cases import Case
from snapshot.companies import CompanyIndex
from snapshot.fetch.intake import Parcel, admit
from snapshot.fetch.sec import Filing, SecClient
from snapshot.fetch.settings import SecSettings
from snapshot.fetch.steps import Found, Note
from snapshot.sources.edgar import read_submission
from snapshot.times import NEW_YORK, iso


class SecFetcher:
    patience = 3

    def __init__(self, sec: SecClient, settings: SecSettings) -> None:
        self._sec = sec
        self._forms = {" ".join(f.upper().split()) for t in settings.forms for f in t.split(",")}
        self._lookback = timedelta(days=settings.lookback_days)

    def start(self, case: Case) -> Found:
        cik = self._sec.cik_for(case)
        since = (case.cutoff - self._lookback).astimezone(NEW_YORK).date()
        until = case.cutoff.astimezone(NEW_YORK).date()
        steps = [
            partial(self._fetch, filing, case)
            for filing in self._sec.filings(cik, since, until, complete_to=case.cutoff)
            if self._forms & {filing.form, filing.form.removesuffix("/A")}
            and filing.accepted_earliest <= case.cutoff
        ]
        return [*self._doubts(case, cik, has_filings=bool(steps)), *steps]

    def _doubts(self, case: Case, cik: int, *, has_filings: bool) -> Iterator[Note]:
        if not has_filings:
            yield Note(f"{case.case_id}: CIK {cik} filed none of the forms in the look-back.")
        # Tickers are reused, and SEC's list is today's.
        if case.cik is None and case.company and (names := self._sec.names(cik)):
            by_name = CompanyIndex([replace(case, ticker="")])
            if not by_name.named_in("\n".join(name.title() for name in names)):
                yield Note(
                    f"{case.case_id}: {case.ticker} is now the ticker of {names[0]} (CIK {cik}). "
                    f"If that is not {case.company}, give the case a cik."
                )

    def _fetch(self, filing: Filing, case: Case) -> Found:
        response = self._sec.submission_response(filing)
        if response is None:
            return [Skip("listed_but_missing", filing.url)]
        documents = partial(read_submission, response.body, filing.url)
        provenance = response.provenance(provider_id=filing.accession)
        unpack = partial(admit, documents, case.cutoff, provenance)
        return [Parcel(f"{filing.url} as of {iso(case.cutoff)}", unpack)]
