import csv
import gzip
import json
from datetime import date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from audit.answers import Answer, load_answers
from snapshot.cases import Case, load_cases
from snapshot.errors import InputError, LimitError
from snapshot.files import write_csv
from snapshot.rows import formats, read_rows
from snapshot.rows.amounts import parse_amount
from tests.builders import ACME, make_case, write_jsonl

ID = ACME.case_id
CASES = {ID: ACME}
FIELDS = {"case_id": ID, "eps": -0.42, "revenue": 1.2e9, "report_date": "2026-08-05"}
ANSWER = Answer(ID, {"eps": -0.42, "revenue": 1.2e9}, report_date=date(2026, 8, 5))
CLEAN = f"case_id,eps,revenue,report_date\n{ID},-0.42,1200000000,2026-08-05\n"

SAVED_FORMS = {
    "csv": CLEAN.encode(),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16 with tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "bare CR": CLEAN.replace("\n", "\r").encode(),
    "gzip": gzip.compress(CLEAN.encode()),
    "title and empty rows": ("Résultats, été\n\n,,,\n" + CLEAN + ",,,\n\n").encode("cp1252"),
    "semicolons": f"sep=;\ncase_id;eps;revenue;report_date\n{ID};-0,42;1.200.000.000;05.08.2026",
    "typed": f'Case ID, Actual EPS, Revenue, Report Date\n{ID.lower()},($0.42),$1.2B,"Aug 5, 2026"',
    "unit in header": f'case_id,EPS ($),Revenue ($M),report_date\n{ID},−0.42,"1,200",46239',
    "unit in a name": f"case_id,eps_usd,revenue_millions,report_date\n{ID},-0.42,1200,5 Aug 2026",
    "thousands": CLEAN.replace("revenue", "Revenue ($000)").replace("200000000", "200000"),
    "title in brackets": "[Draft] answers\n" + CLEAN,
    "pasted with comments": f"```csv\n{CLEAN}# checked, twice\n#OLD,1,2,3\n```\n",
    "row numbers": "No.," + CLEAN.replace("\n", "\n#1,", 1),
    "a note of two lines": CLEAN.replace("date\n", "date,note\n").replace("05\n", '05,"a\nb"\n'),
    "a long cell": CLEAN.replace("date\n", "date,note\n").replace("05\n", "05," + "a" * 200_000),
    "jsonl with comments": f"```json\n// Q2\n{json.dumps(FIELDS)}\n```\n",
    "jsonl": json.dumps(FIELDS) + "\r\n\r\n",
    "json list": json.dumps([FIELDS], indent=2),
    "json wrapped": json.dumps({"version": 1, "answers": [FIELDS]}, indent=2),
    "json by id": json.dumps({ID: {k: v for k, v in FIELDS.items() if k != "case_id"}}),
}


def saved(tmp_path, content):
    path = tmp_path / "table.dat"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


@pytest.mark.parametrize("form", SAVED_FORMS)
def test_every_saved_form_gives_the_clean_result(tmp_path, form):
    assert load_answers(saved(tmp_path, SAVED_FORMS[form]), CASES) == ({ID: ANSWER}, [])


def test_a_workbook_gives_the_clean_result(tmp_path):
    book = Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet("Answers")
    for row in (["Q2"], [], list(FIELDS), [ID, -0.42, 1.2e9, datetime.fromisoformat("2026-08-05")]):
        sheet.append(row)
    book.save(tmp_path / "answers.xlsx")
    assert load_answers(tmp_path / "answers.xlsx", CASES) == ({ID: ANSWER}, [])


def test_a_formula_without_a_result_is_not_an_empty_cell(tmp_path):
    book = Workbook()
    for row in (["case_id", "note", "eps"], [ID, "=1+1", "=0.2+0.27"]):
        book.active.append(row)
    book.save(tmp_path / "answers.xlsx")
    with pytest.raises(InputError, match="line 2: eps is a formula with no result"):
        load_answers(tmp_path / "answers.xlsx")


@pytest.mark.parametrize(
    ("day", "time", "expected"),
    [
        ("2026-08-05", "4:05 PM ET", "2026-08-05T16:05-04:00"),
        ("2026-08-05", "After close", None),
        ("2026-08-05", "BMO", None),
        ("2026-08-06T01:00:00Z", "", "2026-08-05T21:00-04:00"),
        ("", "2026-08-06T01:00:00Z", "2026-08-05T21:00-04:00"),
    ],
)
def test_a_reports_day_is_new_yorks(tmp_path, day, time, expected):
    path = saved(tmp_path, f"case_id,report_date,report_time\nA,{day},{time}\n")
    answer = load_answers(path)[0]["A"]
    assert answer.report_date == date(2026, 8, 5)
    assert answer.report_time == (expected and datetime.fromisoformat(expected))


@pytest.mark.parametrize(
    ("header", "cell", "warnings"),
    [("revenue", "4655000", 1), ("Revenue ($K)", "4655000", 0), ("revenue", "$4.655B", 0)],
)
def test_a_unit_in_the_title_alone_is_reported(tmp_path, header, cell, warnings):
    path = saved(tmp_path, f"Results (in thousands)\ncase_id,{header}\n{ID},{cell}\n")
    assert ["title names a unit" in one for one in load_answers(path)[1]] == [True] * warnings


def test_a_column_named_as_a_figure_is_no_longer_a_spelling(tmp_path):
    path = saved(tmp_path, f"case_id,eps,adjusted_eps\n{ID},0.4,0.5\n")
    answers, _ = load_answers(path, CASES, ["adjusted_eps", "EPS"])
    assert answers[ID].figures == {"eps": 0.4, "adjusted_eps": 0.5}


def test_other_rows_settle_the_order_of_day_and_month(tmp_path):
    path = saved(tmp_path, "case_id,report_date\nA,05/08/2026\nB,30/07/2026\n")
    assert load_answers(path)[0]["A"].report_date == date(2026, 8, 5)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("case_id,report_date\nA,05/08/2026\n", "line 2: .*either way round"),
        ("case_id;eps\n\nA;1.234\n", "line 3: .*decimals or thousands"),
        ("case_id,eps\nA,about 3\n", "line 2: cannot read eps 'about 3'"),
        ("case_id,revenue\nA,1,200,000\n", "line 2: .*more cells"),
        ("case_id,eps\nA,1\nA,2\n", "line 3: A appears twice"),
        ("case_id,eps,actual_eps\nA,1,2\n", "line 2: .*differ"),
        ("case_id,eps,EPS\nA,1,2\n", "line 1: .*twice"),
        ('case_id,eps,note\nA,1,"open\nB,2,\n', "line 2: .*quote that is not closed"),
        ('case_id,eps,note\nA,1,"open\nB,2,"again\n', "line 2: .*quote that is not closed"),
        ("case_id,report_date,report_time\nA,2026-08-05,16:05\n", "line 2: .*no time zone"),
        ("id,eps\nA,1\n", "no header with a case_id"),
        ('{"case_id": "A"}\n{"case_id": \n', "line 2: not valid JSON"),
        ('{"case_id": "A", "eps": true}', "not a number"),
        ('{"case_id": "A", "eps": Infinity}', "not a finite number"),
        ("[" * 100_000, "nested too deeply"),
        (b"PK\x03\x04 not a workbook", "not an xlsx"),
        ("", "empty"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_or_ambiguous_input_names_its_place_and_cause(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        load_answers(saved(tmp_path, content))


def test_what_would_hide_leaks_is_reported(tmp_path):
    cases = {**CASES, "B": make_case(case_id="B")}
    path = saved(tmp_path, f"case_id,revenue,ffo\n{ID},4655,1.1\n{ID},4655,1.1\nX,,\n")
    warnings = "\n".join(load_answers(path, cases)[1])
    for expected in ("appear twice", "--figure): ffo", "like millions", "no case: X", "leaks: B"):
        assert expected in warnings
    assert "4655" not in warnings
    assert load_answers(path, cases, ["ffo"])[0][ID].figures["ffo"] == 1.1


def test_answers_for_another_benchmark_are_refused(tmp_path):
    with pytest.raises(InputError, match="no answer matches a case"):
        load_answers(saved(tmp_path, "case_id,eps\nX,1\n"), CASES)


def test_a_table_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(formats, "MAX_TABLE_BYTES", 1000)
    with pytest.raises(LimitError):
        read_rows(saved(tmp_path, gzip.compress(CLEAN.encode() * 100)))


def test_cases_keep_their_public_fields_only(tmp_path):
    case = make_case(cik=123, aliases=("Acme Corp., The", "Acme"))
    path = write_jsonl(tmp_path / "cases.jsonl", [{**case.to_json(), "actual_eps": 0.47}])
    assert load_cases(path) == {ID: case}
    assert Case.from_json(case.to_json()) == case


@pytest.mark.parametrize(
    ("cell", "cik"), [("320,193", 320193), ("CIK0000320193", 320193), ("7.0", 7), ("n/a", None)]
)
def test_cases_as_a_spreadsheet_has_them(tmp_path, cell, cik):
    company = ACME.company.replace(" ", "\xa0")
    path = saved(
        tmp_path,
        "Case ID;Company Name;Symbol;Fiscal Period;Period End Date;Cutoff ISO;CIK\n"
        f"{ID};{company};acme;{ACME.fiscal_period};30.06.2026;3 Aug 2026 4pm ET;{cell}\n",
    )
    assert load_cases(path) == {ID: make_case(cik=cik)}


def test_a_cutoff_needs_a_zone(tmp_path):
    path = write_jsonl(tmp_path / "c.jsonl", [{**ACME.to_json(), "cutoff_iso": "2026-08-03T16:00"}])
    with pytest.raises(InputError, match=r"line 1: .*no time zone"):
        load_cases(path)


def test_text_written_to_csv_is_never_a_formula(tmp_path):
    write_csv(tmp_path / "out.csv", ["a", "b"], [["=1+1", -0.42]])
    with (tmp_path / "out.csv").open(newline="") as stream:
        assert list(csv.reader(stream))[1] == ["'=1+1", "-0.42"]


@given(st.integers(-(10**13), 10**13), st.sampled_from([",.", ".,", " ,", "'."]))
def test_any_amount_survives_any_locale(cents, marks):
    text = f"{abs(cents) / 100:,.2f}".translate(str.maketrans(",.", marks))
    assert parse_amount(f"({text})" if cents < 0 else text, None) == cents / 100


@given(st.text('case_idps,;"\n\r{}[]:0.-$(B', max_size=60))
def test_any_file_is_read_or_refused_with_its_name(tmp_path, text):
    for content in (text, "case_id,eps\n" + text):
        try:
            answers, _ = load_answers(saved(tmp_path, content))
        except InputError as error:
            assert "table.dat" in str(error)
        else:
            assert all(key == answer.case_id for key, answer in answers.items())
