"""Prompts, from a task's own Jinja template or from a user's."""

import functools
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2
import jinja2.meta

from ..errors import UsageError, unknown
from ..files import TEMPLATES, StrPath
from ..settings import parse_value
from ..tasks import Task
from ..text_files import read_text
from ..wording.formulas.wording import AnyWording, FormulaWording
from ..wording.packs import BUILT_IN_PACKS
from ..wording.sandbox import Template

SYMBOLS = frozenset(("statements", "individuals", "most_individuals", "identity"))
"""Variables that any template may read, whether or not its task shows them."""


@dataclass(frozen=True)
class Prompt:
    """A template as text, so that it can be pickled."""

    source: str
    path: str | None
    """None for a task's own template, which needs no sandbox."""
    fixed: Mapping[str, Any]
    """The variables that are the same for every row."""
    identity: str = ""
    """What follows the connectives for a problem with identity or counting."""

    @functools.cached_property
    def names(self) -> set[str]:
        """The variables that it reads from a question."""
        tree = jinja2.Environment().parse(self.source)
        return jinja2.meta.find_undeclared_variables(tree) - self.fixed.keys()

    def render(self, shown: Mapping[str, Any], has_identity: bool = False) -> str:
        variables = {**self.fixed, "identity": has_identity, **shown}
        if has_identity:
            variables["connectives"] += f" {self.identity}"
        return _compile(self.source, self.path)(variables).strip()


def load_prompt(task: Task, path: StrPath | None, wording: AnyWording) -> Prompt:
    """The template in a user's file, or else the task's own."""
    fixed = {"task": task.name, "answers": list(task.words), **_conventions(wording)}
    identity = " ".join(wording.identity) if isinstance(wording, FormulaWording) else ""
    own = Prompt(read_text(Path(task.template)).rstrip("\n"), None, fixed, identity)
    if path is None:
        return own
    # A user's stored copy of an earlier template marks the place of the connectives by a comment.
    source = read_text(parse_value(Path, path, "--prompt"))
    source = source.replace("{# connectives #}", "{{ connectives }}")
    prompt = Prompt(source, str(path), fixed, identity)
    _compile(prompt.source, prompt.path)
    for stray in sorted(prompt.names - own.names - SYMBOLS):
        raise UsageError(f"{path}: {unknown('variable', stray, [*own.names | SYMBOLS, *fixed])}")
    for unused in sorted(own.names - prompt.names - SYMBOLS):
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
    folder = TEMPLATES / "prompts"
    if isinstance(wording, FormulaWording):
        semantics = read_text(folder / "semantics" / "formulas.txt").strip()
        return {"semantics": semantics, "connectives": " ".join(wording.connectives)}
    *lines, last = read_text(folder / "semantics" / "clauses.txt").splitlines()
    forms = folder / "connectives" / f"{wording.pack}.txt"
    if wording.pack in BUILT_IN_PACKS and forms.is_file():
        lines += read_text(forms).splitlines()
    return {"semantics": " ".join([*lines, last]), "connectives": ""}


@functools.lru_cache(maxsize=8)
def _compile(source: str, path: str | None) -> Callable[[Mapping[str, object]], str]:
    if path is not None:
        return Template(source, path).text
    return jinja2.Template(source, undefined=jinja2.StrictUndefined).render
