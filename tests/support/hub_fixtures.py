"""Fixtures that point the real Hub client at the stand-in, and small datasets to publish."""

import copy
import fnmatch
import functools
import json
import os
import shutil
import socket
import subprocess
import sys
import time
import types
from pathlib import Path

import pytest
from hub_stand_in import StandIn

import logicgen
from logicgen.dataset.card import read_metadata, save_report
from logicgen.dataset.reports import make_report
from logicgen.hub.versions import UNFINISHED

REPO = "logicgen/sat"
ROOT = Path(__file__).parents[2]

_WAITING_MODULES = (
    "logicgen.hub.client",
    "huggingface_hub.utils._http",
    "huggingface_hub.file_download",
)

# Run first in each child process, for what no variable switches off.
_LOOPBACK_ONLY = """
import os, sys
def check(event, details):
    if event == "socket.getaddrinfo" and details[0] != "127.0.0.1":
        print("left loopback for", details[0], file=sys.stderr, flush=True)
        os._exit(99)
sys.addaudithook(check)
"""


@pytest.fixture(scope="session")
def stand_in():
    server = StandIn()
    yield server
    server.close()


@pytest.fixture
def hub(stand_in, tmp_path, monkeypatch):
    """An empty Hub. The client's waits are skipped, and recorded in `hub.waits`."""
    from huggingface_hub import constants

    stand_in.reset()
    variables = stand_in.environment(tmp_path / "hf")
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    for name in ("HUGGING_FACE_HUB_TOKEN", "HF_OIDC_RESOURCE"):
        monkeypatch.delenv(name, raising=False)
    # The client has read its variables already.
    point_client_at(stand_in.url, monkeypatch)
    for name in ("HF_HOME", "HF_HUB_CACHE", "HF_TOKEN_PATH"):
        monkeypatch.setattr(constants, name, variables[name])
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_XET", True)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
    hosts, look_up = set(), socket.getaddrinfo

    def loopback_only(host, *rest, **options):
        hosts.add(host)
        assert host == "127.0.0.1"
        return look_up(host, *rest, **options)

    monkeypatch.setattr(socket, "getaddrinfo", loopback_only)
    stand_in.waits = []
    clock = types.SimpleNamespace(**vars(time) | {"sleep": stand_in.waits.append})
    for module in _WAITING_MODULES:
        monkeypatch.setattr(f"{module}.time", clock)
    yield stand_in
    assert hosts <= {"127.0.0.1"}


def point_client_at(url, monkeypatch):
    monkeypatch.setenv("HF_ENDPOINT", url)
    monkeypatch.setattr("huggingface_hub.constants.ENDPOINT", url)
    template = url + "/{repo_id}/resolve/{revision}/{filename}"
    monkeypatch.setattr("huggingface_hub.constants.HUGGINGFACE_CO_URL_TEMPLATE", template)
    monkeypatch.setattr("huggingface_hub.hf_api.api.endpoint", url)


def start_python(code, *arguments, cwd=None):
    """A child process, which inherits the variables that the `hub` fixture has set."""
    assert os.environ["HF_ENDPOINT"].startswith("http://127.0.0.1:")
    words = [sys.executable, "-c", _LOOPBACK_ONLY + code, *map(str, arguments)]
    return subprocess.Popen(
        words, cwd=cwd, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    )


def add_report(folder, name="validation", passed=True, summary="The models learn it.", digest=None):
    dataset = logicgen.open_dataset(folder)
    report = make_report(
        name, digest or dataset.digest, {}, summary=summary, table=[], passed=passed
    )
    save_report(report, dataset)


@pytest.fixture(scope="session")
def builds(tmp_path_factory):
    """Three validated datasets with different rows, which no test may change."""
    folder = tmp_path_factory.mktemp("releases")
    sizes = {"train": 12, "validation": 0, "test": 4}
    built = [logicgen.build("sat", seed=n, out=folder / str(n), **sizes) for n in range(3)]
    for dataset in built:
        add_report(dataset)
    return built


@pytest.fixture
def editable(builds, tmp_path):
    """A copy of the first of them."""
    return Path(shutil.copytree(builds[0].path, tmp_path / "editable"))


_pushed = {}


@pytest.fixture
def published(hub, builds):
    """The repository, with the first dataset as 1.0.0. The push is made once, and then copied."""
    if not _pushed:
        logicgen.push(builds[0], repo=REPO, version="1.0.0")
        _pushed.update(hub.repos)
    hub.reset()
    hub.repos = copy.deepcopy(_pushed)
    return hub.repos[REPO]


@functools.cache
def _patterns_on(card):
    metadata = read_metadata(card.decode()) or {}
    entries = metadata.get("configs", [{}])[0].get("data_files", "data/*")
    return [entries] if isinstance(entries, str) else [p for e in entries for p in e["path"]]


def loaded_from(files):
    """The shards that `datasets` would load. With no list on the card, it takes all."""
    patterns = _patterns_on(files.get("README.md", b""))
    return {path for pattern in patterns for path in fnmatch.filter(files, pattern)}


def release_at(repo, revision="main"):
    """The version and the digest there, after a check that its files, and no others, load."""
    files = repo.files(revision)
    spare = set(json.loads(files[UNFINISHED])["shards"]) if UNFINISHED in files else set()
    if "release.json" not in files:
        assert not loaded_from(files) and {p for p in files if p.startswith("data/")} <= spare
        return None
    record, manifest = json.loads(files["release.json"]), json.loads(files["manifest.json"])
    shards = {shard["path"] for split in manifest["splits"].values() for shard in split["shards"]}
    assert loaded_from(files) == shards and {p for p in files if "-of-" in p} <= shards | spare
    assert f'revision="v{record["version"]}"' in files["README.md"].decode()
    assert record["digest"] == manifest["digest"]
    return record["version"], record["digest"]
