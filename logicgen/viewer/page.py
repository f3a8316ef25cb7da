"""The HTML file: charts that need no script, the packed rows, and the script that shows them."""

import base64
import functools
import gzip
import hashlib
import json
from collections import Counter
from collections.abc import Sequence
from typing import Any

import jinja2

from ..dataset.card import environment_for
from ..files import TEMPLATES
from ..llm.scores.report import format_breaking_point, format_difference, format_gap
from ..metrics import format_score
from ..version import VERSION
from .charts import row_charts, score_charts, weak_groups
from .section import Section

MARK = b'<meta name="generator" content="logicgen view">'
"""It stands near the start of each page, which can so be told from a user's file."""
_SCRIPTS = ("dom.js", "differences.js", "row.js", "browser.js")
_COLOURS = 6  # The style sheet has so many.


def render_page(
    sections: Sequence[Section], most_rows: int | None, seed: int, progress: bool
) -> bytes:
    """The same input gives the same bytes."""
    models = _models(sections)
    data = [
        section.data(most_rows, seed, progress)
        | {"models": [models[score.model] for score in section.scores]}
        for section in sections
    ]
    script = "\n".join((TEMPLATES / "page" / name).read_text("utf-8") for name in _SCRIPTS)
    page = _template().render(
        sections=sections,
        titles=_titles(sections),
        models=models,
        shown=[len(each["rows"]) for each in data],
        seed=seed,
        version=VERSION,
        data=_packed(data),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    return page.encode(errors="replace")  # A name may hold half of a surrogate pair.


@functools.cache
def _template() -> jinja2.Template:
    environment = environment_for("page", autoescape=True)
    words = (format_score, format_breaking_point, format_difference, format_gap)
    environment.filters.update({each.__name__: each for each in words})
    environment.globals.update({f.__name__: f for f in (row_charts, score_charts, weak_groups)})
    return environment.get_template("view.html.jinja")


def _models(sections: Sequence[Section]) -> dict[str, dict[str, Any]]:
    """Each model has one colour on the whole page, and a letter for those who cannot see it."""
    names = dict.fromkeys(score.model for section in sections for score in section.scores)
    return {
        name: {"name": name, "letter": chr(65 + n) if n < 26 else n + 1, "colour": n % _COLOURS}
        for n, name in enumerate(names)
    }


def _titles(sections: Sequence[Section]) -> list[str]:
    """The datasets' names, with as much more as it takes to tell them apart."""
    titles = [section.dataset.manifest.about.name for section in sections]
    details = [(s.task.name if s.task else "", s.dataset.path.name, s.split) for s in sections]
    for detail in zip(*details, strict=True):
        kinds = Counter(title for title, _ in {*zip(titles, detail, strict=True)})
        titles = [f"{t}, {d}" if kinds[t] > 1 else t for t, d in zip(titles, detail, strict=True)]
    return titles


def _packed(data: object) -> str:
    """JSON, compressed and in base64, in which no text can end the element that holds it."""
    text = json.dumps(data, separators=(",", ":"))
    return base64.b64encode(gzip.compress(text.encode(), 6, mtime=0)).decode()
