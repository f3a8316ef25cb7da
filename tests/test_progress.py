import logging

import click

from logicgen.cli import verify
from logicgen.progress import progress_bar


def test_a_notice_does_not_share_the_line_of_a_bar(cli, monkeypatch):
    @click.command()
    def work():
        with progress_bar("Checking", 10, shown=True):
            logging.getLogger("logicgen").info("Compiling.")

    monkeypatch.setattr(verify, "command", work)
    lines = cli("verify").stderr.splitlines()
    assert "Compiling." in lines and any(line.startswith("Checking") for line in lines)
