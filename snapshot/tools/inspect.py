"""The two tools in an Inspect evaluation. Needs the ``inspect`` extra."""

from typing import Any

import anyio
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.tool import Tool, ToolDef, ToolError, ToolParams

from snapshot.errors import SealError
from snapshot.serve import asof
from snapshot.times import parse_instant
from snapshot.tools.toolkit import Toolkit, Tools


def inspect_tools(tools: Tools) -> list[Tool]:
    """One attempt's tools, for ``use_tools`` or ``react``."""
    return [_tool(tools, definition) for definition in asof.definitions()]


def _tool(tools: Tools, definition: asof.Definition) -> Tool:
    async def execute(**kwargs: Any) -> str:
        reply = await anyio.to_thread.run_sync(tools.call, definition.name, kwargs)
        if reply.is_error:
            raise ToolError(reply.text)
        return reply.text

    parameters = ToolParams.model_validate(definition.schema)
    # max_output=0 stops Inspect from cutting a reply, which would then differ from the log.
    return ToolDef(
        execute, definition.name, definition.description, parameters, parallel=True, max_output=0
    ).as_tool()


@solver
def use_corpus(toolkit: Toolkit) -> Solver:
    """Make the corpus each sample's only tools. Each sample and epoch is its own attempt.

    The case is the sample's ``case_id`` metadata, or else its id. A sample whose metadata gives
    another ``cutoff_iso`` than the case's is refused.
    """

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        case_id = str(state.metadata.get("case_id", state.sample_id))
        tools = toolkit.tools(case_id, attempt=state.uuid)
        case, given = toolkit.cases[case_id], state.metadata.get("cutoff_iso")
        if given and parse_instant(str(given)) != case.cutoff:
            raise SealError(
                f"The sample's cutoff is {given}, but that of {case_id} is {case.cutoff_iso}. "
                "Correct the sample, or run `audit clean` with the new cutoff."
            )
        state.tools = inspect_tools(tools)
        return state

    return solve
