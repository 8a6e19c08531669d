"""Which language a page is in, and whether we can read it."""

from functools import cache

from audit.reading.vocabulary import LANGUAGES, expand, word_file
from snapshot.folding import fold, only_words

_SAMPLE = 400
_FEWEST_WORDS = 8  # lower-case words; a table or a ticker list has no language to speak of


@cache
def _common_words(*languages: str) -> frozenset[str]:
    lists = (word_file(language)["cues"]["common"] for language in languages)
    return frozenset(expand(",".join(lists)))


def _sample(text: str) -> str:
    if len(text) <= 3 * _SAMPLE:
        return text
    return " ".join(text[len(text) * n // 4 :][:_SAMPLE] for n in (0, 1, 2))


def language_of(text: str) -> str:
    """An ISO 639-1 code. Text with too few words to tell counts as English."""
    sample = _sample(text)
    folded = fold(sample)
    words = only_words(folded).split()
    plain = list(filter(str.isalpha, filter(str.islower, words)))
    foreign_letters = sum(map(str.isalpha, (sample[at] for at in _unknown(folded))))
    is_other_script = foreign_letters >= max(6, 0.15 * sum(map(len, words)))
    if not is_other_script and sum(map(_common_words("en").__contains__, plain)) > 0.25 * len(
        plain
    ):
        return "en"
    common = list(filter(_common_words(*LANGUAGES).__contains__, plain))
    shares = {name: sum(map(_common_words(name).__contains__, common)) for name in LANGUAGES}
    best = max(shares, key=shares.__getitem__)
    if not is_other_script:
        if best == "en" and shares["en"] >= 0.12 * len(plain):
            return "en"
        if len(plain) < _FEWEST_WORDS:
            return best
        if sample.isascii() and sample.count('":') > len(plain) / 4:  # JSON's keys are no sentences
            return best if shares[best] >= 0.12 * len(plain) else "en"
    return _identify(
        sample, best if shares[best] >= 0.2 * len(plain) > 0 else None, is_other_script
    )


def _unknown(folded: str) -> list[int]:
    return [at for at, character in enumerate(folded) if character == "^"] if "^" in folded else []


def _identify(sample: str, likely: str | None, is_other_script: bool) -> str:
    import py3langid  # slow to load, and most pages never need it

    if is_other_script:
        sample = "".join(character for character in sample if not character.isascii())
    language: str = py3langid.classify(sample)[0]
    if is_other_script:
        return "und" if language in LANGUAGES else language
    if language == "pcm":  # the model's name for terse, machine-made English
        return "en"
    # The model takes short Spanish or Portuguese for their small neighbours.
    return (
        likely if likely and language in ("gl", "an", "oc", "la", "af", "lb", "ext") else language
    )
