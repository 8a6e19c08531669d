import pytest

from snapshot.captures import PageDate, Skip
from snapshot.corpus import Corpus
from snapshot.errors import InputError, NotAvailable, SealError
from snapshot.search.terms import terms
from snapshot.store import postings
from snapshot.store.records import prepare_text
from snapshot.store.seal import write_sealed
from snapshot.store.verify import verify
from snapshot.store.writer import CorpusWriter
from tests.builders import ACME, make_capture, make_case
from tests.store.corpora import build, numbered, seal, sql

NEXT = make_case(case_id="ACME-2026-09-30", cutoff_iso="2026-11-02T16:00:00-05:00")
KEPT = make_capture("https://a.example/kept", "acme preview")
HIDDEN = [
    make_capture("https://a.example/secretleak", "secretleak", title="secretleak"),
    make_capture("https://a.example/secretlater", "secretlater", "2026-09-01T00:00Z"),
    make_capture("https://a.example/secretundated", "secretundated", None),
    make_capture(KEPT.url, "secretolder", "2026-01-01T00:00Z", title="secretolder"),
]


@pytest.fixture
def source(tmp_path):
    dates = (PageDate("secretdate", "2026-01-01"),)
    dressed = make_capture(KEPT.url, KEPT.text, surroundings="secretsidebar", page_dates=dates)
    path = build(tmp_path / "c.db", [*HIDDEN, dressed], [make_case(case_id="secretcase")])
    with CorpusWriter(path) as writer:
        writer.skip(Skip("secretreason", "secretplace"))
        writer.remember_payload(1, ["secretdigest"])
        writer.remember_revisit("secretplace", "secretrecord")
        writer.mark_finished("secretfile")
    return path


@pytest.fixture
def sealed(source, tmp_path):
    return seal(source, tmp_path / "s.db", [ACME], lambda capture: capture.text == "secretleak")


def test_no_byte_comes_from_anything_but_the_served_pages(source, sealed, tmp_path):
    alone = seal(build(tmp_path / "alone.db", [KEPT]), tmp_path / "alone-sealed.db", [ACME])
    assert sealed.read_bytes() == alone.read_bytes()
    assert b"secret" not in sealed.read_bytes()
    for trace in (prepare_text("", "secretlater").body, b"secretplace"):
        assert trace in source.read_bytes() and trace not in sealed.read_bytes()
    indexed = {term for (term,) in sql(sealed, "SELECT term FROM postings")}
    assert indexed == set(terms(KEPT.text).tolist())


def test_each_case_sees_its_own_list(source, tmp_path):
    with Corpus.open(source) as corpus:
        write_sealed(corpus, tmp_path / "s.db", {ACME: [5], NEXT: {1, 2}})
    source.unlink()
    with Corpus.open(tmp_path / "s.db") as corpus:
        assert corpus.cases == {ACME.case_id: ACME, NEXT.case_id: NEXT}
        assert corpus.view(NEXT).read(HIDDEN[0].url).text == "secretleak"
        for view in (corpus.view(ACME), corpus.view(ACME, only=[1, 2, 3])):
            assert view.read(KEPT.url).text == KEPT.text
            with pytest.raises(NotAvailable):
                view.read(HIDDEN[0].url)


def test_a_seal_refuses_adding_other_times_and_other_cases(sealed):
    before = sealed.read_bytes()
    with pytest.raises(SealError, match="nothing can be added"):
        CorpusWriter(sealed)
    with Corpus.open(sealed) as corpus:
        with pytest.raises(SealError, match="--as-of is refused"):
            corpus.view(as_of=ACME.cutoff)
        with pytest.raises(SealError, match="not sealed for case ACME-2026-09-30"):
            corpus.view(NEXT)
        with pytest.raises(SealError, match="sealed with the cutoff"):
            corpus.view(make_case(cutoff_iso=NEXT.cutoff_iso))
        same_instant = make_case(cutoff_iso="2026-08-03T20:00:00Z")
        assert corpus.view(same_instant).cutoff_iso == ACME.cutoff_iso
    assert sealed.read_bytes() == before


def test_it_is_one_file_that_needs_no_write_access(sealed, tmp_path):
    sealed.chmod(0o444)
    tmp_path.chmod(0o555)
    try:
        with Corpus.open(sealed) as corpus:
            assert len(corpus.view(ACME).search("acme")) == 1
            # Permissions do not bind root, so also check that nothing was tried.
            assert sorted(path.name for path in tmp_path.iterdir()) == ["c.db", "s.db"]
        assert sql(sealed, "PRAGMA journal_mode") == [("delete",)]
    finally:
        tmp_path.chmod(0o755)


@pytest.mark.parametrize(
    "change",
    [
        "UPDATE cases SET fields = replace(fields, '2026-08-03', '2026-12-03')",
        "UPDATE cases SET pages = x'ff'",
        "DELETE FROM meta WHERE name = 'seal'",
        "DELETE FROM meta",
    ],
)
def test_an_edited_seal_does_not_open(sealed, change):
    sql(sealed, change)
    with pytest.raises(SealError, match="seal is broken"):
        Corpus.open(sealed)
    assert "seal is broken" in verify(sealed).problems[0]


def test_only_an_earlier_sealed_file_is_replaced(source, sealed, tmp_path):
    (notes := tmp_path / "notes.txt").write_text("mine")
    for out in (source, notes, build(tmp_path / "other.db", [KEPT])):
        before = out.read_bytes()
        with pytest.raises(InputError, match="Choose another name"):
            seal(source, out, [ACME])
        assert out.read_bytes() == before
    with Corpus.open(sealed) as being_served:
        seal(source, sealed, [NEXT])
        assert len(being_served.view(ACME).search("acme")) == 1
    with Corpus.open(sealed) as replaced:
        assert list(replaced.cases) == [NEXT.case_id]


def test_a_sealed_file_can_be_sealed_again_for_one_case(source, tmp_path):
    both = seal(source, tmp_path / "both.db", [ACME, NEXT])
    one = seal(both, tmp_path / "one.db", [ACME])
    assert one.read_bytes() == seal(source, tmp_path / "direct.db", [ACME]).read_bytes()


@pytest.mark.parametrize("count", [0, 20])
def test_sealing_nothing_or_several_segments(tmp_path, monkeypatch, count):
    monkeypatch.setattr(postings, "MAX_SEGMENT_TEXTS", 8)
    out = seal(build(tmp_path / "c.db", numbered(count)), tmp_path / "s.db", [ACME])
    assert verify(out).ok
    with Corpus.open(out) as corpus:
        assert len(corpus.view(ACME).search("acme", 99)) == count
