"""report.html: one file that loads nothing, and in which page text is only ever text."""

import base64
import hashlib
import json
import re
from dataclasses import astuple
from datetime import date
from functools import cache
from importlib.metadata import version
from importlib.resources import files
from typing import TYPE_CHECKING, Any

from audit.findings import Verdict
from audit.report import breakdowns, wording
from audit.report.charts import place_bars
from audit.report.evidence import Exhibit, exhibits, shortened
from audit.report.saved import Report
from audit.report.summary import RANK, Summary, live_findings
from audit.report.timeline import circles, timeline
from audit.sections import Bar, BarChart, Table
from snapshot.console import counted

if TYPE_CHECKING:
    from jinja2 import Environment

MAX_BARS = 15
NUMERIC_CELL = re.compile(
    r"[-+−($]{0,3}\d[^A-Za-z]*+(?>(?:of|to|ties?|[KMBx])[^A-Za-z]*+)*+|[-–—]?|n/a"
)
ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")
FIGURE_NAMES = {"eps": "EPS", "eps_gaap": "GAAP EPS"}


def render_page(report: Report, summary: Summary | None, *, review: bool = False) -> str:
    """With ``review``, the page also has the controls that post decisions to its own server."""
    style = _asset("report.css") + _asset("charts.css")
    script = _asset("report.js") + (_asset("review.js") if review else "")
    context = _context(report, summary)
    return _render(
        context,
        review=review,
        style=style,
        script=script,
        policy=_policy(style, script, review),
        data=_script_data(context.get("exhibits", [])),
    )


def render_overview(report: Report, summary: Summary) -> str:
    """The page without its assets and data: what a review shows afresh after each decision."""
    return _render(_context(report, summary), review=True, style="", script="", policy="", data="")


def _render(context: dict[str, Any], **more: object) -> str:
    return _environment().get_template("report.html").render(context, **more)


def _context(report: Report, summary: Summary | None) -> dict[str, Any]:
    context = {"report": report, "summary": summary, "version": version("snapshot-audit")}
    if summary is None:
        return context
    found = exhibits(summary, report.redacted)
    cases, inputs = summary.cases.values(), summary.results.inputs
    groups = {v: [case for case in cases if case.verdict is v] for v in wording.VERDICT_LABELS}
    return context | {
        "results": summary.results,
        "exhibits": found,
        "cases_with_findings": {exhibit.case_id for exhibit in found},
        "detectors": sorted({one.detector for exhibit in found for one in exhibit.passages}),
        "groups": {verdict: group for verdict, group in groups.items() if group},
        "anchors": {key: f"case-{number}" for number, key in enumerate(summary.cases, 1)},
        "tile_names": _tile_names(summary),
        "inputs": Table("Inputs", ("File", "Kind", "SHA-256"), tuple(map(astuple, inputs))),
        "attempts": _attempts(summary),
        "leak_charts": _leak_charts(summary),
        "dating": breakdowns.by_dating(summary),
        "unchecked": _unchecked(summary, found),
    }


def _tile_names(summary: Summary) -> dict[str, str]:
    """Tickers where they tell the cases apart, since 200 of them fit on one screen."""
    tickers = {key: one.case.ticker for key, one in summary.cases.items()}
    distinct = len(set(tickers.values()) - {""}) == len(tickers)
    return tickers if distinct else {key: key for key in tickers}


def _attempts(summary: Summary) -> Table:
    rows = []
    for one in sorted(summary.results.attempts, key=lambda one: RANK[one.verdict]):
        worst = "".join(
            ", ".join(filter(None, (finding.detector, finding.step)))
            for finding in live_findings(one)[:1]
        )
        name, case_id = shortened(one.attempt_id, 200), one.case_id or "–"
        rows.append((one.verdict, name, case_id, f"{one.calls:,}", shortened(worst, 200)))
    return Table("", ("Verdict", "Attempt", "Case", "Tool calls", "Worst finding"), tuple(rows))


def _leak_charts(summary: Summary) -> list[BarChart]:
    charts = []
    mechanisms = [
        share._replace(label=wording.MECHANISMS.get(share.label, share.label))
        for share in breakdowns.by_mechanism(summary)
    ]
    for caption, shares in (
        ("By mechanism", mechanisms),
        ("By domain", breakdowns.by_domain(summary)),
    ):
        if len(shares) > MAX_BARS:
            caption += f": the top {MAX_BARS} of {len(shares):,}"
        bars = [Bar(s.label, s.leaks, f"{s.leaks:,} of {s.total:,}") for s in shares[:MAX_BARS]]
        charts.append(BarChart(caption, tuple(bars)))
    return [chart for chart in charts if chart.bars]


def _unchecked(summary: Summary, found: list[Exhibit]) -> Table:
    rows = [(one.where, "", one.reason) for one in summary.results.unread]
    for exhibit in found:
        gaps = [p for p in exhibit.passages if p.verdict is Verdict.UNCHECKED and not p.decision]
        if gaps:
            reasons = " ".join(dict.fromkeys(gap.reason or gap.detector for gap in gaps))
            place = exhibit.title if exhibit.is_attempt else exhibit.url or exhibit.title
            rows.append((shortened(place, 200), exhibit.case_id, shortened(reasons, 400)))
    if any(case_id for _, case_id, _ in rows):
        return Table("", ("What", "Case", "Why"), tuple(rows))
    return Table("", ("What", "Why"), tuple((place, why) for place, _, why in rows))


def _script_data(found: list[Exhibit]) -> str:
    """JSON without a `<`, so that nothing in it can close the element that holds it."""
    return json.dumps(found, separators=(",", ":")).replace("<", "\\u003c")


def _policy(style: str, script: str, review: bool) -> str:
    def source(text: str) -> str:
        return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"

    policy = f"default-src 'none'; style-src {source(style)}; script-src {source(script)}"
    policy += "; img-src data:; base-uri 'none'; form-action 'none'"
    return f"{policy}; connect-src 'self'" if review else policy


def _numeric_columns(table: Table) -> set[int]:
    columns = enumerate(zip(*table.rows, strict=False))
    return {index for index, cells in columns if all(map(_is_numeric, cells)) and any(cells)}


def _is_numeric(cell: str) -> bool:
    return bool(NUMERIC_CELL.fullmatch(str(cell))) and not ISO_DAY.match(str(cell))


def _day(day: date) -> str:
    return f"{day.day} {day:%b %Y}"


def _figure(name: str, amount: float) -> str:
    """
    >>> _figure("eps", -0.4), _figure("eps_gaap", 0.125), _figure("net_income", 4_655_200_000)
    ('EPS −0.40', 'GAAP EPS 0.125', 'net income 4,655.2 million')
    """
    if abs(amount) >= 1e6:
        written = f"{amount / 1e6:,.10g} million"
    else:
        digits = 0 if abs(amount) >= 10_000 else 2 if round(amount, 2) == amount else 3
        written = f"{amount:,.{digits}f}"
    return f"{FIGURE_NAMES.get(name, name.replace('_', ' '))} {written.replace('-', '−')}"


@cache
def _asset(name: str) -> str:
    return (files("audit.report") / "templates" / name).read_text(encoding="utf-8")


@cache
def _environment() -> "Environment":
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader("audit.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(counted=counted, day=_day, commas="{:,}".format, tally=wording.tally)
    environment.tests["verdict"] = lambda cell: isinstance(cell, Verdict)
    environment.globals.update(
        Verdict=Verdict,
        labels=wording.VERDICT_LABELS,
        wording=wording,
        timeline=timeline,
        figure=_figure,
        circles=circles,
        place_bars=place_bars,
        numeric_columns=_numeric_columns,
    )
    return environment
