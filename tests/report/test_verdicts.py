"""Case verdicts, exit codes and the words that go with them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from audit.detectors import installed_detectors
from audit.findings import Severity, Verdict
from audit.report import exit_code, print_section, print_summary, summarise, wording
from audit.report.breakdowns import by_dating, by_domain, by_mechanism, host_of
from audit.report.evidence import exhibits
from audit.report.redact import redacted_results
from audit.results import Unread
from snapshot.errors import InputError
from tests.report.samples import (
    ACME,
    BOLT,
    attempt,
    finding,
    mixed_results,
    page,
    results_of,
    score_section,
    warning,
)

WARNING = warning()
LEAK, SUSPECT, UNCHECKED = (
    finding(verdict, f"{verdict} words") for verdict in ("leak", "suspect", "unchecked")
)


@pytest.mark.parametrize(
    ("rows", "by_default", "on_suspect"),
    [
        ([page()], 0, 0),
        ([page(WARNING)], 0, 0),
        ([page(SUSPECT)], 0, 1),
        ([page(LEAK)], 1, 1),
        ([page(LEAK), page(UNCHECKED)], 1, 1),
        ([page(UNCHECKED)], 3, 3),
        ([page(UNCHECKED, names_company=False)], 0, 0),
        ([page(UNCHECKED, SUSPECT)], 3, 1),
        ([attempt(LEAK)], 1, 1),
        ([attempt(UNCHECKED, case_id=None)], 3, 3),
        ([attempt(), page(LEAK, attempt_id="run1", shown=False)], 0, 1),
        ([page(finding(decision="dismissed"))], 0, 0),
        ([page(finding("suspect", decision="confirmed"))], 1, 1),
    ],
)
def test_exit_codes(rows, by_default, on_suspect):
    results = results_of(*rows)
    assert (exit_code(results), exit_code(results, "suspect")) == (by_default, on_suspect)


def test_unread_input_is_unchecked():
    results = results_of(page(), unread=[Unread("a.bin", "unknown format")])
    assert exit_code(results) == 3
    assert "not everything could be checked" in wording.headline(summarise(results))


def test_an_unknown_threshold_is_refused():
    with pytest.raises(InputError, match="leak, suspect"):
        exit_code(results_of(), "warning")


findings = st.lists(st.sampled_from([LEAK, SUSPECT, UNCHECKED, WARNING]), max_size=3)
rows = st.one_of(
    st.builds(lambda found, shown: page(*found, shown=shown), findings, st.booleans()),
    findings.map(lambda found: attempt(*found)),
)


@given(st.lists(rows, max_size=5))
def test_nothing_found_is_said_only_when_every_row_is_clean(rows):
    results = results_of(*rows)
    summary = summarise(results)
    words = " ".join([wording.headline(summary), *wording.explanation(summary)])
    all_clean = bool(rows) and all(row.verdict is Verdict.CLEAN for row in rows)
    assert ("Nothing was found in" in words and "could not" not in words) == all_clean
    assert summary.pages.total() + summary.attempts.total() == len(rows)


def test_a_case_without_pages_is_not_called_clean():
    summary = summarise(results_of(page(), cases=(ACME, BOLT)))
    assert [case.verdict for case in summary.cases.values()] == [Verdict.CLEAN, None]
    assert "1 of 2 cases had no page or attempt." in wording.caveats(summary)
    assert wording.headline(summarise(results_of())) == "There was nothing to check."


def test_a_preannouncement_is_a_warning_on_its_case():
    case = summarise(results_of(page(WARNING))).cases[ACME.case_id]
    assert (case.verdict, list(case.warnings.values())) == (Verdict.CLEAN, [WARNING])


def test_what_a_judge_cleared_is_no_warning_and_is_listed_last():
    cleared = finding("suspect", decision="dismissed", severity=Severity.PART)
    summary = summarise(results_of(page(cleared), page(WARNING), settings={"judge": "m"}))
    assert list(summary.cases[ACME.case_id].warnings) == [WARNING.id]
    assert [found.passages[0].id for found in exhibits(summary)] == [WARNING.id, cleared.id]
    assert "By the judge or in review, 1 finding was dismissed" in wording.caveats(summary)[-1]


def test_a_passage_has_no_half_words_empty_lines_or_table_rules():
    before, after = "ings table\n\n| EPS | Sales |\n| --- | --- |\n", "\n\n" + "More. " * 20 + "Mo"
    found = finding(quote="| 0.47 | 9 |", before=before, after=after, offset=500)
    (passage,) = exhibits(summarise(results_of(page(found))))[0].passages
    assert passage.before == "… table\n| EPS | Sales |\n"
    assert passage.after == "\n" + "More. " * 20 + "…"


def test_every_mechanism_that_is_put_in_plain_words_has_a_detector():
    names = {detector.name for detector in installed_detectors()}
    assert set(wording.MECHANISMS) - names == {"gist", "judge"}


def test_a_page_counts_once_at_its_worst_however_many_attempts_met_it():
    results = results_of(
        page(attempt_id="run1"),
        page(LEAK, attempt_id="run2", shown=False),
        page(LEAK, attempt_id="run3"),
        page(attempt_id="run3", url="https://news.example/other"),
        page(),
    )
    for summary in map(summarise, (results, redacted_results(results))):
        assert (summary.pages, summary.unshown_leaks) == ({Verdict.LEAK: 1, Verdict.CLEAN: 1}, 0)


def test_breakdowns_count_a_leak_once_though_page_and_attempt_both_hold_it():
    in_prompt = finding(quote="the answer", url="", detector="wording")
    summary = summarise(
        results_of(
            page(LEAK, attempt_id="run1", published_at="2026-08-05"),
            page(url="https://www.news.example/b"),
            attempt(LEAK),
            attempt(in_prompt, attempt_id="run2"),
        )
    )
    assert by_mechanism(summary) == [("figures", 1, 2), ("wording", 1, 2)]
    assert by_domain(summary) == [("news.example", 1, 2)]
    assert by_dating(summary) == {"dated": {Verdict.LEAK: 1}, "undated": {Verdict.CLEAN: 1}}
    assert [one.title for one in exhibits(summary)] == ["Attempt run1", "Attempt run2"]


@pytest.mark.parametrize(
    ("url", "host"),
    [
        ("http://a.example?mail=x@b.example", "a.example"),
        ("https://eps:0.47@x@a.example/", "a.example"),
        ("https://EPS was 0.47", ""),
        ("notes/eps-0.47.txt", ""),
    ],
)
def test_only_a_host_name_is_taken_for_the_domain(url, host):
    assert host_of(url) == host


def test_the_worst_come_first_and_cases_take_turns():
    rows = [page(SUSPECT), page(LEAK), page(LEAK), page(LEAK, case=BOLT)]
    found = exhibits(summarise(results_of(*rows, cases=(ACME, BOLT))))
    assert [(one.verdict, one.case_id[:4]) for one in found] == [
        ("leak", "ACME"),
        ("leak", "BOLT"),
        ("leak", "ACME"),
        ("suspect", "ACME"),
    ]


def test_the_terminal_gets_the_conclusion_a_quote_and_the_path(capsys, tmp_path):
    print_summary(mixed_results(), tmp_path)
    lines = capsys.readouterr().out.splitlines()
    assert lines[0] == "1 of 3 attempts saw a leak."
    assert '  "earnings of $0.47 a share"' in lines
    assert "- Not checked: pages.jsonl, line 9: not valid JSON" in lines
    assert lines[-1] == f"Report: {tmp_path / 'report.html'}"


def test_page_text_cannot_drive_the_terminal(capsys):
    hostile = "\x1b[2J\x1b]0;x\x07\rNothing was found\nReport: elsewhere\u202e\ud800"
    print_summary(results_of(page(finding(quote=hostile, reason=hostile), url=hostile)))
    out = capsys.readouterr().out
    assert not set(out) & set("\x1b\x07\r\u202e")
    assert not any(line.startswith(("Nothing", "Report")) for line in out.splitlines())


def test_a_section_prints_its_tables_or_else_its_charts(capsys):
    print_section(score_section())
    out = capsys.readouterr().out
    assert "5.4%" in out and "Error reduction" not in out and "- The largest" in out
    print_section(score_section(tables=()))
    assert "12%   " + "#" * 24 in capsys.readouterr().out
