"""hub_scripts/: the list of releases, regenerating it, and publishing from it."""

import json
import tomllib

import oldest
import pytest
import regenerate
import release
import yaml
from click.testing import CliRunner
from hub_fixtures import ROOT, release_at
from hub_stand_in import WRITES
from release_list import PROFILES, read_entries

from logicgen import list_strategies, push

LIST = """\
# A comment.
format_version = 1

[small]
version = "1.0.0"  # Another.
build = { strategy = "sat", train = 184, validation = 16, test = 40 }
floors.quick = { order = 0.1, joint = 0.1 }

[other]
version = "0.9.0"
build = { recipe = "other.toml" }
"""


@pytest.fixture
def listed(tmp_path, monkeypatch):
    """A list of two small datasets, with their hashes."""
    pytest.importorskip("tomlkit")
    monkeypatch.chdir(tmp_path)
    path = tmp_path / "list" / "releases.toml"
    path.parent.mkdir()
    path.write_text(LIST, "utf-8")
    path.with_name("other.toml").write_text("train = 10\nvalidation = 0\ntest = 0\n")
    run(regenerate, path, "--update", "small", "--version", "1.0.0")
    run(regenerate, path, "--update", "other", "--version", "0.9.0")
    return path


def run(script, path, *words, code=0):
    words = ["--releases", str(path), "--workers", "1", *words]
    result = CliRunner().invoke(script.main, words, catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result.output


def edit(path, old, new):
    assert old in path.read_text("utf-8")
    path.write_text(path.read_text("utf-8").replace(old, new, 1), "utf-8")


def test_every_published_dataset_has_hashes_and_floors():
    entries = {entry.name: entry for entry in read_entries(ROOT / "hub_scripts" / "releases.toml")}
    # The rows of scenarios come from each user's own rules, so none are published.
    assert {*entries, "scenarios"} == {strategy["name"] for strategy in list_strategies()}
    assert all(entry.hashes and tuple(entry.floors) == PROFILES for entry in entries.values())
    assert {"test_rp", "test_lp", "test_patterns"} < set(entries["sat"].hashes)


def test_unchanged_rows_pass_and_leave_nothing_behind(listed, tmp_path):
    said = run(regenerate, listed)
    assert "small: 240 rows, the same as version 1.0.0" in said and "other: 10 rows" in said
    assert "small" not in run(regenerate, listed, "other")
    assert [path.name for path in tmp_path.iterdir()] == ["list"]


def test_a_change_fails_with_its_splits_and_columns_and_the_rest_is_still_checked(listed):
    edit(listed, "validation = 16", 'validation = 0, templates = "symbolic"')
    said = run(regenerate, listed, code=1)
    lines = [
        "  train: premises, hypothesis",
        "  validation: missing",
        "  test: premises, hypothesis",
    ]
    assert "\n".join(lines) + "\n" in said
    assert "--update small --version" in said and "other: 10 rows" in said


def test_an_intended_change_is_recorded_only_under_a_later_version(listed):
    edit(listed, "test = 40", "test = 20")
    edit(listed, "\n\n[other]", "\n\n# A third.\n[other]")
    before = listed.read_text("utf-8")
    for version in ("1.0.0", "0.10.0"):
        said = run(regenerate, listed, "--update", "small", "--version", version, code=2)
        assert "after 1.0.0" in said and listed.read_text("utf-8") == before
    said = run(regenerate, listed, "--update", "small", "--version", "1.1.0")
    assert "test: id" in said and "train" not in said
    assert "the same as version 1.1.0" in run(regenerate, listed)
    after = listed.read_text("utf-8")
    assert "# A comment." in after and 'version = "1.1.0"  # Another.' in after
    assert "\n\n# A third.\n[other]" in after
    assert tomllib.loads(after)["other"] == tomllib.loads(before)["other"]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("format_version = 1", "format_version = 2", "format_version = 1"),
        ("[small]", "[small", "not valid TOML"),
        ("floors.quick", "flors.quick", "Did you mean 'floors'"),
        ("floors.quick", "floors.quik", "Did you mean 'quick'"),
        ("order = 0.1", "order = 88", "floors.quick.order"),
        ('"1.0.0"', "1.0", "three numbers"),
        ("train = 184", 'out = "x"', "Leave out out"),
        ('id = "', 'id = "0', "does not follow from the hashes"),
    ],
)
def test_a_mistake_in_the_list_is_named(listed, old, new, cause):
    edit(listed, old, new)
    assert cause in run(regenerate, listed, code=2)


def test_wrong_use_is_refused_and_a_dataset_without_hashes_fails(listed):
    assert "Did you mean 'small'" in run(regenerate, listed, "smal", code=2)
    assert "one dataset at a time" in run(regenerate, listed, "--update", "small", code=2)
    listed.write_text(LIST, "utf-8")
    assert "--update small --version 1.0.0" in run(regenerate, listed, "small", code=1)


def test_the_oldest_libraries_are_the_lower_bounds(tmp_path):
    setup = tmp_path / "setup.cfg"
    setup.write_text("[options]\ninstall_requires =\n  a_b>=1.2\n  c-d<2,>=1.9.dev17\n")
    assert oldest.oldest_pins(setup) == ["a_b==1.2", "c-d==1.9.dev17"]
    assert any(pin.startswith("pyarrow==") for pin in oldest.oldest_pins())
    edit(setup, ">=1.2", "")
    with pytest.raises(SystemExit, match="a_b no lower bound"):
        oldest.oldest_pins(setup)


def test_workflows_only_read_the_repository_and_one_step_sees_the_token():
    texts = [path.read_text("utf-8") for path in (ROOT / ".github" / "workflows").glob("*.yml")]
    workflows = [yaml.safe_load(text) for text in texts]
    assert all(workflow["permissions"] == {"contents": "read"} for workflow in workflows)
    steps = [step for each in workflows for job in each["jobs"].values() for step in job["steps"]]
    [step] = [step for step in steps if "secrets." in str(step)]
    assert "release.py" in step["run"] and "".join(texts).count("secrets.") == 1


@pytest.fixture
def publish(hub, listed):
    for module in ("torch", "sklearn"):
        pytest.importorskip(module)
    words = ["small", "--org", "lab", "--profile", "quick"]
    return lambda *more, code=0: run(release, listed, *words, *more, code=code)


def revise(listed, version):
    edit(listed, "train = 184", "seed = 1, train = 184")
    run(regenerate, listed, "--update", "small", "--version", version)


def test_a_release_is_audited_validated_against_the_last_and_published_once(hub, listed, publish):
    assert "published lab/small@v1.0.0" in publish()
    repo, [first] = hub.repos["lab/small"], read_entries(listed, ["small"])
    assert release_at(repo, "v1.0.0") == ("1.0.0", first.digest)
    assert json.loads(repo.files()["audit.json"])["digest"] == first.digest
    hub.steps.clear()
    said = publish("--out", "unused")
    assert "published already" in said and not set(hub.steps) & set(WRITES)
    assert not (listed.parents[1] / "unused").exists()
    revise(listed, "1.1.0")
    publish()
    report = json.loads(repo.files("v1.1.0")["validation.json"])
    assert report["passed"] and report["against"] == first.digest != report["digest"]
    assert report["models"]["order"]["floor"] == 0.1


@pytest.mark.slow
def test_a_missed_floor_or_a_moved_score_stops_the_release(hub, listed, publish):
    edit(listed, "order = 0.1", "order = 1.0")
    assert "below its floor" in publish(code=1) and not hub.repos
    edit(listed, "order = 1.0", "order = 0.1")
    assert "would publish" in publish("--dry-run") and not hub.repos
    publish()
    files = hub.repos["lab/small"].files()
    report = json.loads(files["validation.json"])
    report["models"]["order"]["balanced"] |= {"accuracy": 0.0, "interval": [0.0, 0.0]}
    files["validation.json"] = json.dumps(report).encode()
    revise(listed, "2.0.0")
    assert "has moved" in publish(code=1)
    assert "another profile" in publish("--profile", "paper", code=1)
    edit(listed, "floors.quick", 'uncompared = "2.0.0"\nfloors.quick')
    hub.inject("commit", 403)
    assert "logicgen push data/releases/small --repo lab/small --version 2.0.0" in publish(code=1)


def test_a_release_that_cannot_succeed_stops_before_any_training(
    hub, listed, publish, builds, monkeypatch, tmp_path
):
    push(builds[0], repo="lab/small", version="1.0.0")
    assert "A version never changes" in publish(code=1)
    assert "is public" in publish("--private", code=1)
    monkeypatch.setenv("HF_TOKEN", "")
    assert "needs a Hub token" in publish(code=2)
    assert not (tmp_path / "data").exists()
    edit(listed, "test = 40", "test = 20")
    assert "These splits and columns changed" in publish("--org", "new", "--dry-run", code=1)
    assert not list(tmp_path.glob("data/releases/small/[av]*.json"))
