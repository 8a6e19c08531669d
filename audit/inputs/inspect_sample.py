"""One Inspect sample. Its target, scores, metadata and scorers' events were never shown."""

import re
from pathlib import Path
from typing import Any

from audit.inputs.attempt import NO_RESULT, Attempt, Gap
from audit.inputs.messages import add_item, add_tools
from audit.inputs.values import Record, as_list, as_record, as_text, first_text
from snapshot.limits import MAX_JSON_BYTES

NAME = "inspect"
_SCORING = ("scorer", "scorers", "scanner", "scanners")
# What these events hold reaches the model only by way of a message, which is read.
_BOOKKEEPING = frozenset(
    {"sample_init", "sample_limit", "state", "store", "sandbox", "score", "score_edit", "error"}
    | {"logger", "info", "input", "approval", "review", "compaction", "interrupt", "checkpoint"}
    | {"branch", "anchor", "subtask", "span_begin", "span_end", "step", "sentinel", "swarm"}
    | {"communication"}
)
_ATTACHMENT = re.compile(r"attachment://([\w-]+)")


def read_sample(path: Path, sample: Record, run_id: str) -> Attempt:
    sample_id, epoch = first_text(sample, "id"), sample.get("epoch")
    attempt = Attempt(path, NAME, epoch=epoch if type(epoch) is int else 1)
    attempt.part = f"{sample_id}:epoch-{attempt.epoch}"
    metadata = as_record(sample.get("metadata"))
    attempt.describe(metadata)
    attempt.run_id = attempt.run_id or run_id
    attempt.labels += [sample_id, first_text(metadata, "case"), first_text(metadata, "id")]
    try:
        _Sample(attempt, sample).read()
    except RecursionError:
        attempt.gaps.append(Gap("sample", "This sample is nested too deeply to read."))
    for call in attempt.calls:
        if "search" not in call.remedy:
            call.remedy = NO_RESULT
    return attempt


class _Sample:
    def __init__(self, attempt: Attempt, sample: Record) -> None:
        self.attempt, self.sample = attempt, sample
        self.attachments = as_record(sample.get("attachments"))
        pool = as_record(sample.get("events_data")).get("messages") or sample.get("message_pool")
        self.pool = as_list(pool)
        self.unread = bytearray(b"\1" * len(self.pool))
        self.unused = bytearray(self.unread)
        self.scoring_spans: set[str] = set()
        self.in_scoring_step = False
        self.room = MAX_JSON_BYTES  # for attachments that are pasted into longer strings

    def read(self) -> None:
        self._add_messages(self.sample.get("input"), "input")
        self._add_events(self.sample.get("events") or self.sample.get("transcript"))
        # The final conversation. Subagents and compacted turns survive only in the events.
        self._add_messages(self.sample.get("messages"), "messages")
        self._add_output(self.sample.get("output"), "output")
        leftovers = [item for item, unused in zip(self.pool, self.unused, strict=True) if unused]
        self._add_messages(leftovers, "message pool")

    def _add_events(self, events: object) -> None:
        for number, event in enumerate(as_list(as_record(events).get("events", events)), 1):
            record, place = as_record(event), f"event {number}"
            kind = as_text(record.get("event"))
            if self._is_scoring(record, kind):
                self._take_pooled(record, self.unused)
                continue
            if kind == "model":
                self._add_model_event(record, place)
            elif kind == "tool":
                self._add_tool_event(record)
            elif kind not in _BOOKKEEPING:
                self.attempt.unknown(place, kind, self._resolved(event))
            self._add_events(record.get("events"))

    def _is_scoring(self, event: Record, kind: str) -> bool:
        opens_scoring = event.get("type") in _SCORING
        if kind == "span_begin" and (
            opens_scoring or first_text(event, "parent_id") in self.scoring_spans
        ):
            self.scoring_spans.add(first_text(event, "id") or "?")
        if kind == "step" and opens_scoring:  # how older logs mark the same
            self.in_scoring_step = event.get("action") == "begin"
        return self.in_scoring_step or first_text(event, "span_id") in self.scoring_spans

    def _add_model_event(self, event: Record, place: str) -> None:
        self._take_pooled(event, self.unused)
        add_tools(self.attempt, self._resolved(event.get("tools")))
        self._add_messages(self._take_pooled(event, self.unread), place)
        self._add_messages(event.get("input"), place)
        self._add_output(event.get("output"), place)

    def _take_pooled(self, event: Record, marks: bytearray) -> list[Any]:
        """The pooled messages that an event refers to and that are still marked."""
        taken = []
        for span in as_list(event.get("input_refs")):
            match span:
                case [int(start), int(end)] if 0 <= start <= end <= len(marks):
                    while (start := marks.find(1, start, end)) >= 0:
                        marks[start] = 0
                        taken.append(self.pool[start])
                case _ if marks is self.unread:
                    reason = "The model was sent messages that are not in the log."
                    self.attempt.gaps.append(Gap("input_refs", reason, str(span)))
        return taken

    def _add_tool_event(self, event: Record) -> None:
        arguments = self._resolved(event.get("arguments"))
        call = self.attempt.call(event.get("id"), first_text(event, "function"), arguments)
        error = self._resolved(as_record(event.get("error")).get("message"))
        if not event.get("pending"):
            self.attempt.result(call, self._resolved(event.get("result")), failed=bool(error))
        self.attempt.result(call, error)

    def _add_output(self, output: object, place: str) -> None:
        choices = map(as_record, as_list(as_record(output).get("choices")))
        self._add_messages([choice.get("message") for choice in choices], place)
        self.attempt.say(self._resolved(as_record(output).get("completion")))

    def _add_messages(self, messages: object, place: str) -> None:
        for message in as_list(messages):
            add_item(self.attempt, self._resolved(message), place)

    def _resolved(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: self._resolved(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self._resolved(item) for item in value]
        return _ATTACHMENT.sub(self._attachment, value) if isinstance(value, str) else value

    def _attachment(self, reference: re.Match[str]) -> str:
        text = self.attachments.get(reference[1])
        if isinstance(text, str):
            self.room -= len(text) if len(reference[0]) < len(reference.string) else 0
            if self.room >= 0:
                return text
        reason = "This attachment is missing from the sample, or is too large to read."
        self.attempt.gaps.append(Gap("attachments", reason, reference[0]))
        return ""
