"""TypeSafe's Jev, which gives a probability and no words."""

from typing import Any

from audit.findings import Verdict
from audit.judges.endpoint import Endpoint
from audit.judges.model import COUNTS, DOES_NOT_COUNT, Opinion, halves, question_about
from snapshot.cases import Case

BASE_URL = "https://api.typesafe.ai"
DEFAULT_MODEL = "jev-1.13.0"
PRICE = 0.042

_LEAK_FROM, _SUSPECT_FROM, _CLEAN_BELOW = 0.9, 0.5, 0.2
_QUOTE_CHARS = 600


class Jev:
    chunk_chars = 20_000  # far under its 32,000 tokens: it does worse amid unrelated text

    def __init__(self, endpoint: Endpoint, model: str) -> None:
        self._endpoint, self._model = endpoint, model

    def opinion(self, passage: str, case: Case) -> Opinion:
        chance, model = self._ask(passage, case)
        if chance < _SUSPECT_FROM:
            return Opinion(Verdict.CLEAN if chance < _CLEAN_BELOW else None, model)
        verdict = Verdict.LEAK if chance >= _LEAK_FROM else Verdict.SUSPECT
        reason = f"It puts the chance that this gives away the results at {chance:.0%}."
        return Opinion(verdict, model, self._narrow(passage, case), reason)

    def _narrow(self, passage: str, case: Case) -> str:
        """Find something to quote by halving the passage while one half still alarms it."""
        while len(passage) > _QUOTE_CHARS:
            parts = halves(passage, _QUOTE_CHARS // 4)
            chance, part = max((self._ask(part, case)[0], part) for part in parts)
            if chance < _SUSPECT_FROM:
                break
            passage = part
        return passage

    def _ask(self, passage: str, case: Case) -> tuple[float, str]:
        question = {
            "type": "noul",
            "instructions": question_about(case),
            "criteria": {"true": COUNTS, "false": DOES_NOT_COUNT},
        }
        state = {"company": case.company or case.ticker, "page": passage}
        body = {"model": self._model, "state": state, "questions": {"leak": question}}
        return self._endpoint.post("/v1/systemone", body, self._read)

    def _read(self, reply: Any) -> tuple[float, str]:
        chance = reply["answers"]["leak"]["noul"]
        if isinstance(chance, bool) or not 0 <= chance <= 1:
            raise ValueError("the answer is not a probability")
        return float(chance), str(reply.get("model") or self._model)
