"""The `logicgen` command, which turns every expected failure into one message."""

import atexit
import gc
import importlib
import logging
import os
import signal
import sys
from typing import Any

import click

from ..errors import LogicgenError
from ..version import VERSION
from .startup import keep_freed_memory, skip_unused_imports

_OWN_PROCESS = object()

# Each is `command` in the module of its name. Their summaries stand here, so that `--help`
# imports none of them.
_JOBS = {
    "Make a dataset": {
        "strategies": "List the strategies, with their options.",
        "preview": "Print a few rows, and write nothing.",
        "build": "Build a dataset.",
        "push": "Publish a dataset on the Hugging Face Hub.",
    },
    "Test or train a language model": {
        "bench": "Benchmark language models, and write a report.",
        "export": "Write rows as prompts or chats, for other tools.",
        "score": "Score and compare the replies of language models.",
    },
    "Check a dataset or a problem": {
        "view": "Write a page that shows rows, proofs and replies.",
        "verify": "Check every row of a dataset again.",
        "audit": "Measure what cheap solvers score on a dataset.",
        "solve": "Decide and explain one problem of formulas or sentences.",
    },
}
_COMMANDS = [name for commands in _JOBS.values() for name in commands]


def _added_commands() -> dict[str, Any]:
    from importlib.metadata import entry_points

    return {entry.name: entry for entry in entry_points(group="logicgen.commands")}


class _Notices(logging.StreamHandler):  # type: ignore[type-arg]
    def handle(self, record: logging.LogRecord) -> bool:
        from ..progress import between_bars

        with between_bars():
            return super().handle(record)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(dict.fromkeys([*_COMMANDS, *_added_commands()]))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name == "build" and ctx.obj is _OWN_PROCESS:
            keep_freed_memory()
        if cmd_name in ("build", "preview", "verify") and ctx.obj is _OWN_PROCESS:
            skip_unused_imports()
        if cmd_name in _COMMANDS:
            return importlib.import_module(f".{cmd_name}", __package__).command
        entry = _added_commands().get(cmd_name)
        return entry and entry.load()

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for job, commands in _JOBS.items():
            with formatter.section(job):
                formatter.write_dl([(name.ljust(10), line) for name, line in commands.items()])
        with formatter.section("Run the papers' baseline models"):
            formatter.write_text(", ".join(_added_commands()))

    def invoke(self, ctx: click.Context) -> Any:
        log = logging.getLogger("logicgen")
        handler, level = _Notices(sys.stderr), log.level
        log.addHandler(handler)
        log.setLevel(logging.INFO)
        try:
            return super().invoke(ctx)
        except (LogicgenError, OSError, MemoryError) as error:
            if isinstance(error, BrokenPipeError) or os.environ.get("LOGICGEN_TRACEBACK"):
                raise
            click.echo(f"Error: {_message(error)}", err=True)
            ctx.exit(getattr(error, "exit_code", 1))
        except KeyboardInterrupt:
            click.echo("\nInterrupted. Nothing was left half-written.", err=True)
            ctx.exit(128 + signal.SIGINT)
        finally:
            log.removeHandler(handler)
            log.setLevel(level)


def _message(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "Memory ran out. Ask for fewer rows, or pass fewer --workers."
    if isinstance(error, OSError) and not isinstance(error, LogicgenError):
        place = f"{error.filename}: " if error.filename else ""
        return f"{place}{error.strerror or error}. Check the path, its permissions and the disk."
    return str(error)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(VERSION, prog_name="logicgen")
def main() -> None:
    """Logical-reasoning datasets: every label proved, every row reproducible.

    Start with `logicgen preview`. Each command has its own --help.
    """


def run() -> None:
    """The program's entry point. Unlike `main`, it may change what belongs to the process."""
    # A scheduler ends a job with SIGTERM, which should tidy up as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
    # Imports make some hundred thousand objects that never die. The collector's passes over
    # them, at its usual rate and again at exit, take half a second.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    main(prog_name="logicgen", obj=_OWN_PROCESS)
