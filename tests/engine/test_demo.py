import shlex

from tests.engine.world import read_rows
from tests.faults import ROOT


def verdicts_in(root):
    return [
        (row["url"], row["case_id"], row["verdict"]) for row in read_rows(root / "reports/demo")
    ]


def test_the_demo_tells_its_story_and_its_next_commands_work(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run("audit", "demo")
    result = run("audit", "demo")
    assert result.exit_code == 0
    before, after = result.output.split("Before cleaning")[1].split("After cleaning")
    for leaking in ("stocks/hrbl/earnings", "harborlight-opens-roastery", "LEAK in its sidebar"):
        assert leaking in before
        assert leaking not in after
    assert "previews/harborlight-second-quarter" in after

    assert verdicts_in(ROOT) == verdicts_in(tmp_path), "Run `make demo`, and commit its report."
    flagged = {
        url.split("/")[-1] for url, _, verdict in verdicts_in(tmp_path) if verdict != "clean"
    }
    assert flagged == {"harborlight-opens-roastery", "earnings", "release.htm"}

    review, *others = map(shlex.split, after.split("Try next:\n")[1].splitlines())
    assert review == ["audit", "review", "reports/demo"]
    assert [run(*command).exit_code for command in others] == [0] * 5


def test_the_demo_never_replaces_a_folder_of_the_user(run, tmp_path):
    mine = tmp_path / "corpora" / "demo" / "corpus.db"
    mine.parent.mkdir(parents=True)
    mine.write_text("mine")
    assert run("audit", "demo", "--out", tmp_path).exit_code == 2
    assert mine.read_text() == "mine"
