"""From the ``--judge`` options and the environment to a working judge."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from audit.judges import chat, jev
from audit.judges.endpoint import Endpoint, Spending
from audit.judges.judge import Judge
from audit.judges.model import Model
from snapshot.errors import InputError
from snapshot.fetch.pacing import Budget
from snapshot.fetch.service import Access
from snapshot.files import parse_json

_TIMEOUT_SECONDS = 180  # a model on a laptop reads slowly
_DEFAULT_DOLLARS = 5.0


@dataclass(frozen=True)
class JudgeSettings:
    spec: str  # jev, jev:MODEL or openai:MODEL
    cache: Path
    url: str | None = None
    everything: bool = False
    max_requests: int | None = None
    max_dollars: float | None = None
    price: float | None = None
    extra: str | None = None


def make_judge(settings: JudgeSettings) -> Judge:
    kind, _, name = settings.spec.partition(":")
    model: Model
    if kind.lower() == "jev":
        name = name or jev.DEFAULT_MODEL
        endpoint = _endpoint(settings, name, "TYPESAFE", jev.BASE_URL, jev.PRICE)
        model = jev.Jev(endpoint, name)
    elif kind.lower() == "openai" and name:
        endpoint = _endpoint(settings, name, "OPENAI", chat.BASE_URL, None)
        model = chat.ChatModel(endpoint, name, _extra_fields(settings.extra))
    else:
        raise InputError(
            f"Cannot read --judge '{settings.spec}'. Write jev, jev:MODEL or openai:MODEL."
        )
    return Judge(model, endpoint, name, settings.everything)


def _endpoint(
    settings: JudgeSettings, model: str, maker: str, home: str, price: float | None
) -> Endpoint:
    url = settings.url or os.environ.get(f"{maker}_BASE_URL") or home
    key = os.environ.get(f"{maker}_API_KEY", "").strip()
    if url == home and not key:
        raise InputError(f"The judge needs a key. Set {maker}_API_KEY, or give --judge-url.")
    price = price if settings.price is None else settings.price
    if settings.max_dollars is not None and price is None:
        raise InputError("--judge-max-dollars needs the model's price. Give --judge-price.")
    cap = _DEFAULT_DOLLARS if settings.max_dollars is None else settings.max_dollars
    access = Access(url, settings.cache, Budget(settings.max_requests), _TIMEOUT_SECONDS, retries=2)
    return Endpoint(model, access, key, Spending(price, cap))


def _extra_fields(text: str | None) -> dict[str, Any]:
    try:
        fields = parse_json(text or "{}")
    except ValueError:
        fields = None
    if not isinstance(fields, dict):
        raise InputError("""--judge-extra takes a JSON object, such as '{"temperature": 0}'.""")
    return fields
