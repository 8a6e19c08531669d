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
from audit.report.summary import Summary
from audit.report.timeline import circles, timeline
from audit.sections import Bar, BarChart, Table
from snapshot.console import counted

if TYPE_CHECKING:
    from jinja2 import Environment

MAX_BARS = 10
NUMERIC_CELL = re.compile(r"[-+−($]{0,3}\d[^A-Za-z]*+(?:(?:of|to|[KMBx])[^A-Za-z]*+)*+|[-–—]?|n/a")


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
        "leak_charts": _leak_charts(summary),
        "dating": breakdowns.by_dating(summary),
        "unchecked": _unchecked(summary, found),
    }


def _tile_names(summary: Summary) -> dict[str, str]:
    """Tickers where they tell the cases apart, since 200 of them fit on one screen."""
    tickers = {key: one.case.ticker for key, one in summary.cases.items()}
    distinct = len(set(tickers.values()) - {""}) == len(tickers)
    return tickers if distinct else {key: key for key in tickers}


def _leak_charts(summary: Summary) -> list[BarChart]:
    charts = []
    for caption, shares in (
        ("By mechanism", breakdowns.by_mechanism(summary)),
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
    return NUMERIC_CELL.fullmatch(str(cell)) is not None


def _day(day: date) -> str:
    return f"{day.day} {day:%b %Y}"


def _dollars(amount: float) -> str:
    """
    >>> _dollars(-0.4), _dollars(0.125), _dollars(4_655_000_000)
    ('−0.40', '0.125', '4,655,000,000')
    """
    digits = 0 if abs(amount) >= 10_000 else 2 if round(amount, 2) == amount else 3
    return f"{amount:,.{digits}f}".replace("-", "−")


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
    environment.filters.update(
        counted=counted, day=_day, dollars=_dollars, commas="{:,}".format, tally=wording.tally
    )
    environment.globals.update(
        Verdict=Verdict,
        labels=wording.VERDICT_LABELS,
        wording=wording,
        timeline=timeline,
        circles=circles,
        place_bars=place_bars,
        numeric_columns=_numeric_columns,
    )
    return environment
