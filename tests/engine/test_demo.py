import shlex

from tests.engine.world import read_rows


def test_the_demo_tells_its_story_and_its_next_commands_work(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run("audit", "demo")
    result = run("audit", "demo")
    assert result.exit_code == 0
    before, after = result.output.split("Before cleaning")[1].split("After cleaning")
    assert "stocks/hrbl/earnings" in before
    assert "stocks/hrbl/earnings" not in after
    assert "previews/harborlight-second-quarter" in after

    verdicts = {
        row["url"].split("/")[-1]: row["verdict"] for row in read_rows(tmp_path / "reports/demo")
    }
    assert verdicts["harborlight-opens-roastery"] == "leak"
    assert verdicts["harborlight-second-quarter"] == "clean"
    assert verdicts["brindle-lines-second-quarter"] == "clean"

    review, *others = map(shlex.split, after.split("Try next:\n")[1].splitlines())
    assert review == ["audit", "review", "reports/demo"]
    assert [run(*command).exit_code for command in others] == [0] * 4


def test_the_demo_never_replaces_a_folder_of_the_user(run, tmp_path):
    mine = tmp_path / "corpora" / "demo" / "corpus.db"
    mine.parent.mkdir(parents=True)
    mine.write_text("mine")
    assert run("audit", "demo", "--out", tmp_path).exit_code == 2
    assert mine.read_text() == "mine"
