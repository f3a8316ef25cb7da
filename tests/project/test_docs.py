import re
import runpy
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *ROOT.glob("docs/*.md")]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere_and_the_readme_lists_every_page():
    broken = []
    for page in PAGES:
        for file, anchor in re.findall(
            r"\]\((?!http)([\w./-]*)#?([\w-]*)\)", page.read_text("utf-8")
        ):
            target = page.parent / file if file else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {file}#{anchor}")
    assert broken == []
    assert [page.name for page in PAGES[1:] if page.name not in PAGES[0].read_text("utf-8")] == []


def test_the_readmes_puzzle_is_a_real_row(built):
    text = (ROOT / "README.md").read_text("utf-8")
    *shown, rest = re.findall(r"^> (.*?)\\?$", text, re.MULTILINE)
    rung = built("knights", people=24, train=0, validation=0, test=10)
    assert shown in [each[: len(shown)] for each in rung.read("test")["premises"].to_pylist()]
    assert f"{24 - len(shown)} more claims" in rest


@pytest.mark.skipif(not Path("/usr/share/wordnet").is_dir(), reason="needs wordnet-base")
def test_the_gallery_is_what_the_commands_print(wordnet_read_once):
    script = runpy.run_path(str(ROOT / "docs/make_gallery.py"))
    assert script["GALLERY"].read_text(encoding="utf-8") == script["gallery"]()
