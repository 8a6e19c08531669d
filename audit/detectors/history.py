"""An earnings history in which the quarter's line is as full as those of past quarters."""

import re
from collections.abc import Iterator

from audit.detectors import Detector
from audit.findings import Finding, Severity, Verdict
from audit.reading.dossier import Dossier
from audit.reading.labels import read_label
from audit.reading.series import Entry, find_series
from audit.reading.text import Part
from audit.reading.vocabulary import FORECASTS, cues

NAME = "history-row"
_CAPTION = 250
_PAST_QUARTERS = 2
_OF_EARNINGS = cues("eps", "ffo", "nii", "results", "surprise")
_OF_ACTUALS = cues("reported", "surprise", "beat")
_MARKS = re.compile(
    r"\*|\d ?\(?[ef]\b|\b(?:tb[ad]|n/?a|pending|upcoming|est|estimated?|guidance)\b|\d (?:-|to) "
)


def _is_history(dossier: Dossier, part: Part, series: list[Entry]) -> bool:
    """Whether it sets results beside estimates, unlike a list of dividends or of forecasts."""
    start = series[0].start
    head = part.folded[max(0, start - _CAPTION) : start], part.folded[start : series[0].end]
    labels = (read_label(text, part.vocabulary) for text in (dossier.page.title.folded, *head))
    around = frozenset().union(*(label.cues for label in labels))
    if around & FORECASTS and around & (_OF_ACTUALS | _OF_EARNINGS):
        return True
    # Nobody lists forecasts for quarters that are over, unless beside how they came out.
    is_past = sum(entry.place.is_earlier for entry in series) >= _PAST_QUARTERS
    return is_past and dossier.figures.has_eps and not around & cues("other_money", "spread")


def _shape(entry: Entry) -> tuple[int, int]:
    return len(entry.per_share), len(_MARKS.findall(entry.text))


def _filled_in(dossier: Dossier, part: Part, series: list[Entry]) -> Iterator[Entry]:
    past = [_shape(entry) for entry in series if entry.place.is_earlier]
    if not past or not _is_history(dossier, part, series):
        return
    figures, marks = max(past)
    for entry in series:
        own_figures, own_marks = _shape(entry)
        if _may_be_target(dossier, entry) and own_figures >= figures > 1 and own_marks <= marks:
            yield entry


def _may_be_target(dossier: Dossier, entry: Entry) -> bool:
    """A fiscal name may run ahead of the case's, but then only the answer can show it."""
    place = entry.place
    may_be_renamed = dossier.quarters.may_be_renamed(place)
    return place.is_target or (
        may_be_renamed and place.is_sure and 0 < place.offset < 4 and dossier.figures.has_eps
    )


def find(dossier: Dossier) -> Iterator[Finding]:
    if dossier.is_settled or dossier.dating.predates_report or not dossier.subjects.owns_page:
        return
    for part in (dossier.page.text, dossier.page.surroundings):
        for series in find_series(part, dossier.quarters):
            for entry in _filled_in(dossier, part, series):
                values = (amount.value for amount in entry.per_share)
                matches = any(dossier.figures.match_value(value, 0, True) for value in values)
                if dossier.figures.has_eps and not matches:
                    continue  # the page names its quarters otherwise
                is_sure = matches or not entry.place.by_label
                yield Finding(
                    NAME,
                    Verdict.LEAK if is_sure else Verdict.SUSPECT,
                    Severity.ANSWER,
                    part.text[entry.start : entry.end],
                    "The quarter's line in an earnings history is filled in like the earlier ones.",
                    part.where,
                    entry.start,
                )


detector = Detector(NAME, "1", find)
