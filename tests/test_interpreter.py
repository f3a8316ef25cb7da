"""A preview gives the same rows whether its functions are interpreted or compiled."""

import json
import logging
import os
import subprocess
import sys

import numpy as np
import pytest

import logicgen
from logicgen.interpreter import interpreting
from logicgen.rng import shuffle
from logicgen.strategies.grid.walk import draw_grid
from logicgen.strategies.interface import Strategy
from logicgen.strategies.registry import load_strategy

SMALL = {
    "arguments": {"needed": "2"},
    "knights": {"people": "5-6"},
    "relay": {"depth": "4"},
    "rules": {"depth": "3"},
    "threshold": {"atoms": "12"},
    "grid": {"items": "4"},
    "rp": {"depth": "2"},
    "lp": {"depth": "2"},
    "scenarios": {"needed": "2"},
}
NAMES = [each["name"] for each in logicgen.list_strategies()]
SAMPLED = [name for name in NAMES if isinstance(load_strategy(name), Strategy)]


@pytest.fixture
def given_up(caplog):
    """Lists the calls that the interpreter began, and then left to compiled code."""
    caplog.set_level(logging.DEBUG, "logicgen")
    return lambda: [record.getMessage() for record in caplog.records if record.exc_info]


def rows_of(name, **settings):
    draw_grid.cache_clear()
    theory = {"theory": "handbook"} if name == "scenarios" else {}
    return logicgen.preview(name, **theory, **settings).rows


@pytest.mark.parametrize("size", ["small", pytest.param("default", marks=pytest.mark.slow)])
@pytest.mark.parametrize("name", SAMPLED)
def test_every_strategy_is_interpreted_to_the_end_and_gives_the_compiled_rows(name, size, given_up):
    settings = SMALL.get(name, {}) if size == "small" else {}
    with interpreting(even_if_cached=True):
        interpreted = rows_of(name, **settings)
    assert given_up() == []
    with interpreting(0):
        assert interpreted == rows_of(name, **settings)


@pytest.mark.parametrize("loops", [1, 30, 300])
def test_compiled_code_takes_over_in_the_middle_of_a_call(loops, given_up):
    with interpreting(loops, even_if_cached=True):
        rows = rows_of("sat")
    assert len(given_up()) == 1
    with interpreting(0):
        assert rows == rows_of("sat")


def test_a_call_that_python_cannot_finish_leaves_no_trace(given_up):
    """A memoryview refuses to read a string, after the generator has moved on."""
    compiled, interpreted = ((np.ones(1, np.uint64), np.array([*"abcdefghi"])) for _ in range(2))
    shuffle(*compiled)
    with interpreting(even_if_cached=True):
        shuffle(*interpreted)
    assert given_up() == ["shuffle must be compiled."]
    assert all(map(np.array_equal, compiled, interpreted))


def test_a_new_machine_says_why_it_is_slow_and_compiles_only_the_generator(tmp_path):
    command = [sys.executable, "-m", "logicgen", "preview", "--json"]
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
    (line,) = done.stderr.splitlines()
    assert "has not yet compiled" in line
    assert {index.name.split(".")[0] for index in tmp_path.glob("**/*.nbi")} == {"rng"}
    assert json.loads(done.stdout)["rows"] == rows_of("sat")
