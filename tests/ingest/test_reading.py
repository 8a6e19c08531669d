import pytest

from snapshot.ingest.parts import Bundle
from snapshot.ingest.reading import Task, read_part
from snapshot.ingest.units import JsonRecord, Refused


@pytest.mark.parametrize("chars_ahead", [0, 20, 10_000])
def test_reading_ahead_keeps_every_page_in_order(monkeypatch, chars_ahead):
    monkeypatch.setattr("snapshot.ingest.reading._CHARS_AHEAD", chars_ahead)
    urls = [f"https://a.example/{number}" for number in range(7)]
    units = [JsonRecord(url, {"url": url, "text": "Some words."}) for url in urls]
    units.insert(3, Refused("bad", "too_large"))
    harvest = read_part(Task(Bundle(tuple(units)), "key", None))
    assert [prepared.url for prepared, _ in harvest.captures] == harvest.read == urls
    assert [skip.where for skip, _ in harvest.skips] == ["bad"]
