import shutil

import pytest

from tests.serve.world import build_sealed, running


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    return build_sealed(tmp_path_factory.mktemp("world"))


@pytest.fixture
def sealed(built, tmp_path):
    return shutil.copy(built, tmp_path / "sealed.db")


@pytest.fixture
def unsealed(built, tmp_path):
    return shutil.copy(built.with_name("corpus.db"), tmp_path / "corpus.db")


@pytest.fixture
def serve(run, monkeypatch):
    """Run a serve command with --http, and call ``use(url)`` while its server is up."""

    def start(program, *arguments, use):
        used = []

        def serve_http(service, door, listener):
            with running(service, door, listener) as url:
                used.append(use(url))

        monkeypatch.setattr("snapshot.serve.http.serve_http", serve_http)
        result = run(program, "serve", *arguments, "--http", "--port", 0)
        assert result.exit_code == 0, result.output
        return used[0]

    return start
