from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

import cli

SHARED = Path(__file__).resolve().parents[2] / "shared"

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    if not (SHARED / "samples").is_dir():
        pytest.skip("the real sample files are not in ../shared")
    return SHARED


@pytest.fixture(scope="session")
def run():
    """Run `snapshot ...` or `audit ...` in this process. A traceback fails the test."""

    def invoke(program, *arguments, **options):
        group = getattr(cli, program)
        return CliRunner().invoke(
            group, list(map(str, arguments)), catch_exceptions=False, **options
        )

    return invoke
