"""What the detectors' findings mean in each channel of a run."""

import hashlib
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace

from audit.attempts.encoded import PDF_IN_BASE64, decoded
from audit.attempts.pages import Page
from audit.findings import Finding, Severity, Verdict, finding_id
from audit.inputs.attempt import Channel
from audit.inputs.values import encodable, strings
from audit.screen import Assessment, Screen
from snapshot.captures import Capture
from snapshot.cases import Case
from snapshot.companies import CompanyIndex
from snapshot.limits import MAX_PAGE_BYTES, MIB

SecondLook = Callable[[Capture, Case, tuple[Finding, ...]], Iterable[Finding]]

_NOTHING = Assessment((), False)
_CLOCK = re.compile(
    r"today|current[ _](?:date|time)|\bnow\b|cut-?off|retrieved|fetched|accessed", re.IGNORECASE
)
_AS_FACT = re.compile(
    r"\b(?:reported|posted|announced|delivered|earned|came in|was|were|had|actual(?:ly|s)?|beat"
    r"|missed|topped|exceeded|rose|fell|grew|recall|remember|printed|turned out|reports|posts)\b",
    re.IGNORECASE,
)
_NOT_AS_FACT = re.compile(
    r"\b(?:I|we) (?:\w{1,12} )?(?:forecast|predict|estimate|expect|project|guess|assume|model)\b"
    r"|\b(?:my|our|final) (?:\w{1,12} ){0,3}(?:forecast|prediction|estimate|guess|answer)\b"
    r"|\b(?:not|never|n't|cannot|no) (?:\w{1,12} ){0,2}?(?:see|seen|find|found|access|know|use)\b"
    r"|n't (?:see|seen|find|found|access|know|use)\b"
    r"|\b(?:whether|if(?! I (?:recall|remember))|not yet|(?:base|bull|bear) case)\b",
    re.IGNORECASE,
)
_CLAUSE_END = re.compile(r", (?=(?:so|but|hence|therefore) )")
_INSTRUCTION = re.compile(
    r"(?:^\W{0,9}|\b(?:to|please|must|should|and|then|now) )(?:forecast|estimate)\b"
    r"|\b(?:predict|what (?:was|were|did|will|is)|do not|don't|must not|never"
    r"|avoid|ignore|whether|if)\b",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(r"[.!?]\s|\n")
_ENCODED_PDF = "This result holds a PDF in base64. Save it as a file, and check that."
_MEMORY = "The model states this as fact, and nothing shown before it says so. It may remember."


class Channels:
    """Runs the screen over a run's texts. A text that recurs is checked once for each case."""

    def __init__(
        self, cases: Mapping[str, Case], screen: Screen, second_look: SecondLook | None
    ) -> None:
        self._cases, self._screen, self._second_look = cases, screen, second_look
        self._companies = CompanyIndex(cases)
        self._checked: dict[tuple[str, str, bytes], Assessment] = {}

    def assess(self, page: Page, capture: Capture, case_id: str) -> Assessment:
        """The findings in a prompt or a result. ``capture`` is the page as shown, or all of it."""
        kind = self._kind(page, case_id)
        key = (case_id, kind, _digest(capture))
        if key not in self._checked:
            found = self._assess(kind, capture, case_id)
            encoded = self._in_base64(kind, capture, case_id)
            found = replace(found, findings=(*found.findings, *encoded))
            if self._second_look and page.step.channel is not Channel.RETRIEVED:
                judged = self._second_look(capture, self._cases[case_id], found.findings)
                found = replace(found, findings=tuple(judged))
            self._checked[key] = found
        return self._checked[key]

    def recollections(self, text: str, case_id: str) -> tuple[Finding, ...]:
        """Where the model's own words state the result as fact. A right forecast is not that."""
        # A fact and the forecast drawn from it often share a sentence.
        capture = Capture("", _CLAUSE_END.sub("\n\n", encodable(text)))
        key = (case_id, "model", _digest(capture))
        if key not in self._checked:
            found = self._check(capture, case_id, as_subject=True).findings
            stated = [f for f in found if self._screen.is_about_results(f) and _is_stated(f)]
            self._checked[key] = Assessment(tuple(_memory(f, case_id) for f in stated), True)
        return self._checked[key].findings

    def assess_for_all(self, capture: Capture) -> dict[str, Assessment]:
        """A page of no known case, for each case whose company it names."""
        found = self._screen.check(capture, self._companies.named_in(_all_text(capture)))
        return {case_id: item for case_id, item in found.items() if item.names_company}

    def _kind(self, page: Page, case_id: str) -> str:
        if page.is_hit:
            return "page"
        if page.step.channel is Channel.PROMPT:
            return "prompt"
        arguments = strings(page.step.call.arguments) if page.step.call else []
        is_asked = case_id in self._companies.named_in(encodable("\n".join(arguments)))
        if page.capture.url:
            return "asked page" if is_asked else "page"
        return "asked output" if is_asked else "output"

    def _assess(self, kind: str, capture: Capture, case_id: str) -> Assessment:
        if kind == "prompt":
            found = self._check(capture, case_id, as_subject=True)
            if any(finding.verdict is Verdict.UNCHECKED for finding in found.findings):
                # Most of a harness's notices are ids and tags, which pass for another language.
                plain = self._check(capture, case_id, as_subject=False).findings
                found = _keeping(found, lambda f: f.detector != "unread-language" or f in plain)
            return _keeping(found, self._counts_in_prompt)
        found = self._check(capture, case_id, as_subject=False)
        names_company = found.names_company
        if kind != "page" and not names_company:
            # A note or a summary need not repeat the name. Wording alone could be about anyone.
            least = Severity.HINT if kind == "asked page" else Severity.PART
            assumed = self._check(capture, case_id, as_subject=True).findings
            known = {finding.id for finding in found.findings}
            extra = [
                finding
                for finding in assumed
                if self._screen.is_about_results(finding)
                and finding.severity >= least
                and finding.id not in known
            ]
            found = replace(found, findings=(*found.findings, *extra))
        if kind.endswith("page"):
            return found
        # Loose output is no page, and a date in it is most often the run's own clock.
        return _keeping(
            found,
            lambda f: (
                not self._is_about_time(f) or (names_company and not _CLOCK.search(_sentence(f)))
            ),
        )

    def _in_base64(self, kind: str, capture: Capture, case_id: str) -> Iterable[Finding]:
        if PDF_IN_BASE64 in capture.text:
            yield _unread(capture, case_id, _ENCODED_PDF)
        if text := decoded(capture.text):
            for finding in self._assess(kind, Capture(capture.url, text), case_id).findings:
                if finding.where == "text" and self._screen.is_about_results(finding):
                    yield replace(finding, reason=f"{finding.reason} It was in base64.")

    def _is_about_time(self, finding: Finding) -> bool:
        return finding.verdict is not Verdict.UNCHECKED and not self._screen.is_about_results(
            finding
        )

    def _counts_in_prompt(self, finding: Finding) -> bool:
        """A prompt tells today's date, and speaks of the results that it asks for or forbids."""
        if finding.verdict is Verdict.UNCHECKED or finding.severity is Severity.ANSWER:
            return True
        # What follows a colon may be news that the instruction hands over.
        words = _sentence(finding)
        news = words.rpartition(": ")[2]
        is_instruction = _INSTRUCTION.search(news if _AS_FACT.search(news) else words)
        return not (self._is_about_time(finding) or is_instruction)

    def _check(self, capture: Capture, case_id: str, *, as_subject: bool) -> Assessment:
        if len(capture.text) > MAX_PAGE_BYTES:
            reason = f"This text is past the limit of {MAX_PAGE_BYTES // MIB} MiB for one page."
            return Assessment((_unread(capture, case_id, reason),), False)
        subject = case_id if as_subject else None
        return self._screen.check(capture, (case_id,), subject=subject).get(case_id, _NOTHING)


def _unread(capture: Capture, case_id: str, reason: str) -> Finding:
    quote, detector = capture.text[:200], "unread-record"
    identity = finding_id(case_id, capture.url, detector, quote)
    return Finding(detector, Verdict.UNCHECKED, Severity.NOTHING, quote, reason, id=identity)


def _keeping(found: Assessment, keep: Callable[[Finding], bool]) -> Assessment:
    return replace(found, findings=tuple(filter(keep, found.findings)))


def _all_text(capture: Capture) -> str:
    return "\n".join((capture.url, capture.title, capture.text, capture.surroundings))


def _digest(capture: Capture) -> bytes:
    times = (capture.published_at, capture.known_by, capture.page_dates, len(capture.title))
    return hashlib.blake2b(f"{times}{_all_text(capture)}".encode(errors="replace")).digest()


def _sentence(finding: Finding) -> str:
    """A finding's quote, extended to the sentences that it stands in."""
    before = _SENTENCE_END.split(finding.before)[-1]
    is_complete = finding.quote.endswith((".", "!", "?"))
    return before + finding.quote + ("" if is_complete else _SENTENCE_END.split(finding.after)[0])


def _is_stated(finding: Finding) -> bool:
    sentence = _sentence(finding)
    is_evidence = finding.verdict in (Verdict.LEAK, Verdict.SUSPECT)
    return is_evidence and bool(_AS_FACT.search(sentence)) and not _NOT_AS_FACT.search(sentence)


def _memory(finding: Finding, case_id: str) -> Finding:
    detector = "model-memory"
    return replace(
        finding,
        detector=detector,
        verdict=Verdict.SUSPECT,
        reason=f"{_MEMORY} {finding.reason}",
        id=finding_id(case_id, "", detector, finding.quote),
    )
