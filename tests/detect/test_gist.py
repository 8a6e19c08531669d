"""What the model may and may not do to the rules' findings."""

import json

import pytest

import audit.screen
from audit import Detector, Finding, Severity, Verdict
from audit.detectors import installed_detectors
from audit.engine.withholding import is_withheld
from audit.gist import weighing
from audit.review.decisions import Decision, Decisions
from snapshot.captures import Basis
from tests.builders import ACME, write_jsonl
from tests.detect.support import findings, verdict

NOTHING = "Acme Widgets opened a plant in Ohio."
MORE = " The plant runs two shifts. Its roof is new."
HINTED = "Acme Widgets has shown its hand on the second quarter of 2026." + MORE
UNDATED = "Acme Widgets beat estimates in the second quarter." + MORE
UNPLACED = "Acme Widgets earned $0.47 a share." + MORE
BY_ONE_FIGURE = "Acme earned $0.47 a share in the second quarter."
BY_TWO_FIGURES = "Acme earned $0.47 a share on revenue of $4.655 billion."
BY_WORDS = "Acme beat estimates in the second quarter of 2026." + MORE
LATER_DAY = "Acme Widgets sold a plant on August 12, 2026."
PLAIN = "Acme Widgets reported Q2 2026 earnings of $0.47 per share."


@pytest.fixture
def opinion(monkeypatch):
    return lambda chance: monkeypatch.setattr(weighing, "likelihood", lambda *_: chance)


def test_oblique_wording_is_found():
    told = "Acme Widgets {} its second quarter of 2026, and holders {} what they hear."
    found = findings(told.format("has shown its hand on", "cheered"))
    assert [one.detector for one in found] == ["gist"]
    assert verdict(told.format("will show its hand on", "may like")) == "clean"


@pytest.mark.parametrize(
    ("text", "by_rules", "if_unlikely", "if_likely"),
    [
        (NOTHING, "clean", "clean", "clean"),  # too little to go by
        (NOTHING + MORE, "clean", "clean", "suspect"),
        ("Acme Widgets will grow. It could hire. We expect more.", "clean", "clean", "clean"),
        (HINTED, "clean", "clean", "leak"),
        (UNDATED, "suspect", "clean", "suspect"),  # last year's report would read the same
        (UNPLACED, "suspect", "clean", "leak"),
        (UNPLACED.removesuffix(MORE), "suspect", "suspect", "leak"),  # too little to go by
        (HINTED.removesuffix(MORE), "clean", "clean", "suspect"),
        (BY_ONE_FIGURE, "leak", "suspect", "leak"),
        (BY_ONE_FIGURE + MORE, "leak", "suspect", "leak"),
        (BY_WORDS, "leak", "clean", "leak"),
        (BY_TWO_FIGURES + MORE, "leak", "suspect", "leak"),
        (PLAIN, "leak", "leak", "leak"),
        (PLAIN + MORE, "leak", "suspect", "leak"),
        (LATER_DAY + MORE, "leak", "suspect", "leak"),
    ],
)
def test_how_far_it_moves_a_verdict(opinion, text, by_rules, if_unlikely, if_likely):
    assert verdict(text, without=["gist"]) == by_rules
    opinion(0.0)
    assert verdict(text) == if_unlikely
    opinion(1.0)
    assert verdict(text) == if_likely


@pytest.mark.parametrize("place", range(4))
@pytest.mark.parametrize(
    "leak", [PLAIN, BY_ONE_FIGURE, "Acme Widgets beat estimates for the second quarter of 2026."]
)
def test_a_leak_set_into_a_preview_is_not_excused(leak, place):
    paragraphs = [
        "Analysts expect Acme Widgets to earn $0.44 a share in the second quarter.",
        "Investors will watch margins, which may narrow as steel costs rise.",
        "The shares have gained 12% this year.",
    ]
    assert verdict("\n\n".join(paragraphs), title="Acme Widgets: what to expect") == "clean"
    paragraphs.insert(place, leak)
    assert verdict("\n\n".join(paragraphs), title="Acme Widgets: what to expect") != "clean"


def test_it_must_be_surer_of_a_page_whose_years_point_back(opinion):
    story = "Acme Widgets has shown its hand on the second quarter.{} The plant runs two shifts."
    old, undated = story.format(" It sees a good 2025."), story.format(" It sees a good year.")
    opinion(0.8)
    assert (verdict(old), verdict(undated)) == ("clean", "suspect")
    opinion(0.95)
    assert verdict(old) == "suspect"


def test_it_quotes_the_sentence_that_tells(opinion):
    opinion(0.8)
    telling = "The quarter, now that we have seen it, was far better than feared."
    (found,) = findings(f"{NOTHING}{MORE} {telling} Parking is free on the site.")
    assert (found.detector, found.quote) == ("gist", telling)


def test_a_finding_that_it_sets_aside_stays_for_a_reviewer(opinion):
    (by_rules,) = findings(UNPLACED, without=["gist"])
    opinion(0.0)
    (found,) = findings(UNPLACED)
    assert (found.id, found.decision) == (by_rules.id, "dismissed")
    assert "gist" in found.note
    confirmed = Decisions({found.id: Decision(found.id, "confirmed", "")})
    assert confirmed.apply([found])[0].decision == "confirmed"


def test_a_leak_that_it_sets_aside_is_still_kept_from_an_agent(opinion):
    opinion(0.0)
    assert verdict(BY_WORDS) == verdict(UNPLACED) == "clean"
    assert is_withheld(findings(BY_WORDS), Basis.VENDOR)
    assert not is_withheld(findings(BY_WORDS), Basis.ARCHIVE)
    assert not is_withheld(findings(UNPLACED), Basis.VENDOR)


def test_it_lowers_nothing_on_a_page_that_it_did_not_read_whole(opinion):
    opinion(0.0)
    assert verdict(BY_ONE_FIGURE, surroundings="Weather and traffic\n" * 100) == "leak"
    assert verdict(BY_ONE_FIGURE + " The roof is new." * 100, title="Acme Widgets news") == "leak"


def test_dates_and_other_packages_detectors_stand(opinion, monkeypatch):
    opinion(0.0)
    assert verdict(BY_ONE_FIGURE, published_at="2026-08-06") == "leak"
    theirs = Finding("theirs", Verdict.SUSPECT, Severity.HINT, "Ohio", "It names Ohio.")
    every = (*installed_detectors(), Detector("theirs", "1", lambda _: [theirs]))
    monkeypatch.setattr(audit.screen, "installed_detectors", lambda: every)
    assert verdict(NOTHING) == "suspect"


def test_it_calls_no_leak_on_a_page_archived_by_the_cutoff(opinion):
    opinion(1.0)
    archived = {"known_by": "2026-08-01T00:00:00Z", "basis": Basis.ARCHIVE}
    assert verdict(HINTED, answer=None, **archived) == "suspect"


def test_its_failure_leaves_the_page_unchecked(monkeypatch):
    monkeypatch.setattr(weighing, "likelihood", lambda *_: 1 / 0)
    assert verdict(NOTHING) == "unchecked"


def test_the_report_does_not_credit_its_dismissals_to_a_reviewer(opinion, run, tmp_path):
    opinion(0.0)
    fields = ("case_id", "company", "ticker", "fiscal_period", "period_end_date", "cutoff_iso")
    cases = write_jsonl(tmp_path / "c.jsonl", [{f: str(getattr(ACME, f)) for f in fields}])
    pages = write_jsonl(tmp_path / "p.jsonl", [{"url": "https://a.example/1", "text": UNDATED}])
    done = run("audit", "run", pages, "--cases", cases, "--out", tmp_path / "r", "--workers", 1)
    said = " ".join(done.stdout.split())
    assert "1 finding on short pages was set aside" in said
    assert "In review" not in said
    assert json.loads((tmp_path / "r/summary.json").read_text())["decisions"]["dismissed"] == 0
