"""One try at one case, in the form that every log reader produces."""

from collections.abc import Collection, Hashable
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any

from audit.inputs.blocks import unwrap
from audit.inputs.values import (
    Record,
    as_record,
    as_text,
    content_strings,
    decoded,
    encodable,
    first_text,
    is_identifier,
    strings,
)

NO_RESULT = "The log holds this call but not its result."


class Channel(StrEnum):
    """Who wrote a text and who read it, which decides what a figure in it means."""

    PROMPT = "prompt"  # given to the model
    TOOL = "tool"  # returned to the model
    MODEL = "model"  # the model's own words
    RETRIEVED = "retrieved"  # in the log, with no sign that the model was sent it


@dataclass
class Call:
    """One use of a tool. An empty result is a result; a missing one makes the call blind."""

    tool: str
    arguments: Any
    number: int
    answered: bool = False
    has_text: bool = False
    failed: bool = False
    hidden: str = ""  # what the result holds that cannot be read
    remedy: str = NO_RESULT

    @property
    def is_blind(self) -> bool:
        return not self.answered or bool(self.hidden)


@dataclass(frozen=True, slots=True)
class Step:
    """A prompt, a result or a remark. ``content`` is a string, decoded JSON or a Capture."""

    number: int
    channel: Channel
    label: str
    content: Any
    call: Call | None = None
    shown_chars: int | None = None  # where the harness cut each page before sending it

    @property
    def place(self) -> str:
        return f"step {self.number}: {self.label}"


@dataclass(frozen=True, slots=True)
class Gap:
    """A part of a log that could not be read."""

    place: str
    reason: str
    quote: str = ""


@dataclass
class Attempt:
    """What a log says of one attempt. Text that the log stores twice is kept once."""

    source: Path
    format: str
    name: str = ""  # where the log gives one; otherwise the file's name serves
    part: str = ""  # tells apart the attempts of one file
    attempt_id: str = ""
    stated_case: str = ""
    labels: list[str] = field(default_factory=list)  # metadata that may hold the case's id
    run_id: str = ""
    epoch: int | None = None
    cutoffs: set[str] = field(default_factory=set)  # as the run itself applied them
    threads: set[str] = field(default_factory=set)
    parent_thread: str = ""  # set in a subagent's own file
    is_fork: bool = False  # a subagent whose file begins with a copy of its parent's history
    spawned: set[str] = field(default_factory=set)  # subagents, whose threads the log should hold
    steps: list[Step] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)
    gaps: list[Gap] = field(default_factory=list)
    notes: set[str] = field(default_factory=set)
    _count: int = 0
    _latest: dict[str, Call] = field(default_factory=dict, repr=False)
    _known: dict[tuple[str, str, str], Call] = field(default_factory=dict, repr=False)
    _seen: set[Hashable] = field(default_factory=set, repr=False)
    _lines: set[int] = field(default_factory=set, repr=False)  # hashes of all that has been read

    @property
    def counts(self) -> tuple[int, int, int]:
        """Calls, results with visible text, and calls with no visible result."""
        visible = sum(call.has_text and not call.is_blind for call in self.calls)
        return len(self.calls), visible, sum(call.is_blind for call in self.calls)

    def describe(self, metadata: object) -> None:
        """Take the case, run and cutoff from a record's own fields. The model saw none of them."""
        record = as_record(metadata)
        self.stated_case = self.stated_case or encodable(first_text(record, "case_id").strip())
        self.run_id = self.run_id or encodable(first_text(record, "run_id"))
        if cutoff := first_text(record, "cutoff_iso"):
            self.cutoffs.add(cutoff)

    def prompt(self, content: object, label: str = "prompt") -> None:
        unwrapped = unwrap(content)
        for part in unwrapped.parts:
            self.add(Channel.PROMPT, label, part)
        for hidden in unwrapped.hidden:
            self.gaps.append(Gap(label, f"The model was given {hidden}, which cannot be checked."))

    def say(self, content: object, label: str = "model") -> None:
        for part in unwrap(content).parts:
            self.add(Channel.MODEL, label, part)

    def call(self, call_id: object, tool: str, arguments: object = None) -> Call:
        """Record a call once, however often the log repeats it. One without an id is always new."""
        self._mark_read(arguments)
        key, arguments = as_text(call_id), decoded(arguments)
        identity = (key, tool, repr(arguments))
        call = self._known.get(identity) if key else None
        if call is None:
            self._count += 1
            call = self._known[identity] = Call(encodable(tool) or "tool", arguments, self._count)
            self.calls.append(call)
            if words := "\n\n".join(strings(arguments)):
                self.steps.append(Step(call.number, Channel.MODEL, call.tool, words, call))
        self._latest[key] = call
        return call

    def alias(self, call_id: str, call: Call) -> None:
        self._latest[call_id] = call

    def find_call(self, call_id: object) -> Call | None:
        return self._latest.get(as_text(call_id))

    def call_for(self, call_id: object, tool: str = "", arguments: object = None) -> Call:
        """The call that a result answers. A log may begin after the call was made."""
        return self.find_call(call_id) or self.call(call_id, tool, arguments)

    def result(self, call: Call, content: object, *, failed: bool = False) -> None:
        """Record what a call returned. None means that the log does not say."""
        unwrapped = unwrap(content)
        call.answered |= content is not None
        call.has_text |= bool(unwrapped.parts)
        call.failed |= failed or unwrapped.failed
        call.hidden = call.hidden or next(iter(unwrapped.hidden), "")
        for part in unwrapped.parts:
            self.add(Channel.TOOL, call.tool, part, call)

    def beside(self, call: Call, content: object, channel: Channel = Channel.TOOL) -> None:
        """Record text that goes with a call without being its result: an error, or a copy."""
        for part in unwrap(content).parts:
            self.add(channel, call.tool, part, call)

    def unknown(self, place: str, kind: str, record: object) -> None:
        """A record that no reader knows. It is harmless only if it holds no text."""
        if texts := [text for text in content_strings(record) if not is_identifier(text)]:
            name = f"of the unknown type {kind[:80]!r}" if kind else "of an unknown shape"
            reason = f"A record {name} holds text that the model may have seen."
            self.gaps.append(Gap(place, reason, max(texts, key=len)))
            self.add(Channel.RETRIEVED, place, record)

    def sweep(self, place: str, record: Record, but: Collection[str] = ()) -> None:
        """Check the prose that a known record holds in fields that its reader did not take.

        Releases add fields, and pipelines their own. Nothing says that the model was sent them.
        """
        for text in strings([record[key] for key in record if key not in but]):
            if text.count(" ") > 1 and not self._lines.issuperset(_line_hashes(text)):
                self.add(Channel.RETRIEVED, place, text)

    def _mark_read(self, content: object) -> None:
        for text in strings(content):
            self._lines.update(_line_hashes(text))

    def add(
        self,
        channel: Channel,
        label: str,
        content: object,
        call: Call | None = None,
        shown_chars: int | None = None,
    ) -> None:
        text = content if isinstance(content, str) else repr(content)
        identity = (channel, call and call.number, len(text), hash(text))
        if identity in self._seen:
            return
        self._seen.add(identity)
        self._mark_read(content)
        if call is None:
            self._count += 1
        number = call.number if call else self._count
        self.steps.append(Step(number, channel, encodable(label), content, call, shown_chars))

    def adopt(self, child: "Attempt") -> None:
        """Join a subagent's file, after this attempt's own steps."""
        name = f"subagent {encodable(child.source.name)}"
        inherited = child._known.keys() & self._known.keys() if child.is_fork else set()
        copies = {child._known[identity].number for identity in inherited if identity[0]}
        for call in child.calls:
            if call.number not in copies:
                self.calls.append(call)
            call.number += self._count
        for step in child.steps:
            number, label = step.number + self._count, f"{step.label} ({name})"
            self.steps.append(Step(number, step.channel, label, step.content, step.call))
        self._count += child._count
        self.gaps += [Gap(f"{name}, {gap.place}", gap.reason, gap.quote) for gap in child.gaps]
        self.threads |= child.threads
        self.spawned |= child.spawned
        self.notes |= child.notes


def _line_hashes(text: str) -> set[int]:
    """By line, since readers join the texts of several fields."""
    return {hash(line) for line in text.split("\n")}


def tool_name(record: Record, server_key: str, tool_key: str) -> str:
    """One spelling, ``mcp__server__tool``, for the MCP tools of every harness."""
    server, tool = first_text(record, server_key), first_text(record, tool_key)
    if server_key == "namespace" and not server.startswith("mcp__"):
        return tool  # a group of the harness's own tools
    server = server.removeprefix("mcp__").removesuffix("__")
    return f"mcp__{server}__{tool}" if server and not tool.startswith("mcp__") else tool
