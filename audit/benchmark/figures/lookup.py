"""Everything that SEC can tell about one case's report."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from typing import Any

from audit.answers import FIGURES
from audit.benchmark.announcements import announcements_for, day_of
from audit.benchmark.figures.facts import CONCEPTS, first_reported
from audit.benchmark.figures.readings import Reading, Stated, agree, settle
from audit.benchmark.figures.release import read_release
from snapshot.captures import Capture
from snapshot.cases import Case
from snapshot.errors import ServiceError
from snapshot.extract import Unreadable
from snapshot.fetch.sec import Filing, SecClient
from snapshot.sources.edgar import parse_header, read_submission
from snapshot.times import NEW_YORK

_FILING_DEADLINE = timedelta(days=6)  # an 8-K is due four business days after its event
_RELEASE_ITEMS = frozenset(("2.02", "7.01", "8.01", "9.01"))


@dataclass(frozen=True)
class Release:
    """An Item 2.02 filing. ``time`` is None where it would be later than the release itself."""

    day: date
    time: datetime | None
    source: str
    stated: dict[str, Stated]


@dataclass
class Lookup:
    """``figures`` has no reading where nothing was found, and several where they conflict."""

    figures: dict[str, list[Reading]] = field(default_factory=dict)
    reports: list[Release] = field(default_factory=list)  # several: any of them may be the report
    earlier: list[Release] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)


class Looker:
    """Looks cases up. Ask for a company's cases in a row, and its facts are fetched once."""

    def __init__(self, sec: SecClient) -> None:
        self._sec = sec
        self._facts: dict[int, dict[str, Any] | None] = {}

    def look_up(self, case: Case, report_date: date | None) -> Lookup:
        """``report_date`` is the user's, and picks among several filings."""
        lookup, tagged, releases = Lookup(), dict[str, list[Reading]](), list[Release]()
        try:
            tagged = self._tagged(case, lookup)
        except ServiceError as error:
            lookup.errors.append(str(error))
        try:
            filings = announcements_for(self._sec, case).filings
            releases = [self._release(filing, case, lookup) for filing in filings]
            if not releases:
                lookup.notes.append("No Item 2.02 filing was found for the quarter.")
        except ServiceError as error:
            lookup.errors = list(dict.fromkeys((*lookup.errors, str(error))))
        lookup.reports = _possible_reports(releases, tagged.get("eps_gaap", []), report_date)
        stated = {}
        if len(lookup.reports) == 1:
            stated = lookup.reports[0].stated
            lookup.earlier = releases[: releases.index(lookup.reports[0])]
        for figure in FIGURES:
            lookup.figures[figure] = settle(
                figure, tagged.get(figure, []), stated.get(figure, Stated())
            )
        return lookup

    def _tagged(self, case: Case, lookup: Lookup) -> dict[str, list[Reading]]:
        if (cik := self._sec.cik_for(case)) not in self._facts:
            self._facts = {cik: self._sec.company_facts(cik)}  # megabytes each, so only the last
        facts: Mapping[str, Any] = self._facts[cik] or {}
        tagged = {name: first_reported(facts, name, case.period_end_date) for name in CONCEPTS}
        if not any(tagged.values()):
            lookup.notes.append("SEC has no XBRL facts for the quarter as first reported.")
        return tagged

    def _release(self, filing: Filing, case: Case, lookup: Lookup) -> Release:
        name = f"8-K {filing.accession}"
        submission = self._sec.submission(filing)
        documents = [
            one for one in read_submission(submission or b"", name) if isinstance(one, Capture)
        ]
        if not documents:
            lookup.notes.append(f"{name} could not be read.")
        # The exhibits first: the main form is a cover note, though a few put their results in it.
        documents.sort(key=lambda one: not str(one.provenance.get("document")).startswith("EX-99"))
        stated = read_release(documents, case)

        accepted, source = _accepted(submission or self._sec.header(filing)), f"header of {name}"
        if accepted is None and filing.accepted_latest - filing.accepted_earliest < timedelta(
            hours=6
        ):
            # The list's time may be UTC or New York. A cutoff must come before both.
            accepted, source = filing.accepted_earliest, f"SEC's list, at the earliest: {name}"
        day = accepted.astimezone(NEW_YORK).date() if accepted else day_of(filing)
        event = filing.report_date
        if event and day - _FILING_DEADLINE <= event < day and set(filing.items) <= _RELEASE_ITEMS:
            return Release(event, None, f"event date of {name}, which was filed on {day}", stated)
        return Release(
            day, accepted and accepted.astimezone(NEW_YORK), source if accepted else name, stated
        )


def _accepted(header: bytes | None) -> datetime | None:
    try:
        return parse_header(header or b"").accepted
    except Unreadable:
        return None


def _possible_reports(
    releases: Sequence[Release], tagged_eps: Sequence[Reading], report_date: date | None
) -> list[Release]:
    """Tell the report from pre-announcements and restatements, by the best evidence there is."""
    dated = [
        one
        for one in releases
        if report_date and report_date <= one.day <= report_date + _FILING_DEADLINE
    ]
    releases = dated or releases
    with_eps = [one for one in releases if one.stated.keys() & {"eps", "eps_gaap"}]
    borne_out = [
        one
        for one in with_eps
        for stated in one.stated.get("eps_gaap", Stated()).readings
        if any(agree("eps_gaap", stated.value, fact.value) for fact in tagged_eps)
    ]
    return (borne_out or with_eps or dated)[:1] or list(releases)
