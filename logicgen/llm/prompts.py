"""Prompts, from a task's own Jinja template or from a user's."""

import functools
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
import jinja2.meta
import pyarrow as pa

from ..errors import UsageError, unknown
from ..files import TEMPLATES, StrPath
from ..settings import parse_value
from ..tasks import Task
from ..text_files import read_text
from ..wording.formulas.wording import AnyWording, FormulaWording
from ..wording.packs import BUILT_IN_PACKS
from ..wording.puzzles import PuzzleWording
from ..wording.sandbox import Template
from .notes import Note, have_identity, notes_needed, notes_of
from .parts import draws

SYMBOLS = frozenset(("statements", "individuals", "most_individuals", "identity"))
"""Variables that any template may read, whether or not its task shows them."""

_FOLDER = TEMPLATES / "prompts"
_OPTIONAL = SYMBOLS | {"notes", "variant"}
_VARIANTS = 60
_HAVE_SHORT_PROMPTS = ("entailment", "three-way", "verdict")
_ASK_FOR_BARE = '\nWrite only the line that starts with "Answer:".'


class Style(NamedTuple):
    """What a prompt takes from its row, beside the question."""

    identity: bool = False
    """Whether the row has identity, counting or a truth constant."""
    notes: str = ""
    variant: int = 0
    """The number of the wording, which is 0 for evaluation."""


@dataclass(frozen=True, eq=False)
class Prompt:
    """A template as text, so that it can be pickled."""

    source: str
    path: str | None
    """None for a task's own template, which needs no sandbox."""
    fixed: Mapping[str, Any]
    """The variables that are the same for every row."""
    identity: str
    """What follows the connectives for a problem with identity or counting."""
    notes: Sequence[Note]
    is_varied: bool

    @functools.cached_property
    def names(self) -> set[str]:
        """The variables that it reads from a question or a style."""
        tree = jinja2.Environment().parse(self.source)
        return jinja2.meta.find_undeclared_variables(tree) - self.fixed.keys()

    def styles(self, table: pa.Table) -> list[Style]:
        """One for each row. The members of a pair or a trio get the same variant."""
        notes = notes_needed(self.notes if "notes" in self.names else (), table)
        variants = draws(table, "variant", _VARIANTS) if self.is_varied else [0] * len(table)
        return list(map(Style, have_identity(table), notes, variants))

    def render(self, shown: Mapping[str, Any], style: Style = Style()) -> str:  # noqa: B008
        variables = {**self.fixed, **style._asdict(), **shown}
        if style.identity:
            variables["connectives"] += f" {self.identity}"
        return _compile(self.source, self.path)(variables).strip()


def load_prompt(
    task: Task,
    path: StrPath | None,
    wording: AnyWording,
    *,
    training: bool = False,
    bare: bool = False,
) -> Prompt:
    """The template in a user's file, or else the task's own. `bare` asks for no reasoning.

    Prompts for `training` are short and come in many wordings. Those for evaluation have one, and
    state every convention unless the pack is so plain that it needs hardly any.
    """
    fixed = {"task": task.name, "answers": list(task.words), "bare": bare, **_conventions(wording)}
    identity = " ".join(wording.identity) if isinstance(wording, FormulaWording) else ""
    source = read_text(Path(task.template)).rstrip("\n")
    own = Prompt(source, None, fixed, identity, notes_of(wording), training)
    if path is not None:
        return _users_prompt(path, task, own)
    if task.name in _HAVE_SHORT_PROMPTS and (training or wording.pack == "everyday"):
        return replace(own, source=read_text(_FOLDER / "short.jinja"))
    if bare and "bare" not in replace(own, fixed={}).names:
        return replace(own, source=source + _ASK_FOR_BARE)
    return own


def _users_prompt(path: StrPath, task: Task, own: Prompt) -> Prompt:
    # A user's stored copy of an earlier template marks the place of the connectives by a comment.
    source = read_text(parse_value(Path, path, "--prompt"))
    source = source.replace("{# connectives #}", "{{ connectives }}")
    prompt = replace(own, source=source, path=str(path))
    _compile(prompt.source, prompt.path)
    optional = _OPTIONAL if task.row_type == "entailment" else _OPTIONAL - SYMBOLS
    for stray in sorted(prompt.names - own.names - optional):
        known = [*sorted(own.names | optional), *own.fixed]
        raise UsageError(f"{path}: {unknown('variable', stray, known)}")
    for unused in sorted(own.names - prompt.names - _OPTIONAL):
        raise UsageError(f"{path} never shows the {unused}. Use the variable {unused} in it.")
    text = " ".join(source.split())
    for word in task.words if task.has_own_words else ():
        if not re.search(rf"(?i)(?<![a-z]){re.escape(word)}(?![a-z])|\{{[{{%][^}}]*answers", text):
            raise UsageError(
                f"{path} never shows the answer {word!r}, so a model could not know it. Write "
                "each word of --answers in it, or use the variable answers."
            )
    return prompt


def _conventions(wording: AnyWording) -> dict[str, str]:
    """The variables that say how the sentences are to be read."""
    if isinstance(wording, PuzzleWording):
        return {"semantics": "", "connectives": ""}
    if isinstance(wording, FormulaWording):
        semantics = read_text(_FOLDER / "semantics" / "formulas.txt").strip()
        return {"semantics": semantics, "connectives": " ".join(wording.connectives)}
    *lines, last = read_text(_FOLDER / "semantics" / "clauses.txt").splitlines()
    forms = _FOLDER / "connectives" / f"{wording.pack}.txt"
    if wording.pack in BUILT_IN_PACKS and forms.is_file():
        lines += read_text(forms).splitlines()
    return {"semantics": " ".join([*lines, last]), "connectives": ""}


@functools.lru_cache(maxsize=8)
def _compile(source: str, path: str | None) -> Callable[[Mapping[str, object]], str]:
    if path is not None:
        return Template(source, path).text
    return jinja2.Template(source, undefined=jinja2.StrictUndefined).render
