"""Invented archives, filings and evidence, written byte by byte so that they can be damaged."""

import gzip
import hashlib
import json

from snapshot.corpus import Corpus
from snapshot.store.digests import fingerprint

DAY = "2026-07-20T12:00:00Z"


def html(text):
    return f"<html><head><title>Acme</title></head><body><p>{text}</p></body></html>".encode()


def record(kind, url, block, date=DAY, headers=None):
    fields = {
        "WARC-Type": kind,
        "WARC-Record-ID": f"<urn:test:{hashlib.md5(f'{kind}{url}{date}'.encode()).hexdigest()}>",
        "WARC-Target-URI": url,
        "WARC-Date": date,
        "Content-Length": len(block),
        **(headers or {}),
    }
    head = "".join(f"{name}: {value}\r\n" for name, value in fields.items() if value is not None)
    return f"WARC/1.1\r\n{head}\r\n".encode() + block + b"\r\n\r\n"


def response(url, body, date=DAY, status=200, http=None, headers=None):
    fields = {"Content-Type": "text/html", **(http or {})}
    head = "".join(f"{name}: {value}\r\n" for name, value in fields.items())
    block = f"HTTP/1.1 {status} X\r\n{head}\r\n".encode() + body
    return record("response", url, block, date, headers)


def stories(count):
    return [
        response(f"https://news.example/{n}", html(f"Story {n} on widgets. " * 20))
        for n in range(count)
    ]


def gzipped(records):
    return b"".join(gzip.compress(one, mtime=0) for one in records)


def submission(documents, form="8-K", accepted="20260805160636", filed="20260805", extra=""):
    """``documents`` holds (type, file name, body)."""
    lines = [
        f"<SEC-DOCUMENT>0000000042-26-000001.txt : {filed}",
        f"<SEC-HEADER>0000000042-26-000001.hdr.sgml : {filed}",
        f"<ACCEPTANCE-DATETIME>{accepted}" if accepted else "",
        extra,
        "ACCESSION NUMBER:\t\t0000000042-26-000001",
        f"CONFORMED SUBMISSION TYPE:\t{form}",
        f"FILED AS OF DATE:\t\t{filed}",
        "FILER:\n\tCOMPANY DATA:\n\t\tCOMPANY CONFORMED NAME:\t\tACME WIDGETS INC",
        "\t\tCENTRAL INDEX KEY:\t\t0000000042\n</SEC-HEADER>",
    ]
    for kind, name, body in documents:
        lines.append(f"<DOCUMENT>\n<TYPE>{kind}\n<FILENAME>{name}\n<TEXT>\n{body}\n</TEXT>")
        lines.append("</DOCUMENT>")
    return "\n".join(lines).encode()


def evidence(documents, **fields):
    return {
        "case_id": "ACME-2026-06-30",
        "cutoff_iso": "2026-08-03T16:00:00-04:00",
        "retrieved_at": "2026-09-20T10:00:00+00:00",
        "provider": "exa-snapshot",
        "provider_asof_guarantee": True,
        "capture_timestamp": None,
        "historical_search_ranking": False,
        "endpoint": "search",
        "documents": documents,
        **fields,
    }


def pdf(text, modified="D:20260806090000-04'00'"):
    content = f"BT /F1 12 Tf 20 700 Td ({text}) Tj ET"
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        "<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents 4 0 R"
        "/Resources<</Font<</F1<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>",
        f"<</Length {len(content)}>>stream\n{content}\nendstream",
        f"<</ModDate({modified})>>",
    ]
    body = "".join(f"{n} 0 obj\n{one}\nendobj\n" for n, one in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R/Info 5 0 R>>\n%%EOF".encode()


def saved(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data if isinstance(data, bytes) else json.dumps(data).encode())
    return path


def captures_in(path):
    with Corpus.open(path) as corpus:
        found = [capture for _, capture in corpus.captures()]
    return sorted(found, key=lambda capture: (capture.url, str(capture.known_by)))


def fingerprint_of(path):
    with Corpus.open(path) as corpus:
        return fingerprint(corpus.database)


def skips_in(run, path):
    return json.loads(run("snapshot", "info", path, "--json").stdout)["skipped"]
