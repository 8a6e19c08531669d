import base64
import gzip
import hashlib
import io
import json
import zipfile
from itertools import permutations

import pytest
import zstandard

from snapshot.captures import Basis
from snapshot.ingest import parts
from snapshot.times import iso
from tests.builders import make_capture, make_case, write_jsonl
from tests.fetch.loopback import Loopback
from tests.ingest.files import (
    DAY,
    captures_in,
    evidence,
    fingerprint_of,
    gzipped,
    html,
    pdf,
    record,
    response,
    saved,
    skips_in,
    stories,
    submission,
)
from tests.store.corpora import build, seal

URL = "https://news.example/a"
LATER = "2026-07-25T00:00:00Z"
PAGE = {"url": URL, "text": "Café, sets a date", "captured_at": DAY}


@pytest.fixture
def add(run, tmp_path):
    def invoke(*paths, corpus="c.db", status=0):
        result = run("snapshot", "add", tmp_path / corpus, *paths, "--workers", 1)
        assert result.exit_code == status, result.output
        return result

    return invoke


def wacz(data):
    with zipfile.ZipFile(package := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as members:
        members.writestr("archive/data.warc", data)
        members.writestr("pages/pages.jsonl", "{}")
    return package.getvalue()


def test_a_folder_of_everything(add, run, tmp_path):
    folder = tmp_path / "in"
    saved(folder / "crawl.bin", gzipped([*stories(1), response(URL, b"Gone", status=404)]))
    saved(folder / "filing.txt", submission([("8-K", "a.htm", "<p>Cover")]))
    saved(folder / "release.pdf", pdf("Results"))
    saved(folder / "notes.md", b"# Notes")
    saved(folder / "logo.png", b"\x89PNG\r\n")
    saved(folder / "evidence/ACME/a.json", evidence([PAGE]))
    saved(folder / "evidence/ACME/b.json", json.dumps(evidence([PAGE]), indent=2).encode())
    saved(folder / "evidence/budget.lock", b"")
    write_jsonl(folder / "evidence/http-attempts.jsonl", [{"endpoint": "search"}])
    write_jsonl(folder / "pages.jsonl", [PAGE])
    first = add(folder, corpus="in/c.db")
    before = fingerprint_of(folder / "c.db")
    second = add(folder, corpus="in/c.db")

    assert sorted(f"{c.source} {c.basis}" for c in captures_in(folder / "c.db")) == [
        "exa-snapshot vendor",
        "file none",
        "file none",
        "pages declared",
        "sec sec",
        "warc archive",
    ]
    assert "2 captures without a capture time" in first.stderr
    assert "Added 0 captures" in second.stdout and fingerprint_of(folder / "c.db") == before
    assert skips_in(run, folder / "c.db") == {"http_error": 1, "unrecognised_file": 1}


def test_captured_at_dates_only_what_has_no_time(add, tmp_path):
    live = evidence([{**PAGE, "url": "https://z.example"}], provider_asof_guarantee=False)
    files = [saved(tmp_path / "a.html", html("Saved")), write_jsonl(tmp_path / "p", [PAGE, live])]
    add(*files, "--captured-at", LATER)
    times = [c.known_by and iso(c.known_by) for c in captures_in(tmp_path / "c.db")]
    assert times == [LATER, DAY, None]


@pytest.mark.parametrize(
    "pack",
    [
        b"".join,
        gzipped,
        lambda records: gzip.compress(b"".join(records)),
        lambda records: (
            gzipped(bytes([byte]) for byte in b"".join(records)[:2500])
            + gzip.compress(b"".join(records)[2500:])
        ),
        lambda records: zstandard.compress(b"".join(records)),
        lambda records: wacz(gzipped(records)),
    ],
    ids=["plain", "by record", "whole", "anywhere", "zstd", "wacz"],
)
def test_cutting_an_archive_into_parts_changes_nothing(add, tmp_path, monkeypatch, pack):
    quoted = b"Quoted:\r\n\r\n" + response(URL, html("Forged"), "2001-01-01T00:00:00Z") * 9
    records = [*stories(9), response(URL, quoted, http={"Content-Type": "text/plain"})]
    add(saved(tmp_path / "whole.warc", b"".join(records)), corpus="whole.db")
    monkeypatch.setattr(parts, "PART_BYTES", 1000)
    add(saved(tmp_path / "packed", pack(records)))
    assert [iso(capture.known_by) for capture in captures_in(tmp_path / "c.db")] == [DAY] * 10
    assert fingerprint_of(tmp_path / "c.db") == fingerprint_of(tmp_path / "whole.db")


@pytest.mark.parametrize("broken", [0, 2])
def test_reading_goes_on_after_a_damaged_gzip_member(add, run, tmp_path, broken):
    members = [gzip.compress(one) for one in stories(5)]
    members[broken] = members[broken][:40] + bytes(20) + members[broken][60:]
    add(saved(tmp_path / "a.warc.gz", b"".join(members)[:-50]))
    assert len(captures_in(tmp_path / "c.db")) == 3
    assert sum(skips_in(run, tmp_path / "c.db").values()) == 2


SHA1 = hashlib.sha1(html("Same"))


@pytest.mark.parametrize(
    "headers",
    [
        {"WARC-Payload-Digest": f"sha1:{base64.b32encode(SHA1.digest()).decode()}"},
        {"WARC-Payload-Digest": f"SHA-1:{SHA1.hexdigest()}"},
        {"WARC-Refers-To-Target-URI": URL, "WARC-Refers-To-Date": DAY},
        {"WARC-Refers-To": "<urn:x:1>", "WARC-Truncated": "length"},
    ],
)
def test_a_revisit_finds_its_original_in_any_order_of_adds(add, run, tmp_path, headers):
    original = response(URL, html("Same"), headers={"WARC-Record-ID": "<urn:x:1>"})
    revisit = record("revisit", f"{URL}2", b"", LATER, headers)
    files = saved(tmp_path / "o.warc", original), saved(tmp_path / "r.warc", revisit)
    for number, order in enumerate(permutations(files)):
        for file in order:
            add(file, corpus=f"{number}.db")
        found = [(c.url, iso(c.known_by), c.text) for c in captures_in(tmp_path / f"{number}.db")]
        assert found == [(URL, DAY, "Same"), (f"{URL}2", LATER, "Same")]
        assert skips_in(run, tmp_path / f"{number}.db") == {}


def test_a_revisit_never_makes_a_later_text_look_older(add, run, tmp_path):
    records = [
        response(URL, html("Same"), LATER, headers={"WARC-Record-ID": "<urn:x:1>"}),
        record("revisit", f"{URL}2", b"", DAY, {"WARC-Refers-To": "<urn:x:1>"}),
        record("revisit", f"{URL}3", b"", DAY, {"WARC-Payload-Digest": f"sha1:{SHA1.hexdigest()}"}),
        record("revisit", URL, b"HTTP/1.1 404 X\r\n\r\n", LATER, {"WARC-Refers-To": "<urn:x:1>"}),
    ]
    add(saved(tmp_path / "a.warc", b"".join(records)))
    assert [iso(capture.known_by) for capture in captures_in(tmp_path / "c.db")] == [LATER] * 2
    assert skips_in(run, tmp_path / "c.db") == {"unresolved_revisit": 1, "http_error": 1}


LINE = json.dumps(PAGE, ensure_ascii=False)


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.jsonl", f"\ufeff{LINE}\r\n\r\n".encode()),
        ("a.jsonl", LINE.encode("utf-16")),
        ("a.jsonl", LINE.encode("cp1252")),
        ("a.jsonl.gz", gzip.compress(LINE.encode())),
        ("a.jsonl.zst", zstandard.compress(LINE.encode())),
        ("a.txt", LINE.replace('"url"', '"Source_URL"').encode()),
        ("a.json", f"[\n{LINE}\n]".encode()),
        ("a.csv", f"URL;Text;Captured at\n{URL};{PAGE['text']};{DAY}\n".encode()),
    ],
    ids=range(8),
)
def test_pages_as_people_save_them(add, tmp_path, name, data):
    add(saved(tmp_path / name, data))
    assert captures_in(tmp_path / "c.db") == [
        make_capture(URL, PAGE["text"], DAY, basis=Basis.DECLARED)
    ]


def test_a_bad_line_is_named_and_forgotten_once_mended(add, run, tmp_path, monkeypatch):
    monkeypatch.setattr(parts, "PART_BYTES", 100)
    lines = [json.dumps({**PAGE, "url": f"{URL}{n}"}) for n in range(9)]
    path = saved(tmp_path / "p.jsonl", "\n".join([*lines, "{oops", "[" * 99_999]).encode())
    assert "p.jsonl, line 10: not valid JSON" in add(path).stdout
    assert skips_in(run, tmp_path / "c.db") == {"broken_line": 2}
    add(saved(path, "\n".join([*lines, LINE, LINE]).encode()))
    assert (len(captures_in(tmp_path / "c.db")), skips_in(run, tmp_path / "c.db")) == (10, {})


def test_a_line_past_the_limit_is_counted(add, run, tmp_path, monkeypatch):
    monkeypatch.setattr("snapshot.files.MAX_LINE_BYTES", 500)
    add(write_jsonl(tmp_path / "p.jsonl", [{**PAGE, "text": "a" * 999}, PAGE]))
    assert skips_in(run, tmp_path / "c.db") == {"too_large": 1}
    assert len(captures_in(tmp_path / "c.db")) == 1


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.warc.gz", b"\x1f\x8b\x08junk", "damaged file"),
        ("a.wacz", b"PK\x03\x04junk", "damaged file"),
        ("a.warc", b"", "empty file"),
        ("a.csv", b"url,text\n", "there are no rows"),
        ("a.csv", b"url,body\na,b\n", "no text or html column"),
        ("other.db", b"SQLite format 3\0", "snapshot export"),
        ("cases.jsonl", b'{"case_id": "A"}', "there is no url"),
    ],
)
def test_a_named_file_that_cannot_be_used_fails_after_the_rest(add, tmp_path, name, data, message):
    files = saved(tmp_path / name, data), saved(tmp_path / "ok.warc", stories(1)[0])
    for _ in range(2):
        assert message in add(*files, status=2).stderr
    assert len(captures_in(tmp_path / "c.db")) == 1


def test_a_missing_path_creates_no_corpus(add, tmp_path):
    assert "no such file" in add(tmp_path / "typo.warc", status=2).stderr
    assert not (tmp_path / "c.db").exists()


def test_a_sealed_corpus_refuses(add, tmp_path):
    seal(build(tmp_path / "a.db", [make_capture(text="a")]), tmp_path / "c.db", [make_case()])
    assert "sealed" in add(saved(tmp_path / "a.warc", stories(1)[0]), status=2).stderr


def test_urls(add, tmp_path):
    with Loopback() as server:
        server.files["/a.warc.gz"] = gzipped(stories(2))
        urls = f"{server.url}/missing.warc", f"{server.url}/a.warc.gz?token=hush"
        assert "404" in add(*urls, status=2).stderr
    assert len(captures_in(tmp_path / "c.db")) == 2
    assert b"hush" not in (tmp_path / "c.db").read_bytes()


def test_an_ambiguous_day_is_read_as_its_column_is_written(add, tmp_path):
    rows = "url,text,captured_at\na,x,03/04/2026\nb,y,25/04/2026 10:00 UTC\n"
    add(saved(tmp_path / "p.csv", rows.encode()))
    times = sorted(iso(capture.known_by) for capture in captures_in(tmp_path / "c.db"))
    assert times == ["2026-04-04T11:59:59.999999Z", "2026-04-25T10:00:00Z"]
    alone = saved(tmp_path / "q.csv", b"url,text,captured_at\na,25/04/2026,03/04/2026\n")
    assert "q.csv, line 2: cannot read '03/04/2026'" in add(alone).stdout


def test_a_publication_date_that_cannot_be_read_is_named_and_kept(add, tmp_path):
    result = add(write_jsonl(tmp_path / "p.jsonl", [{**PAGE, "publishedDate": "08/06/2026"}]))
    assert "p.jsonl, line 1: '08/06/2026'" in result.stderr
    [capture] = captures_in(tmp_path / "c.db")
    assert (capture.published_at, capture.page_dates) == (None, (("published_at", "08/06/2026"),))
