"""Prints docs/cli.md from the commands' own help. `make docs` runs it."""

import click

import cli

INTRODUCTION = """\
# Commands

Made from `--help` by `make docs`. Results go to stdout, and progress and errors to stderr.

| Exit code | `audit` | `snapshot` |
| --- | --- | --- |
| 0 | No leak was found, or the command did its job | The command did its job |
| 1 | A leak, or a failed check | A page is not available, or a check or fetch failed |
| 2 | Bad input | Bad input |
| 3 | No leak, but an attempt or a page about the company is unchecked | |
| 130 | Interrupted; run it again to finish | The same |
"""


def commands(command, name, parent=None):
    """A context for the command and for each one below it."""
    context = command.make_context(name, [], parent, resilient_parsing=True, terminal_width=100)
    yield context
    if isinstance(command, click.Group):
        for child in command.list_commands(context):
            yield from commands(command.get_command(context, child), child, context)


def every_command():
    return [*commands(cli.snapshot, "snapshot"), *commands(cli.audit, "audit")]


def reference():
    sections = (
        f"{'###' if context.parent else '##'} {context.command_path}\n\n"
        f"```text\n{context.get_help()}\n```\n"
        for context in every_command()
    )
    return "\n".join((INTRODUCTION, *sections))


if __name__ == "__main__":
    print(reference(), end="")
