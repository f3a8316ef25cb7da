"""Writes docs/gallery.md from what the commands print: python docs/make_gallery.py"""

from pathlib import Path

from click.testing import CliRunner

from logicgen.cli.main import main

GALLERY = Path(__file__).with_name("gallery.md")
EXHIBITS = {
    "`sat`": "--rows 2 --premises 3-5 --explain",
    "`sat` in the `varied-2` pack": "--rows 2 --premises 3-5 --templates varied-2",
    "`rp`": "--strategy rp --rows 2 --atoms 5-9 --premises 6-8 --depth 3 --explain",
    "`patterns`": "--strategy patterns --rows 8",
    "`arguments`": "--strategy arguments --rows 6 --needed 2-3 --explain",
    "`rules`": "--strategy rules --rows 1 --depth 2 --domain people --explain",
    "`relay`": "--strategy relay --rows 1 --depth 4 --domain animals",
    "`scenarios`": "--strategy scenarios --theory handbook --rows 3 --needed 2 --context 6",
    "`threshold`": "--strategy threshold --rows 1 --atoms 8",
    "`knights`": "--strategy knights --rows 3 --people 4-12",
    "`grid`": "--strategy grid --rows 2 --items 4-5",
    "`natlog`": "--strategy natlog --rows 4",
    "`wordnet`": "--strategy wordnet --rows 4",
}


def gallery() -> str:
    sections = ["# Gallery\n\n`python docs/make_gallery.py` writes this page."]
    for title, flags in EXHIBITS.items():
        result = CliRunner().invoke(main, ["preview", *flags.split()], catch_exceptions=False)
        if result.exit_code:
            raise SystemExit(result.stderr)
        sections.append(f"## {title}\n\n```console\n$ logicgen preview {flags}\n{result.stdout}```")
    return "\n\n".join(sections) + "\n"


if __name__ == "__main__":
    GALLERY.write_text(gallery(), encoding="utf-8")
