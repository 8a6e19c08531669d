"""The report and the review, in headless Chromium."""

from dataclasses import replace

import pytest

from audit.answers import Answer
from audit.report import add_section, write_report
from audit.results import InputRecord, Unread
from audit.sections import Bar, BarChart, Section, Table
from tests.builders import make_case
from tests.report.samples import (
    BOLT,
    STORY,
    attempt,
    finding,
    mixed_results,
    page,
    results_of,
    rows_in,
    score_section,
)

HOSTILE = (
    "</script></template><!--<script>alert(1)</script>\"'><img src=x onerror=alert(2)>{{7*7}}"
    + "W" * 150
)
PHONE = {"width": 360, "height": 700}
OVERFLOWS = "document.documentElement.scrollWidth > innerWidth"


def titles(tab):
    return tab.locator("#exhibits h3").all_inner_texts()


def settled(tab):
    tab.locator("#saved", has_text="Saved.").wait_for()


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mixed")
    write_report(mixed_results(), folder)
    return add_section(folder, score_section()).as_uri()


def write_hostile(folder):
    case = make_case(case_id=HOSTILE, company=HOSTILE, ticker=HOSTILE, fiscal_period=HOSTILE)
    fields = ("quote", "reason", "before", "after", "note", "step", "detector", "where", "id")
    bad = finding(url="javascript:alert(3)", **dict.fromkeys(fields, HOSTILE))
    urls = (" JaVaScript:alert(4)", "data:text/html,<b>", "//a.example", "file:///", HOSTILE, STORY)
    results = results_of(
        *(page(bad, case=case, url=url, title=HOSTILE, page_id=HOSTILE) for url in urls),
        replace(attempt(bad, attempt_id=HOSTILE, case_id=HOSTILE), source=HOSTILE),
        cases=[case],
        answers={HOSTILE: Answer(HOSTILE, {HOSTILE: 1.0})},
        unread=[Unread(HOSTILE, HOSTILE)],
        notes=[HOSTILE],
        inputs=[InputRecord(HOSTILE, HOSTILE, HOSTILE)],
        detectors={HOSTILE: HOSTILE},
        settings={HOSTILE: HOSTILE},
    )
    write_report(results, folder)
    table = Table(HOSTILE, (HOSTILE,), ((HOSTILE,),))
    chart = BarChart(HOSTILE, (Bar(HOSTILE, 1, "1"),))
    return add_section(folder, Section("x", HOSTILE, HOSTILE, (table,), (chart,), (HOSTILE,)))


@pytest.mark.parametrize("mode", ["script", "no script", "review"])
def test_hostile_text_stays_text(tmp_path, open_tab, serve_review, mode):
    html = write_hostile(tmp_path)
    url = serve_review(tmp_path).url if mode == "review" else html.as_uri()
    tab = open_tab(url, java_script_enabled=mode != "no script", viewport=PHONE)
    assert tab.requested == [url]
    if mode == "review":
        tab.keyboard.type("jc")
        settled(tab)
    assert tab.locator("#exhibits mark").all_text_contents() == [HOSTILE] * 7
    assert (tab.locator("img").count(), tab.locator("script").count()) == (0, 2)
    links = tab.locator('a[href]:not([href^="#"])')
    assert links.evaluate_all("links => links.map(link => link.href)") == [STORY]
    assert not tab.evaluate(OVERFLOWS)


def test_the_conclusion_and_worst_findings_need_no_script(mixed, open_tab):
    without, scripted = open_tab(mixed, java_script_enabled=False), open_tab(mixed)
    assert without.locator("h1").inner_text() == "1 of 3 attempts saw a leak."
    assert not without.locator("#filters").is_visible()
    text = without.locator("#exhibits").inner_text()
    assert "second-quarter earnings of $0.47 a share, helped" in text
    assert "step 4: asof_read" in text
    assert text == scripted.locator("#exhibits").inner_text()


def test_filters_search_and_the_way_from_grid_to_findings(mixed, open_tab):
    tab = open_tab(mixed)
    tab.keyboard.type("/JUMPED bolt")
    assert titles(tab) == ["Page p3"]
    tab.select_option("[name=verdict]", "leak")
    assert tab.locator("#shown").inner_text() == "No finding matches."
    tab.get_by_role("button", name="Clear filters").click()
    tab.select_option("[name=detector]", "log")
    assert titles(tab) == ["Attempt run3"]
    tab.locator(".grid").get_by_role("link", name="BOLT").press("Enter")
    assert "Period end 30 Jun" in tab.locator(":target svg").text_content()
    tab.get_by_role("link", name=f"Findings for {BOLT.case_id}").press("Enter")
    assert titles(tab) == ["Page p3"]


def test_dark_print_and_phone(mixed, open_tab):
    tab = open_tab(mixed, color_scheme="dark", viewport=PHONE)
    background = "getComputedStyle(document.body).backgroundColor"
    assert tab.evaluate(background) == "rgb(22, 24, 28)"
    assert not tab.evaluate(OVERFLOWS)
    tab.emulate_media(media="print")
    assert tab.evaluate(background) == "rgb(255, 255, 255)"
    assert not tab.locator("#filters").is_visible()


def test_empty_parts_are_left_out(tmp_path, open_tab):
    tab = open_tab(write_report(results_of(page()), tmp_path).as_uri())
    assert tab.locator("h1").inner_text() == "Nothing was found in 1 page."
    headings = ["Cases by verdict", "Dated and undated pages", "Timelines", "Method"]
    assert tab.locator("h2").all_inner_texts() == headings
    assert tab.locator("nav a").count() == len(headings)


def test_a_long_report_is_drawn_a_part_at_a_time(tmp_path, open_tab):
    cases = [make_case(case_id=f"C{number}", ticker=f"T{number}") for number in range(30)]
    found = [finding(quote=f"figure {number}") for number in range(5)]
    pages = [page(*found, page_id=f"p{n}", case=cases[n % 30]) for n in range(300)]
    tab = open_tab(write_report(results_of(*pages, cases=cases), tmp_path).as_uri())
    assert (len(titles(tab)), tab.locator("#exhibits mark").count()) == (10, 20)
    tab.get_by_text("3 more findings").first.click()
    tab.locator("mark", has_text="figure 4").wait_for()
    tab.get_by_role("button", name="Show more").click()
    assert len(titles(tab)) == 60
    tab.locator("[name=text]").fill("p299")
    assert titles(tab) == ["Page p299"]
    tab.get_by_role("link", name="T29", exact=True).click()
    assert tab.locator("#case-30 svg").is_visible()


def test_a_review_by_keyboard(tmp_path, open_tab, serve_review):
    doubt = finding("suspect", "shares jumped")
    both = [finding(quote="one"), finding(quote="two")]
    write_report(results_of(page(*both), page(doubt, page_id="p2")), tmp_path)
    tab = open_tab(serve_review(tmp_path).url)

    def verdicts_after(keys):
        tab.keyboard.type(keys)
        settled(tab)
        return [row["verdict"] for row in rows_in(tmp_path / "verdicts.jsonl")]

    tab.keyboard.type("jJ")
    assert "Page p2" in tab.locator("#in-hand").inner_text()
    assert verdicts_after("kkndated last year\nd") == ["leak", "suspect"]
    assert verdicts_after("d") == ["clean", "suspect"]
    assert tab.locator("h1").inner_text().startswith("No leak was confirmed")
    assert tab.locator("#exhibits .badge").all_inner_texts() == ["Dismissed", "Suspect"]
    assert verdicts_after("c") == ["clean", "leak"]
    assert verdicts_after("uu") == ["leak", "suspect"]
    assert verdicts_after("D") == ["clean", "suspect"]
    tab.reload()
    assert tab.locator("#saved").inner_text().startswith("2 of 3 decided")
    assert verdicts_after("jju") == ["leak", "suspect"]
    static = open_tab((tmp_path / "report.html").as_uri())
    assert static.locator(".note:visible").all_inner_texts() == ["dated last year"]
    assert static.locator(".controls").count() == 0


def test_a_decision_that_was_not_saved_says_so_and_is_sent_again(tmp_path, open_tab, serve_review):
    write_report(results_of(page(finding(quote="one"), finding(quote="two"))), tmp_path)
    tab = open_tab(serve_review(tmp_path).url)
    (tmp_path / "decisions.jsonl").write_text("not JSON")
    tab.get_by_role("button", name="Dismiss").first.click()
    tab.locator("#saved", has_text="Not saved").wait_for()
    (tmp_path / "decisions.jsonl").unlink()
    tab.get_by_role("button", name="Dismiss").last.click()
    settled(tab)
    assert rows_in(tmp_path / "verdicts.jsonl")[0]["verdict"] == "clean"


def test_another_page_cannot_post_even_with_the_token(tmp_path, open_tab, serve_review):
    write_report(results_of(page(finding())), tmp_path / "report")
    server = serve_review(tmp_path / "report")
    (tmp_path / "other.html").write_text("<title>Another page</title>")
    outcomes = open_tab((tmp_path / "other.html").as_uri()).evaluate(
        """async ([url, token, id]) => {
          const post = (mode) => fetch(url, {
            method: "POST", mode, headers: {"X-Review-Token": token},
            body: JSON.stringify({id, decision: "dismissed"}),
          }).then(() => "sent", () => "blocked");
          return [await post("cors"), await post("no-cors")];
        }""",
        [server.url.replace("/?", "/decisions?"), server.token, finding().id],
    )
    assert outcomes[0] == "blocked"
    assert not (tmp_path / "report" / "decisions.jsonl").exists()
