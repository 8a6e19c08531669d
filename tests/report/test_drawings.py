"""Positions in timelines and bar charts."""

from datetime import date, timedelta

from hypothesis import given
from hypothesis import strategies as st

from audit.report import summarise
from audit.report.charts import place_bars
from audit.report.timeline import timeline
from audit.sections import Bar, BarChart
from snapshot.captures import Basis
from snapshot.times import iso
from tests.report.samples import ACME, finding, page, results_of


def timeline_of(*pages):
    return timeline(summarise(results_of(*pages)).cases[ACME.case_id], date(2026, 8, 5))


@given(st.lists(st.integers(-(10**9), 10**9) | st.integers(-(10**5), 10**5), max_size=20))
def test_no_page_is_drawn_on_the_wrong_side_of_the_cutoff(offsets):
    def captured(seconds):
        found = [finding()] if seconds > 0 else []
        time = ACME.cutoff + timedelta(seconds=seconds)
        return page(*found, known_by=time, basis=Basis.ARCHIVE)

    line = timeline_of(*map(captured, offsets))
    assert line.after_cutoff == sum(seconds > 0 for seconds in offsets)
    for verdict, dots in line.lanes:
        low, high = (line.cutoff_x, 100) if verdict == "leak" else (0, line.cutoff_x)
        assert all(low <= round(dot.x, 2) <= high for dot in dots)


def test_pages_are_placed_by_their_date_then_by_capture_time():
    line = timeline_of(
        page(published_at="2001-01-01"),
        page(published_at="2026-08-03"),
        page(published_at=iso(ACME.cutoff + timedelta(minutes=1))),
        page(known_by=ACME.cutoff, basis=Basis.VENDOR),
        page(),
    )
    assert (line.placed, line.after_cutoff, line.by_capture, line.unplaced) == (4, 1, 1, 1)
    assert line.earlier and line.first.year == 2026
    assert [mark.name for mark in line.landmarks] == ["Period end", "Cutoff", "Report"]


def test_bars_share_an_axis_that_holds_zero_and_every_interval():
    bars = (Bar("up", 2, "", (1, 3)), Bar("down", -1, ""), Bar("unknown", float("nan"), ""))
    assert [placed[1:] for placed in place_bars(BarChart("", bars))] == [
        (25, 25, 50, (50, 100)),
        (25, 0, 25, None),
        (25, 25, 0, None),
    ]
    assert place_bars(BarChart("", (Bar("none", 0, ""),)))[0].width == 0
