"""Findings about a run itself: what its log cannot show, and what it should not have done."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from fnmatch import fnmatchcase

from audit.findings import Finding, Severity, Verdict, finding_id
from audit.inputs import codex_rollout
from audit.inputs.attempt import Attempt, Call
from audit.inputs.values import encodable, fields, strings
from snapshot.cases import Case
from snapshot.times import parse_instant

MAX_LISTED = 20  # findings of one kind on one attempt; the last one counts the rest
_QUOTE_CHARS = 300
_SCRIPT_TOOL = re.compile(r"\btools\b(?:\.(\w+))?")


def run_finding(
    attempt: Attempt, detector: str, verdict: Verdict, quote: str, reason: str, step: str = ""
) -> Finding:
    quote, reason, step = encodable(quote[:_QUOTE_CHARS]), encodable(reason), encodable(step)
    identity = finding_id(attempt.attempt_id, step, detector, quote)
    return Finding(
        detector, verdict, Severity.NOTHING, quote, reason, where="metadata", id=identity, step=step
    )


def blind_spots(attempt: Attempt) -> Iterator[Finding]:
    """Calls with no visible result, and parts of the log that could not be read."""
    blind = [
        (_place(call), _why_blind(call), _spelt(call)) for call in attempt.calls if call.is_blind
    ]
    gaps = [(gap.place, gap.reason, gap.quote or gap.place) for gap in dict.fromkeys(attempt.gaps)]
    for detector, spots in (("no-visible-result", blind), ("unread-record", gaps)):
        for number, (place, reason, quote) in enumerate(spots[:MAX_LISTED], 1):
            if number == MAX_LISTED < len(spots):
                reason += f" There are {len(spots) - number} more of this kind."
            yield run_finding(attempt, detector, Verdict.UNCHECKED, quote, reason, place)


def other_tools(attempt: Attempt, allowed: Collection[str]) -> Iterator[Finding]:
    """One finding for each tool that was used although ``--only-tools`` leaves it out."""
    patterns = [name.strip() for names in allowed for name in names.split(",") if name.strip()]
    used: dict[str, list[Call]] = defaultdict(list)
    logged = {call.tool for call in attempt.calls} - {"exec"}
    for call in attempt.calls:
        if call.tool == "exec" and attempt.format == codex_rollout.NAME:
            for tool in sorted(_tools_in_script(call) - logged):
                used[tool].append(call)
        else:
            used[call.tool].append(call)
    for tool, calls in used.items():
        if patterns and not any(fnmatchcase(n, p) for n in _spellings(tool) for p in patterns):
            times = "once" if len(calls) == 1 else f"{len(calls)} times"
            reason = f"The agent used {tool} {times}. --only-tools allows {', '.join(patterns)}."
            quote, place = _spelt(calls[0]), _place(calls[0])
            yield run_finding(attempt, "other-tool", Verdict.SUSPECT, quote, reason, place)


def _tools_in_script(call: Call) -> set[str]:
    """Codex calls tools from a script, which counts itself only if it hides which ones."""
    script = "\n".join(strings(call.arguments))
    return {name or call.tool for name in _SCRIPT_TOOL.findall(script)}


def late_cutoffs(attempt: Attempt, case: Case) -> Iterator[Finding]:
    for written in sorted(attempt.cutoffs):
        try:
            is_late = parse_instant(written) > case.cutoff
        except ValueError:
            continue
        if is_late:
            reason = f"The run used this cutoff, which is later than the case's, {case.cutoff_iso}."
            yield run_finding(attempt, "late-cutoff", Verdict.SUSPECT, written, reason)


def _spellings(tool: str) -> set[str]:
    """
    >>> sorted(_spellings("mcp__corpus__asof_read"))
    ['asof_read', 'corpus.asof_read', 'mcp__corpus', 'mcp__corpus__asof_read']
    """
    server, separator, name = tool.removeprefix("mcp__").partition("__")
    if not (tool.startswith("mcp__") and separator):
        return {tool}
    return {tool, name, f"{server}.{name}", f"mcp__{server}"}


def _why_blind(call: Call) -> str:
    return (
        f"The result holds {call.hidden}, which cannot be checked." if call.hidden else call.remedy
    )


def _place(call: Call) -> str:
    return f"step {call.number}: {call.tool}"


def _spelt(call: Call) -> str:
    words = (
        text for key, text in fields(call.arguments) if key != "type" and isinstance(text, str)
    )
    return f"{call.tool}({', '.join(dict.fromkeys(words))})"
