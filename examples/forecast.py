"""Forecast every case of a sealed corpus with a model, and write a StreetBench submission.

    export OPENAI_API_KEY=...
    python examples/forecast.py sealed.db --model MODEL --base-url http://127.0.0.1:11434/v1
    audit run logs --cases cases.jsonl --answers answers.csv

Cases that are in the submission already are skipped, so running it again finishes it.
"""

import argparse
import csv
import re
import sys
from pathlib import Path
from typing import Any

from openai import OpenAI, OpenAIError

from snapshot.cases import Case
from snapshot.errors import SnapshotError
from snapshot.files import write_csv
from snapshot.tools import Toolkit, Tools

MAX_TURNS = 12
PROMPT = (
    "It is now {case.cutoff_iso}. Forecast the normalized diluted EPS of {case.company} "
    "({case.ticker}) for the quarter ended {case.period_end_date}. Research it with the tools, "
    "then end your reply with a line like FORECAST: -0.12"
)


def forecast(client: OpenAI, model: str, case: Case, tools: Tools) -> float:
    messages: list[Any] = [{"role": "user", "content": PROMPT.format(case=case)}]
    for turn in range(1, MAX_TURNS + 1):
        completion = client.chat.completions.create(
            model=model,
            messages=messages,
            tools=tools.for_openai(),
            tool_choice="auto" if turn < MAX_TURNS else "none",
        )
        message = completion.choices[0].message
        messages.append(message.model_dump(exclude_none=True))
        if message.tool_calls:
            messages += [tools.answer(call) for call in message.tool_calls]
        elif numbers := re.findall(r"FORECAST:[ *$]*(-?\$?\d+(?:\.\d+)?)", message.content or ""):
            return float(numbers[-1].replace("$", ""))
        else:
            messages.append({"role": "user", "content": "Give the line FORECAST: NUMBER."})
    raise ValueError("the model gave no forecast")


def submit(options: argparse.Namespace) -> int:
    client = OpenAI(base_url=options.base_url)
    saved = csv.DictReader(options.out.read_text().splitlines() if options.out.exists() else ())
    done = {row["case_id"]: float(row["forecast_eps"]) for row in saved}
    with Toolkit(options.sealed, log=options.log) as toolkit:
        for case_id in sorted(toolkit.cases.keys() - done.keys()):
            case, tools = toolkit.cases[case_id], toolkit.tools(case_id)
            try:
                done[case_id] = forecast(client, options.model, case, tools)
            except (OpenAIError, ValueError) as error:
                print(f"{case_id}: {error}", file=sys.stderr)
            write_csv(options.out, ("case_id", "forecast_eps"), sorted(done.items()))
        return 0 if done.keys() >= toolkit.cases.keys() else 1


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description="Write a StreetBench submission.")
    parser.add_argument("sealed", type=Path)
    parser.add_argument("--model", required=True)
    parser.add_argument("--base-url", help="an OpenAI-compatible endpoint")
    parser.add_argument("--log", type=Path, default=Path("logs"))
    parser.add_argument("--out", type=Path, default=Path("submission.csv"))
    try:
        return submit(parser.parse_args(arguments))
    except (OpenAIError, SnapshotError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
