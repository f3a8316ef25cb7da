"""The dataset card, and the saving of the reports that it shows beside the manifest's facts."""

import fnmatch
import functools
import html
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import jinja2
import yaml

from ..errors import UsageError
from ..files import TEMPLATES, StrPath, write_atomically
from ..rows.kinds import FORMULAS, RELATIONS
from ..strategies.registry import known_shortcuts
from ..text_files import read_text
from ..wording.frames import Wording
from .column_types import in_words, to_feature
from .manifest import CARD, Manifest, SplitInfo
from .reader import Dataset
from .reports import Envelope, current_reports, report_path

_OUR_SECTIONS = ("## Load it", "## How to read the sentences", "## Shortcuts", "## Validation")
_CLASSIFYING = {
    "task_categories": ["text-classification"],
    "task_ids": ["natural-language-inference"],
}
# The Hub refuses a licence that it does not know, unless it is declared as "other".
_HUB_LICENSE = re.compile(
    r"mit|apache-2\.0|bsd-[23]-clause|cc0-1\.0|cc-by(-nc)?(-sa|-nd)?-4\.0|odc-by|odbl|pddl|"
    r"[al]?gpl-3\.0|mpl-2\.0|unlicense|cdla-permissive-2\.0"
)
# Characters that Markdown would act on, as in *a*, `a`, "- a", "1. a" or http://a. An underscore
# within a word is plain text already.
_MARKUP = re.compile(r"[\\`*\[\]|~$#{}]|(?<![^\W_])_|_(?![^\W_])|^[-+=]|(?<=^\d)[.)]|:(?=//)")


def as_text(value: object) -> str:
    """A value as Markdown that shows exactly its characters, on one line."""
    line = " ".join(str(value).split())
    return html.escape(_MARKUP.sub(r"\\\g<0>", line), quote=False)


def as_code(text: str) -> str:
    """A block that its content cannot close."""
    fence = "`" * max([2, *map(len, re.findall("`+", text))]) + "`"
    return f"{fence}\n{text.rstrip()}\n{fence}"


def as_table(rows: Sequence[Sequence[object]]) -> str:
    lines = ["| " + " | ".join(map(as_text, row)) + " |" for row in rows]
    return "\n".join([lines[0], "|---" * len(rows[0]) + "|", *lines[1:]]) if rows else ""


def loading_metadata(manifest: Manifest) -> dict[str, Any]:
    """The part of the card's YAML that tells `datasets` which files to load, and as what."""
    label = {
        "dtype": {"class_label": {"names": {str(i): n for i, n in enumerate(manifest.labels)}}}
    }
    features = [
        {"name": column.name, **(label if column.name == "label" else to_feature(column.type))}
        for column in manifest.columns
    ]
    splits = manifest.splits.items()
    files = [{"split": name, "path": split.patterns(name)} for name, split in splits]
    sizes = [{"name": n, "num_bytes": s.bytes, "num_examples": s.rows} for n, s in splits]
    return {
        "configs": [{"config_name": "default", "data_files": files}],
        "dataset_info": {"features": features, "splits": sizes},
    }


def _metadata(manifest: Manifest) -> dict[str, Any]:
    licence = {"license": manifest.about.license.lower()}
    if not _HUB_LICENSE.fullmatch(licence["license"]):
        name = re.sub(r"[^a-z0-9.]+", "-", licence["license"]).strip("-")
        licence = {"license": "other", "license_name": name or "other"}
    wording = None if manifest.kind is RELATIONS else manifest.wording
    is_english = wording is not None and wording.is_built_in and wording.pack != "symbolic"
    return {
        "pretty_name": f"logicgen {manifest.about.name}",
        **licence,
        **({"language": ["en"]} if is_english else {}),
        **(_CLASSIFYING if manifest.labels else {"task_categories": ["text-generation"]}),
        "tags": ["logic", "reasoning", "synthetic", "logicgen"],
        **loading_metadata(manifest),
    }


def _count_table(manifest: Manifest, column: str) -> list[list[str]]:
    """Count the rows by value and split. The table is empty if the column is all null."""
    counts = [split.counts.get(column, {}) for split in manifest.splits.values()]
    values = sorted({value for split in counts for value in split}, key=lambda v: (len(v), v))
    if column == "label":
        values = manifest.labels
    elif not all(value.isdigit() for value in values):
        values.sort()
    rows = [[value, *(f"{split.get(value, 0):,}" for split in counts)] for value in values]
    return [[column, *manifest.splits], *rows] if rows else []


def _readings(wording: Wording) -> list[tuple[str, str]]:
    """The forms of up to three literals, each with the one case in which its clause is false."""
    readings: dict[tuple[str, str], None] = {}
    for frame in (frame for frame in wording.frames if len(frame.slots) <= 3):
        letters = "ABC"[: len(frame.slots)]
        form = frame.texts[0] + "".join(map(str.__add__, letters, frame.texts[1:]))
        values = ("true" if slot.negated else "false" for slot in frame.slots)
        readings[form, " and ".join(map("{} is {}".format, letters, values))] = None
    return list(readings)


def _group(examples: Sequence[Mapping[str, Any]]) -> dict[str, Any] | None:
    """For examples that are a pair or a trio, separate the premises that all of them have."""
    name = next((name for name in ("pair", "trio") if examples and name in examples[0]), None)
    if name is None or not all(isinstance(row.get("premises"), list) for row in examples):
        return None
    common = set.intersection(*({*map(str, row["premises"])} for row in examples))
    shared = [p for p in examples[0]["premises"] if str(p) in common]
    rows = [
        {**row, "premises": [p for p in row["premises"] if str(p) not in common]}
        for row in examples
    ]
    return {"name": name, "shared": shared, "rows": rows}


def _is_uneven(split: SplitInfo) -> bool:
    """Whether a split's labels are, by design, not half and half."""
    return any(
        sum(share.share * (2 * label - 1) for share in part.shares for label in share.labels)
        for part in split.parts
    )


@functools.cache
def environment_for(folder: str, *, autoescape: bool = False) -> jinja2.Environment:
    """The Jinja environment for logicgen's own templates in this folder."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES / folder),
        autoescape=autoescape,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(text=as_text, code=as_code, table=as_table, type=in_words)
    environment.filters.update(count="{:,}".format, readings=_readings, group=_group)
    return environment


def render_card(manifest: Manifest, reports: Mapping[str, Envelope], **release: Any) -> str:
    """`release` gives the repo, the tag and whether it was validated, for a published card."""
    has_theory = manifest.kind is FORMULAS and getattr(manifest.wording, "theory", None)
    name = "theory" if has_theory else manifest.kind.card
    template = environment_for("card").get_template(f"{name}.md.jinja")
    body = template.render(
        manifest=manifest,
        about=manifest.about,
        reports=reports,
        release=release,
        # A shortcut may be found long after a build, so the manifest does not store these.
        known_shortcuts={name: known_shortcuts(name) for name in manifest.about.summaries},
        counts=lambda column: _count_table(manifest, column),
        uneven=[name for name, split in manifest.splits.items() if _is_uneven(split)],
    )
    return f"---\n{yaml.safe_dump(_metadata(manifest), sort_keys=False)}---\n\n{body}"


def refreshed(local: str, fresh: str) -> str:
    """The folder's card, which its owner may have edited, with our sections as they are now."""
    ours = {
        heading: text for heading, text in reversed(_sections(fresh)) if heading in _OUR_SECTIONS
    }
    card = "".join(ours.pop(heading, text) for heading, text in _sections(local))
    return "".join([card, *(f"\n{text}" for text in reversed(ours.values()))])


def _sections(card: str) -> list[tuple[str, str]]:
    """Each section's first line, and its whole text."""
    return [(text.partition("\n")[0].rstrip(), text) for text in re.split(r"(?m)^(?=## )", card)]


def write_card(folder: Path, manifest: Manifest) -> None:
    """Show the folder's reports on its card, and keep what its owner has written elsewhere."""
    card = render_card(manifest, current_reports(folder, manifest.digest))
    if (folder / CARD).exists():
        card = refreshed(read_text(folder / CARD), card)
    write_atomically(folder / CARD, card)


def is_edited(folder: Path, manifest: Manifest) -> bool:
    """Whether the folder's card holds anything that logicgen would not write again."""
    try:
        ours = render_card(manifest, {})
    except UsageError:  # A damaged manifest must not stop the build that replaces it.
        return True
    local, fresh = (
        [text.rstrip() for heading, text in _sections(card) if heading not in _OUR_SECTIONS]
        for card in ((folder / CARD).read_text("utf-8", "replace"), ours)
    )
    return local != fresh


def read_metadata(card: str) -> Any:
    """The YAML at the head of a card, or None if it has none that can be read."""
    head = re.match(r"---\n(.*?\n)---\n", card, re.DOTALL)
    try:
        return head and yaml.safe_load(head[1])
    except (yaml.YAMLError, ValueError, RecursionError):
        return None


def agrees_with(card: str, manifest: Manifest) -> bool:
    """Whether the card names the manifest's shards and columns."""
    metadata = read_metadata(card)
    return isinstance(metadata, dict) and metadata == metadata | loading_metadata(manifest)


def intruders(manifest: Manifest, files: Iterable[str]) -> list[str]:
    """The files that a pattern on the card would load, though the manifest does not list them."""
    others = sorted(set(files) - set(manifest.files))
    patterns = (each for name, split in manifest.splits.items() for each in split.patterns(name))
    return [file for each in patterns if "*" in each for file in fnmatch.filter(others, each)]


def save_report(
    report: Mapping[str, Any], dataset: Dataset | None, out: StrPath | None = None
) -> Path | None:
    """Write a report to its `report_path`, which is returned, and show it on the card beside it."""
    path = report_path(report["report"], dataset, out)
    if path is None:
        return None
    write_atomically(path, json.dumps(report, ensure_ascii=False, indent=1) + "\n")
    if dataset is not None and dataset.is_local and path.parent.samefile(dataset.path):
        write_card(dataset.path, dataset.manifest)
    return path
