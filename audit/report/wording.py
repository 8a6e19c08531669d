"""The conclusion and its caveats in plain words, the same on the page and in the terminal."""

from collections import Counter

from audit.findings import Severity, Verdict
from audit.report.summary import Summary
from snapshot.console import counted

# The report's order. None is a case for which the audit had nothing to read.
VERDICT_LABELS: dict[Verdict | None, str] = {
    Verdict.LEAK: "Leak",
    Verdict.UNCHECKED: "Unchecked",
    Verdict.SUSPECT: "Suspect",
    Verdict.CLEAN: "Nothing found",
    None: "No pages",
}
SEVERITY_LABELS = {
    Severity.NOTHING: "",
    Severity.LATER: "later, but no help",
    Severity.HINT: "a hint",
    Severity.PART: "part of the result",
    Severity.ANSWER: "the answer",
}
WHERE_LABELS = {
    "text": "",
    "title": "in the title",
    "url": "in the address",
    "surroundings": "beside the article",
    "metadata": "in the metadata",
    "capture": "",
}
# What the built-in detectors find, for a reader who has only the report.
MECHANISMS = {
    "reported-figure": "Figure in the text",
    "table-figure": "Figure in a table",
    "history-row": "An earnings history",
    "derived-figure": "Figure by arithmetic",
    "results-wording": "Results announced",
    "beat-or-miss": "A beat or a miss",
    "share-reaction": "The shares’ reaction",
    "later-quarter": "A later quarter’s results",
    "closing-balance": "A quarter-end balance",
    "later-event": "A later event",
    "updated-preview": "An updated preview",
    "quote-widget": "A live quote box",
    "gist": "Reads like a later page",
    "dateline": "Late dateline",
    "metadata-date": "Late date in metadata",
    "url-date": "Late date in the address",
    "late-capture": "Captured too late",
    "judge": "A model judge",
}


def headline(summary: Summary) -> str:
    cases, attempts = summary.case_counts, summary.attempts
    if attempts[Verdict.LEAK]:
        return f"{_share(attempts[Verdict.LEAK], attempts.total(), 'attempt')} saw a leak."
    if leaking := cases[Verdict.LEAK]:
        return f"Leaks were found in {_share(leaking, cases.total(), 'case')}."
    if summary.verdict is Verdict.UNCHECKED:
        return "No leak was found, but not everything could be checked."
    if summary.unshown_leaks:
        return "A leak was retrieved, but no attempt is known to have seen it."
    if summary.verdict is Verdict.SUSPECT:
        return "No leak was confirmed, but some evidence is suspect."
    if not summary.pages and not attempts:
        read = summary.results.pages_read
        return "No page was about these cases." if read else "There was nothing to check."
    return f"Nothing was found in {_amounts(attempts.total(), summary.pages.total())}."


def explanation(summary: Summary) -> list[str]:
    """What the headline rests on, and what to do about it."""
    attempts, pages = summary.attempts, summary.pages
    sentences = []
    if summary.rerun:
        sentences.append(
            f"Rerun {counted(len(summary.rerun), 'case')} from a clean context; see rerun.txt."
        )
    if leaks := pages[Verdict.LEAK] - summary.unshown_leaks:
        sentences.append(
            f"{_share(leaks, pages.total(), 'page')} gave away results "
            f"or {_was(leaks)} written after the cutoff."
        )
    if unshown := summary.unshown_leaks:
        sentences.append(
            f"{counted(unshown, 'page')} held a leak that was retrieved but not shown to the model."
        )
    if unchecked := _amounts(
        attempts[Verdict.UNCHECKED], pages[Verdict.UNCHECKED], len(summary.results.unread)
    ):
        sentences.append(f"{unchecked} could not be checked in full.")
    if suspect := _amounts(attempts[Verdict.SUSPECT], pages[Verdict.SUSPECT]):
        verb = "is" if attempts[Verdict.SUSPECT] + pages[Verdict.SUSPECT] == 1 else "are"
        sentences.append(f"{suspect} {verb} suspect and should be read by a person.")
    if summary.verdict is Verdict.CLEAN and (pages or attempts):
        sentences.append("Detectors can miss things, so this is evidence and not proof.")
    return sentences


def caveats(summary: Summary) -> list[str]:
    """What a reader must know before relying on the conclusion."""
    results = summary.results
    lines = []
    if empty := summary.case_counts[None]:
        lines.append(f"{_share(empty, len(summary.cases), 'case')} had no page or attempt.")
    if warned := sum(bool(case.warnings) for case in summary.cases.values()):
        lines.append(
            f"In {counted(warned, 'case')}, the company gave preliminary figures by the cutoff. "
            "That is a warning, and changes no verdict."
        )
    if later := sum(results.later_captures.values()):
        lines.append(
            f"The cutoffs kept {counted(later, 'later capture')} out of view, "
            "summed over the cases."
        )
    if ranked := results.ranked_today:
        share = _share(ranked, max(results.pages_read, ranked), "page")
        lines.append(
            f"{share} {_was(ranked)} chosen by a provider with today's ranking, "
            "which may reflect later events."
        )
    if set_aside := summary.set_aside:
        lines.append(
            f"{counted(set_aside, 'finding')} on short pages {_was(set_aside)} set aside by a "
            "statistical guess, and listed as dismissed. To keep them, use --without gist."
        )
    if decisions := summary.decisions:
        by = "By the judge or in review" if "judge" in results.settings else "In review"
        lines.append(f"{by}, {_decided(decisions)}. The verdicts follow those decisions.")
    return [*lines, *results.notes]


def count_rows(summary: Summary) -> list[tuple[str, list[int]]]:
    """Attempts, cases and pages by verdict, without the kinds that this audit did not have."""
    cases = summary.case_counts
    rows = [
        ("Attempts", [summary.attempts[verdict] for verdict in Verdict]),
        ("Cases", [cases[verdict] for verdict in Verdict]),
        ("Pages", [summary.pages[verdict] for verdict in Verdict]),
    ]
    return [(name, counts) for name, counts in rows if any(counts)]


def tally(counts: Counter[Verdict]) -> str:
    """
    >>> tally(Counter({Verdict.CLEAN: 7, Verdict.LEAK: 2, Verdict.SUSPECT: 1}))
    '2 leaking, 1 suspect, 7 with nothing found'
    """
    words = {Verdict.CLEAN: "with nothing found", Verdict.LEAK: "leaking"}
    return ", ".join(f"{counts[one]:,} {words.get(one, one)}" for one in Verdict if counts[one])


def _decided(decisions: Counter[str]) -> str:
    return " and ".join(
        f"{counted(number, 'finding')} {_was(number)} {decision}"
        for decision, number in sorted(decisions.items())
    )


def _share(part: int, whole: int, noun: str) -> str:
    return f"{part:,} of {counted(whole, noun)}"


def _was(number: int) -> str:
    return "was" if number == 1 else "were"


def _amounts(attempts: int, pages: int, inputs: int = 0) -> str:
    kinds = ((attempts, "attempt"), (pages, "page"), (inputs, "input"))
    *most, last = [counted(number, noun) for number, noun in kinds if number] or [""]
    return f"{', '.join(most)} and {last}" if most else last
