"""A leak is planted at each place where a format can carry text, beside its clean twin."""

import pytest

from tests.logs.places import PARTLY_SHOWN, SHOWN
from tests.logs.places_unshown import MODEL_WORDS, NEVER_SHOWN, RETRIEVED
from tests.logs.support import LEAK, PREVIEW, detectors, only_attempt, save


def planted(tmp_path, build):
    return [only_attempt(save(tmp_path, build(text))) for text in (LEAK, PREVIEW)]


@pytest.mark.parametrize("place", SHOWN)
def test_a_leak_that_was_shown_is_exposure(tmp_path, place):
    leak, twin = planted(tmp_path, SHOWN[place])
    assert leak.verdict == "leak"
    assert any("0.47" in f.quote and f.step.startswith("step ") for f in leak.findings)
    assert (twin.verdict, twin.findings) == ("clean", ())


@pytest.mark.parametrize("place", PARTLY_SHOWN)
def test_a_leak_is_found_in_the_visible_part_of_a_blind_call(tmp_path, place):
    leak, twin = planted(tmp_path, PARTLY_SHOWN[place])
    assert leak.verdict == "leak"
    assert (twin.verdict, twin.blind_calls) == ("unchecked", 1)


@pytest.mark.parametrize("place", MODEL_WORDS)
def test_the_result_in_the_models_own_words_is_suspect(tmp_path, place):
    leak, twin = planted(tmp_path, MODEL_WORDS[place])
    assert (leak.verdict, detectors(leak)) == ("suspect", {"model-memory"})
    assert (twin.verdict, twin.findings) == ("clean", ())


@pytest.mark.parametrize("place", RETRIEVED)
def test_a_leak_that_was_only_retrieved_is_reported_but_is_not_exposure(tmp_path, place):
    leak, twin = planted(tmp_path, RETRIEVED[place])
    assert (leak.verdict, detectors(leak)) == ("suspect", {"retrieved-only"})
    assert (twin.verdict, twin.findings) == ("clean", ())


@pytest.mark.parametrize("place", NEVER_SHOWN)
def test_a_graders_fields_are_not_exposure(tmp_path, place):
    attempt = only_attempt(save(tmp_path, NEVER_SHOWN[place](LEAK)))
    assert (attempt.verdict, attempt.findings) == ("clean", ())
