"""Fixtures and settings that all tests share."""

import functools
import gc
import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from click.testing import CliRunner
from filelock import FileLock
from hypothesis import HealthCheck, settings
from warm_up import warm_up

import logicgen
from logicgen.cli.main import main
from logicgen.strategies import registry
from logicgen.strategies.wordnet import checks, database, offensive, tables

# `datasets` reports even the loading of a local folder, unless this is set before its import.
os.environ["HF_UPDATE_DOWNLOAD_COUNTS"] = "0"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

# As in the command line. At its usual rate, the collector goes over the imports again and again.
gc.set_threshold(100_000)

# The tests make and remove thousands of folders, and on some disks that doubles their time.
MEMORY = "/dev/shm"
if sys.platform == "linux" and "TMPDIR" not in os.environ and os.access(MEMORY, os.W_OK):
    room = os.statvfs(MEMORY)
    if room.f_bavail * room.f_frsize > 4e9 and not room.f_flag & os.ST_NOEXEC:
        os.environ["TMPDIR"] = tempfile.tempdir = MEMORY

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")

pytest_plugins = ["hub_fixtures"]


def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", help="also run the tests marked slow")


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: takes long or needs other tools; run with --slow")
    config.addinivalue_line("markers", "posix: needs signals, pipes, links or limits")


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_setupnodes():
    # Each core has a worker already, so torch's threads would spin while they wait for each other.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    warm_up()


def pytest_collection_finish():
    gc.freeze()  # The imports and the tests never die, so the collector need not look at them.


def pytest_collection_modifyitems(config, items):
    for item in items:
        if item.get_closest_marker("slow") and not config.getoption("--slow"):
            item.add_marker(pytest.mark.skip(reason="opt-in: pass --slow"))
        if item.get_closest_marker("posix") and not hasattr(os, "mkfifo"):
            item.add_marker(pytest.mark.skip(reason="needs POSIX"))


@pytest.fixture(scope="session")
def oracles():
    """Labelled data made elsewhere, which is not part of the project."""
    folder = Path(__file__).parents[2] / "shared" / "oracles"
    if not folder.is_dir():
        pytest.skip("../shared/oracles, the outside data, is absent")
    return folder


@pytest.fixture(scope="session")
def shared_folder(tmp_path_factory):
    """A temporary folder that all workers of this run see."""
    own = tmp_path_factory.getbasetemp()
    return own.parent if "PYTEST_XDIST_WORKER" in os.environ else own


@pytest.fixture(scope="session")
def built(shared_folder):
    """`logicgen.build`, run once for all workers. No test may change the dataset."""

    def build(strategy, **settings):
        key = hashlib.sha256(repr(sorted(settings.items())).encode()).hexdigest()[:12]
        out = shared_folder / f"built-{key}" / strategy
        with FileLock(shared_folder / f"{strategy}-{key}.lock"):
            if not out.exists():
                logicgen.build(strategy, **{"workers": 1, **settings}, out=out)
        return logicgen.open_dataset(out)

    return build


@pytest.fixture(scope="session")
def small_sat(built):
    return built("sat", train=600, validation=200, test=200)


@pytest.fixture(scope="session")
def small_pairs(built):
    return built("threshold", atoms="8-10", train=120, validation=60, test=120)


@pytest.fixture(scope="session")
def small_trios(built):
    return built("rules", depth="2-4", train=54, validation=18, test=180)


@pytest.fixture(scope="session")
def small_arguments(built):
    return built("arguments", train=1200, validation=24, test=240)


@pytest.fixture(scope="session")
def small_relay(built):
    return built("relay", depth="4-5", train=12, validation=6, test=30)


@pytest.fixture(scope="session")
def small_scenarios(built):
    return built("scenarios", theory="handbook", needed="1-3", train=18, validation=0, test=54)


@pytest.fixture(scope="session")
def small_knights(built):
    return built("knights", people="4-8", train=40, validation=5, test=40)


@pytest.fixture(scope="session")
def small_grid(built):
    return built("grid", items="3-4", attributes="2", train=20, validation=4, test=12)


@pytest.fixture(scope="session")
def wordnet_readers():
    """`read_nouns` and `offensive_words`, which take seconds, with their results kept."""
    read, found = functools.cache(database.read_nouns), {}

    def offensive_words(nouns, edition):
        if (id(nouns), edition) not in found:
            found[id(nouns), edition] = offensive.offensive_words(nouns, edition)
        return set(found[id(nouns), edition])

    return lambda folder=None: read(folder), offensive_words


@pytest.fixture
def wordnet_read_once(wordnet_readers, monkeypatch):
    """For tests of the installed WordNet, which never changes."""
    read_nouns, offensive_words = wordnet_readers
    monkeypatch.setattr(checks, "read_nouns", read_nouns)
    monkeypatch.setattr(tables, "read_nouns", read_nouns)
    monkeypatch.setattr(tables, "offensive_words", offensive_words)


@pytest.fixture
def sat_copy(small_sat, tmp_path):
    """The folder of a dataset that a test may change."""
    return Path(shutil.copytree(small_sat.path, tmp_path / "sat"))


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """Runs a command in `tmp_path`, and checks its exit code. A traceback fails the test."""
    monkeypatch.chdir(tmp_path)

    def run(*words, code=0):
        result = CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)
        assert result.exit_code in (code if isinstance(code, tuple) else [code]), result.output
        return result

    return run


@pytest.fixture(scope="session")
def plugin_site(shared_folder):
    """A folder into which pip has installed the package in tests/plugin."""
    site = shared_folder / "plugin-site"
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-index", "--no-build-isolation"]
    with FileLock(shared_folder / "plugin.lock"):
        if not site.exists():
            source = shutil.copytree(Path(__file__).with_name("plugin"), shared_folder / "plugin")
            subprocess.run([*pip, "--target", site, source], check=True)
    return site


@pytest.fixture
def plugins(plugin_site, monkeypatch):
    """The strategies of tests/plugin are installed, for this test alone."""
    caches = (registry._entries, registry.load_strategy)
    monkeypatch.syspath_prepend(plugin_site)
    for cache in caches:
        cache.cache_clear()
    yield
    for cache in caches:
        cache.cache_clear()
