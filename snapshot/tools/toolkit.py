"""Tool definitions and a dispatcher for OpenAI's and Anthropic's function calling."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any, Self

from snapshot.cases import load_cases, select_cases
from snapshot.corpus import Corpus
from snapshot.serve import asof
from snapshot.serve.calls import Reply, Rules
from snapshot.serve.service import frozen_service, name_attempt, require_cases
from snapshot.serve.session import Session

VIA = "python"


class Toolkit:
    """An open corpus, from which each attempt takes its own ``Tools``.

    The arguments mean what the options of `snapshot serve` do.
    """

    def __init__(
        self,
        corpus: str | PathLike[str],
        *,
        log: str | PathLike[str] | None = None,
        max_calls: int | None = None,
        unaudited: bool = False,
        cases: str | PathLike[str] | None = None,
    ) -> None:
        rules = Rules(None if log is None else Path(log), max_calls)
        self._corpus = Corpus.open(corpus)
        try:
            self.cases = load_cases(Path(cases)) if cases else self._corpus.cases
            self._service = frozen_service(self._corpus, self.cases, rules, unaudited)
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._corpus.close()

    def tools(self, case: str, attempt: str | None = None) -> "Tools":
        """The tools of one attempt at one case."""
        select_cases(require_cases(self.cases), case)
        return Tools(self._service.session(case, name_attempt(attempt, self._service.rules)))


class Tools:
    """``asof_search`` and ``asof_read`` for one attempt. Nothing that a model sends raises."""

    def __init__(self, session: Session) -> None:
        self.session = session

    def call(self, name: str, arguments: Mapping[str, Any] | str) -> Reply:
        """Run one tool. The reply has ``text`` for the model, and ``is_error``."""
        tool = asof.TOOLS.get(name)
        return self.session.call(tool, arguments, VIA) if tool else asof.UNKNOWN_TOOL

    def for_openai(self) -> list[Any]:
        """The ``tools`` argument of Chat Completions."""
        return [{"type": "function", "function": function} for function in _functions()]

    def for_openai_responses(self) -> list[Any]:
        """The ``tools`` argument of the Responses API, whose strict mode forbids optional ones."""
        return [{"type": "function", **function, "strict": False} for function in _functions()]

    def for_anthropic(self) -> list[Any]:
        """The ``tools`` argument of Anthropic's Messages API."""
        return [
            {"name": name, "description": description, "input_schema": schema}
            for name, description, schema in asof.definitions()
        ]

    def answer(self, request: Any) -> Any:
        """Run a model's tool call, an SDK object or a dict, and word the result for its API.

        A Chat Completions tool call gives a ``tool`` message, a Responses ``function_call`` gives
        its output item, and an Anthropic ``tool_use`` block gives a ``tool_result`` block.
        """
        match request if isinstance(request, Mapping) else request.model_dump():
            case {"id": call_id, "function": {"name": name, "arguments": arguments}}:
                text = self.call(name, arguments).text
                return {"role": "tool", "tool_call_id": call_id, "content": text}
            case {"call_id": call_id, "name": name, "arguments": arguments}:
                text = self.call(name, arguments).text
                return {"type": "function_call_output", "call_id": call_id, "output": text}
            case {"id": call_id, "name": name, "input": arguments}:
                reply = self.call(name, arguments)
                result = {"tool_use_id": call_id, "content": reply.text, "is_error": reply.is_error}
                return {"type": "tool_result", **result}
        raise TypeError("Pass one tool call of an OpenAI or Anthropic reply.")


def _functions() -> list[dict[str, Any]]:
    return [
        {"name": name, "description": description, "parameters": schema}
        for name, description, schema in asof.definitions()
    ]
