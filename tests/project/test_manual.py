"""The manual's examples run as they are written, but on small datasets.

A page's blocks run in order in one folder. A block after a line such as "`mine.toml`:" is a file.
"""

import re
import shlex
from pathlib import Path

import click
import pytest

import logicgen
from logicgen.cli.main import main

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"(?:^`([\w./-]+)`:\n\n)?^```(\w+)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
SMALL = ["--train", "42", "--test", "42", "--workers", "1"]
# These train a model, take long, or need the Hub or another tool's output. Other tests run them,
# and here their flags must parse.
ONLY_PARSED = re.compile(
    r"logicgen (train|evaluate|validate|retrieve|reproduce|push|bench|audit data/)|@v\d|results/"
    r"|--strategy (natlog|wordnet)|--tokenizer|runs/bench"
)
OTHER_TOOLS = re.compile(r"^(from|import) (trl|inspect_ai|reasoning_gym)\b", re.MULTILINE)


def commands_in(block):
    for line in block.replace("\\\n", " ").splitlines():
        if line.strip().startswith("logicgen "):
            yield line, shlex.split(line, comments=True)[1:]


def run_command(cli, line, words):
    if ONLY_PARSED.search(line):
        command = main.get_command(click.Context(main), words[0])
        command.make_context(words[0], words[1:])
    elif words[0] == "build" and "--from-manifest" not in words:
        cli(*words, *SMALL, *([] if ".toml" in line else ["--validation", "42"]))
    else:
        cli(*words)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_the_examples_run(page, cli, monkeypatch):
    build, small = logicgen.build, {"train": 42, "validation": 42, "test": 42, "workers": 1}
    monkeypatch.setattr(logicgen, "build", lambda *given, **named: build(*given, **named | small))
    text, names = page.read_text("utf-8"), {"__name__": "builtins", "__file__": "example.py"}
    blocks = BLOCK.findall(text)
    assert 2 * len(blocks) == text.count("```"), "every block must name its language"
    for file, language, block in blocks:
        if file:
            Path(file).parent.mkdir(exist_ok=True)
            Path(file).write_text(block, "utf-8")
        if language == "sh":
            for line, words in commands_in(block):
                run_command(cli, line, words)
        elif language == "python" and not OTHER_TOOLS.search(block):
            exec(block, names)


def test_every_flag_that_the_manual_names_exists():
    root, flags = click.Context(main), set()
    for name in main.list_commands(root):
        command = main.get_command(root, name)
        for option in command.get_params(command.make_context(name, [], resilient_parsing=True)):
            flags.update(option.opts, option.secondary_opts)
    for strategy in logicgen.list_strategies():
        flags.update(f"--{option['name'].replace('_', '-')}" for option in strategy["options"])
    flags.update(re.findall(r'add\("(--[a-z]+)"', (ROOT / "benchmarks/transfer.py").read_text()))
    named = {
        flag
        for page in PAGES
        if page.stem != "contributing"
        for flag in re.findall(r"`(--[a-z-]+)[ `]", page.read_text("utf-8"))
    }
    assert len(named) > 50
    assert named - flags == set()
