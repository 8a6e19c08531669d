"""Recipes, URL lists and query templates as people write them."""

import re
from datetime import date

import pytest

from snapshot.errors import InputError
from snapshot.fetch.queries import DEFAULT_QUERIES, fill
from snapshot.fetch.recipe import load_recipe
from snapshot.fetch.settings import ExaSettings, SecSettings, WaybackSettings
from snapshot.fetch.targets import Target, load_queries, load_targets, targets_for
from tests.builders import ACME, make_case, write_jsonl
from tests.faults import ROOT

HEAD = 'cases = "c.jsonl"\n'


def saved(path, text, encoding="utf-8"):
    path.write_bytes(text.encode(encoding))
    return path


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_recipe_is_read_relative_to_its_folder(tmp_path, encoding):
    text = HEAD + 'add = "in"\r\n[[sec]]\r\nlookback-days = 9\r\n[[sec]]\r\nforms = "4"\r\nrate = 2'
    recipe = load_recipe(saved(tmp_path / "news.toml", text, encoding))
    assert (recipe.corpus, recipe.cases) == (tmp_path / "news.db", tmp_path / "c.jsonl")
    assert recipe.add == (str(tmp_path / "in"),)
    assert recipe.fetches == (SecSettings(lookback_days=9), SecSettings(forms=("4",), rate=2))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[sec]", "cases is missing"),
        (HEAD, "names no source"),
        (HEAD + "[sec", "not valid TOML"),
        (HEAD + "version = 2\n[sec]", "Upgrade"),
        (HEAD + "[waybak]", "Did you mean wayback?"),
        (HEAD + "sec = true", "must be a section"),
        (HEAD + "[sec]\ncorpus = 'c.db'", "above the first section"),
        (HEAD + "[exa]\napi_key = 'hush'", "only read from EXA_API_KEY"),
        (HEAD + "[exa]\nresults = '5'", "in [exa], results must be a whole number"),
        (HEAD + "[exa]\nresults = 0", "from 1 to 100"),
        (HEAD + "[sec]\nrate = nan", "rate is nan"),
        (HEAD + "[commoncrawl]\nnews_to = '1/2/26'", "must be a day"),
        ('cases = "data\\new.csv"\n[sec]', "Write / instead"),
        (HEAD + "[sec]\n[export]\nout = 'd'\nformat = 'streetbench'", "not sealed"),
    ],
)
def test_a_faulty_recipe_names_the_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=re.escape(message)) as refusal:
        load_recipe(saved(tmp_path / "r.toml", text))
    assert "r.toml" in str(refusal.value) and "hush" not in str(refusal.value)


@pytest.mark.parametrize("name", ["streetbench-exa", "sec-only", "cc-news"])
def test_the_shipped_recipes_work_also_with_their_examples_switched_on(run, server, tmp_path, name):
    recipe = ROOT / "corpora" / f"{name}.toml"
    cases = write_jsonl(tmp_path / "cases.jsonl", [ACME.to_json()])
    flags = ["--cases", cases, "--corpus", tmp_path / "c.db", "--base-url", server.url]
    result = run("snapshot", "build", recipe, *flags, "--dry-run")
    assert result.exit_code == 0 and "requests to make" in result.stdout
    switched_on = re.sub(r'(?m)^# (?=\w+ = |\[|\]|  ")', "", recipe.read_text())
    assert load_recipe(saved(tmp_path / "on.toml", switched_on)).fetches != ()


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("urls.txt", "\ufeff# pages\r\n\r\n https://a.example/x#top \r\n<https://a.example/x>"),
        ("urls.csv", "URL;Case ID\nhttps://a.example/x;ACME-2026-06-30\nhttps://b.example;B\n"),
        ("urls.jsonl", '{"url": "https://a.example/x"}'),
    ],
)
def test_a_url_file_is_a_list_or_a_table(tmp_path, name, text):
    settings = WaybackSettings(url_file=saved(tmp_path / name, text))
    targets = load_targets(settings, [ACME.case_id, "B"])
    assert targets_for(ACME, targets) == [Target("https://a.example/x")]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("u.txt", "https://a.example\na.example b.example", "line 2: 'a.example b.example' is not"),
        ("u.txt", "file:///notes.txt", "is not one web address"),
        ("u.txt", "https://a.example/{tikker}", "The placeholders are"),
        ("u.txt", "# nothing", "only comments"),
        ("u.csv", "url,case_id\nhttps://a.example,NOPE", "line 2: the cases file has no case"),
    ],
)
def test_a_faulty_url_file_names_the_line(tmp_path, name, text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        load_targets(WaybackSettings(url_file=saved(tmp_path / name, text)), [ACME.case_id])


def test_a_cases_fields_stay_text_in_urls_and_queries():
    case = make_case(company="A&B {ticker}", period_end_date=date(2026, 2, 1))
    (target,) = targets_for(case, [Target("https://a.example/?q={company}")])
    assert target.url == "https://a.example/?q=A%26B%20%7Bticker%7D"
    assert fill("{company}: {months}", case) == "A&B {ticker}: November December January"


def test_own_queries_or_urls_replace_the_default_queries(tmp_path):
    file = saved(tmp_path / "q.txt", "# mine\n{company} backlog\n")
    assert load_queries(ExaSettings()) == list(DEFAULT_QUERIES)
    assert load_queries(ExaSettings(urls=("a.example",))) == []
    assert load_queries(ExaSettings(queries=("a",), query_file=file)) == ["a", "{company} backlog"]
