"""The rows to train on: a stream of ours, a dataset, a file, or ProofWriter."""

import itertools
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import logicgen
from logicgen import UsageError

from .outside import PROOFWRITER_TRAIN
from .results import REASONING, Plan
from .rows import VERDICTS, Row, Trio, chunks

HELD_OUT = 300
STREAMS: dict[str, dict[str, Any]] = {
    "arguments": {"strategy": "arguments"},
    "rules": {"strategy": "rules", "depth": 2, "distractors": 0},
    # Each of these changes one thing about `arguments`.
    "long": {"strategy": "arguments", "distractors": 12},
    "english": {"strategy": "arguments", "templates": "english"},
    "people": {"strategy": "arguments", "domain": "people"},
    "unweighted": {"strategy": "arguments", "counterweights": False},
    "invented": {"strategy": "arguments", "domain": "invented"},
}
NAMES = ["nothing", "proofwriter", *STREAMS]


@dataclass(frozen=True)
class Source:
    held_out: list[Row]
    trios: Iterator[Trio]
    """None of their rows is in a group with a row that is held out."""


def open_source(plan: Plan, sets: Path) -> Source:
    name = plan.source
    if name in STREAMS:
        others = map(as_row, logicgen.stream(**stream_settings(plan), split="validation"))
        return Source(hold_out(whole_trios(others)), whole_trios(read_stream(plan)))
    if plan.settings:
        raise UsageError(f"--set works only with {', '.join(STREAMS)}, and not with {name}.")
    if name == "nothing":
        return Source([], iter([]))
    if plan.model in REASONING:
        raise UsageError(f"The decoder needs our chats, so name one of {', '.join(STREAMS)}.")
    if name == "proofwriter":
        return from_rows(PROOFWRITER_TRAIN.read(sets))
    if Path(name).is_dir():
        return from_trios(read_dataset(name))
    if Path(name).is_file():
        records_in_file = read_records(Path(name))
        has_trios = all("trio" in record for record in records_in_file)
        return (from_trios if has_trios else from_rows)(map(as_row, records_in_file))
    raise UsageError(f"{name} is no dataset, no file, and none of {', '.join(NAMES)}.")


def as_row(record: Mapping[str, Any]) -> Row:
    premises = tuple(record["premises"]) if "premises" in record else (record["premise"],)
    group = str(record.get("trio", " ".join(premises)))
    return Row(premises, record["hypothesis"], record["verdict"], group, record.get("edit") or "")


def stream_settings(plan: Plan) -> dict[str, Any]:
    """Where nothing is trained, these are the settings whose prompts the decoder is asked in."""
    if fixed := plan.settings.keys() & {"strategy", "recipe", "split", "format", "seed"}:
        raise UsageError(f"--set cannot change {min(fixed)}. Name a source, or pass --seeds.")
    return {**STREAMS.get(plan.source, STREAMS["arguments"]), **plan.settings, "seed": plan.seed}


def read_stream(plan: Plan) -> Iterator[Row]:
    settings = stream_settings(plan)
    rows = map(as_row, logicgen.stream(**settings))
    if plan.model not in REASONING:
        return rows
    chats = logicgen.stream(**settings, format="chat", reasoning=REASONING[plan.model])
    # Both streams have the same rows in the same order, but only the first names their trios.
    return (
        replace(row, prompt=chat["messages"][0]["content"], reply=chat["messages"][-1]["content"])
        for row, chat in zip(rows, chats, strict=True)
    )


def read_records(path: Path) -> list[dict[str, Any]]:
    records = []
    for number, line in enumerate(path.read_bytes().strip().splitlines(), 1):
        try:
            records.append(json.loads(line))
            is_sound = as_row(records[-1]).verdict in VERDICTS
        except (ValueError, LookupError, TypeError):
            is_sound = False
        if not is_sound:
            raise UsageError(
                f"Line {number} of {path} must be a JSON object with a premise, a hypothesis "
                f"and a verdict, which is one of {', '.join(VERDICTS)}."
            )
    return records


def read_dataset(folder: str) -> Iterator[Row]:
    table = logicgen.open_dataset(folder).read("train")
    if "trio" not in table.column_names:
        raise UsageError(f"{folder} has no trios. Name a dataset of arguments, rules or relay.")
    wanted = {"premises", "hypothesis", "verdict", "trio", "edit"}.intersection(table.column_names)
    # The id of a trio is a hash, so this order is as good as a shuffle.
    for batch in table.select(sorted(wanted)).sort_by("trio").to_batches(3000):
        yield from map(as_row, batch.to_pylist())


def whole_trios(rows: Iterable[Row]) -> Iterator[Trio]:
    """The members of a trio need not come one after another."""
    waiting = defaultdict(list)
    for row in rows:
        waiting[row.group].append(row)
        if len(waiting[row.group]) == 3:
            yield waiting.pop(row.group)


def hold_out(trios: Iterator[Trio]) -> list[Row]:
    return [row for trio in itertools.islice(trios, HELD_OUT // 3) for row in trio]


def from_trios(rows: Iterable[Row]) -> Source:
    trios = whole_trios(rows)
    held_out = hold_out(trios)
    groups = {row.group for row in held_out}
    return Source(held_out, (trio for trio in trios if trio[0].group not in groups))


def from_rows(given: Iterable[Row]) -> Source:
    """For rows without trios. Each three that follow one another are trained on together."""
    rows = list(given)
    by_group = defaultdict(list)
    for row in rows:
        by_group[row.group].append(row)
    held_out: list[Row] = []
    for members in by_group.values():
        if len(held_out) < HELD_OUT:
            held_out += members
    groups = {row.group for row in held_out}
    rest = [row for row in rows if row.group not in groups]
    return Source(held_out, iter(chunks(rest, 3)))
