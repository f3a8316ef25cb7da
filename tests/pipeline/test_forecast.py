"""The warning of a long build, on clocks that the tests set."""

import itertools
import time

import numpy as np
import pytest

import logicgen
from logicgen.pipeline import forecast, write
from logicgen.pipeline.select import plan_splits
from logicgen.recipe import make_recipe

HARD = {"atoms": 80, "vocab_size": 80, "premises": 340, "literals": 3}


def tick(monkeypatch, step):
    readings = itertools.count(0, step)
    monkeypatch.setattr(forecast, "monotonic", lambda: next(readings))


def source_of(**settings):
    return plan_splits(make_recipe(**settings))[0].sources[0]


def test_hard_proofs_are_announced_before_any_row_is_chosen(tmp_path, monkeypatch, caplog):
    def stop(*_):
        raise KeyboardInterrupt

    # On this clock each trial takes seconds, and its deadline is long past.
    readings = itertools.count(time.monotonic() - 1000)
    monkeypatch.setattr(forecast, "monotonic", lambda: next(readings))
    monkeypatch.setattr(write, "select", stop)
    with pytest.raises(KeyboardInterrupt):
        logicgen.build(**HARD, workers=1, out=tmp_path / "sat")
    (message,) = caplog.messages
    assert "Proving the rows of sat may take" in message
    assert "change --atoms, --premises, --literals" in message


def test_the_rarest_stratum_sets_the_estimate_which_is_not_repeated(monkeypatch, caplog):
    watch = forecast.Forecast("Finding", source_of())
    for block in range(20):
        monkeypatch.setattr(forecast, "monotonic", lambda seconds=2 * block: seconds)
        watch.observe(np.array([50_000 - 1000 * block, 129_602 - block]))
    (message,) = caplog.messages
    assert "may take 48 h or more" in message and "--train" in message


def test_the_clock_changes_no_file_and_a_quick_build_says_nothing(tmp_path, monkeypatch, caplog):
    def files(name):
        logicgen.build(train=3000, validation=0, test=0, out=tmp_path / name)
        return {file.name: file.read_bytes() for file in (tmp_path / name).rglob("*.*")}

    quick = files("quick")
    assert not caplog.messages
    tick(monkeypatch, 10**6)
    assert files("slow") == quick
    assert "Finding the rows of sat may take" in caplog.text
