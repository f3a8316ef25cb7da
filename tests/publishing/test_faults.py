"""Each fault at each step of a push: the Hub holds one whole version, and a rerun finishes."""

import copy
import itertools
import math

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hub_fixtures import REPO, point_client_at, release_at, start_python
from hub_stand_in import WRITER, WRITES, StandIn
from huggingface_hub import constants

from logicgen import LogicgenError, push
from logicgen.hub import client

# A step, and the one that must have come before it. After the tag, a push reads back.
LOOKING = [(step, None) for step in ("info", "refs", "head", "download", "tree")]
WRITING = [(step, None) for step in ("preupload", "batch", "upload", "card", "commit", "tag")]
STEPS = [
    ("create", None),
    *LOOKING,
    *WRITING,
    ("card", "preupload"),
    ("head", "commit"),
    *((step, "tag") for step in ("info", "head", "download")),
]
# The card's second check is the last step before the commit.
_AFTER = {"card": "preupload"}
PASSING, LASTING = [429, 500, "html", "drop"], [401, 403, 429, 503, "drop"]


def pytest_generate_tests(metafunc):
    """Every step and every kind of fault is met. With --slow, every pair of them is."""
    if "kind" in metafunc.fixturenames:
        kinds = PASSING if "passing" in metafunc.function.__name__ else LASTING
        cases = [(*step, kind) for step, kind in zip(STEPS, itertools.cycle(kinds))]
        if metafunc.config.option.slow:
            cases = [(*step, kind) for step in STEPS for kind in kinds]
        if kinds is PASSING:  # A lost answer differs from a dropped request only if it wrote.
            cases += [(step, since, "lost") for step, since in STEPS if step in WRITES]
        metafunc.parametrize(("step", "since", "kind"), cases)


@pytest.fixture
def second(hub, published, builds):
    """Pushes the second dataset as 1.1.0."""
    return lambda **options: push(builds[1], repo=REPO, version="1.1.0", **options)


def assert_whole(hub):
    for repo in hub.repos.values():
        for commit in repo.commits:
            release_at(repo, commit)
        assert all(tag == f"v{release_at(repo, tag)[0]}" for tag in repo.tags)


def assert_finished(hub, builds):
    """The second dataset is on main and tagged, by exactly one commit."""
    repo, wanted = hub.repos[REPO], ("1.1.0", builds[1].digest)
    assert_whole(hub)
    assert release_at(repo) == wanted and repo.tags["v1.1.0"] == repo.head
    assert [release_at(repo, commit) for commit in repo.commits].count(wanted) == 1


def inject(hub, step, kind, times, since):
    if step == "create":
        hub.repos.clear()
    hub.inject(step, kind, times, since)


def test_a_passing_fault_is_overcome(hub, second, builds, step, since, kind):
    inject(hub, step, kind, 2, since)
    assert second().status == "published" and hub.fired
    assert_finished(hub, builds)


def test_a_lasting_fault_ends_with_a_message_and_a_rerun_finishes(
    hub, second, builds, cli, caplog, step, since, kind
):
    inject(hub, step, kind, math.inf, since)
    said = cli("push", builds[1].path, "--repo", REPO, "--version", "1.1.0", code=1).output
    message = said[said.index("Error: ") :]
    assert message.count("\n") == 1 and WRITER not in said + caplog.text
    if kind in (401, 403):
        assert "token" in message and not hub.waits
    else:
        assert "run the same command again" in message
        # Ours, times the client's own, for each file under way.
        assert client.ATTEMPTS <= hub.fired <= client.ATTEMPTS * 7 * 2
    assert_whole(hub)
    hub.faults.clear()
    second()
    assert_finished(hub, builds)


@pytest.mark.parametrize("step", ["info", "refs", "tree", "preupload", "card", "commit", "tag"])
def test_a_server_that_says_nothing_does_not_hang_the_push(hub, second, builds, monkeypatch, step):
    monkeypatch.setattr(client, "TIMEOUT", 0.5)
    hub.inject(step, "silence")
    second()
    assert hub.fired == 1
    assert_finished(hub, builds)


def test_waits_grow_or_are_what_the_hub_asks_for(hub, second):
    hub.inject("refs", 502, 3)
    hub.inject("tag", 429)
    second()
    assert hub.waits == [1, 2, 4, 7]


@pytest.mark.parametrize(
    ("headers", "waits"),
    [
        ({"RateLimit": '"api";r=0;t=240'}, [241] * 3),
        ({"ratelimit": '"resolvers"; r=0; t=0', "Retry-After": "9"}, [1] * 3),
        ({"RateLimit": '"api";r=0;t=86400'}, [301] * 3),
        ({"RateLimit": '"api";r=499;t=240'}, [1, 2, 4]),
        ({"RateLimit": "soon", "Retry-After": "30"}, [30] * 3),
    ],
)
def test_a_rate_limit_is_sat_out_though_it_outlasts_our_patience(
    hub, second, monkeypatch, headers, waits
):
    monkeypatch.setattr(client.time, "monotonic", lambda: 1 + sum(hub.waits))
    hub.rate_limit = headers
    hub.inject("commit", 429, 3)
    assert second().status == "published" and hub.waits == waits


def test_a_commit_that_lands_after_the_servers_minute_is_not_made_twice(hub, second, builds):
    hub.inject("commit", "late")
    assert second().status == "published"
    assert_finished(hub, builds)


@pytest.mark.parametrize(
    ("full", "reason"),
    [(True, r"403 \(Your storage quota is used up\)"), (False, "Xet storage answered 401")],
)
def test_a_refusal_from_xet_is_not_retried(hub, published, second, monkeypatch, full, reason):
    pytest.importorskip("hf_xet")
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_XET", False)
    hub.storage_full = full
    with pytest.raises(LogicgenError, match=reason):
        second()
    assert not hub.waits and release_at(published)[0] == "1.0.0"


def test_a_rate_limit_that_xet_met_is_sat_out(hub, published):
    """hf_xet sleeps through retries of its own, so its last word is given here."""
    address = f"{hub.url}/api/datasets/{REPO}/xet-write-token/main"

    def upload():
        if not hub.waits:
            raise ConnectionError(f"HTTP status client error (429 Too Many), domain: {address}")

    hub.inject("xet_token", 429)
    client.call_hub("upload", upload)
    assert hub.waits == [7]


def test_slow_attempts_are_repeated_less_often(hub, second, monkeypatch):
    monkeypatch.setattr(client.time, "monotonic", lambda: 30 * hub.fired)
    hub.inject("refs", 502, math.inf)
    with pytest.raises(LogicgenError, match="502"):
        second()
    assert hub.fired == 2


def test_no_hub_at_all_gets_a_message(second, monkeypatch):
    gone = StandIn()
    gone.close()
    point_client_at(gone.url, monkeypatch)
    with pytest.raises(LogicgenError, match=f"Check your connection to {gone.url}"):
        second()
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(LogicgenError, match="HF_HUB_OFFLINE is set"):
        second()


@pytest.mark.parametrize(
    ("step", "status"),
    [
        ("commit", "tagged"),
        pytest.param("upload", "published", marks=pytest.mark.slow),
        pytest.param("tag", "unchanged", marks=pytest.mark.slow),
    ],
)
def test_a_killed_push_is_finished_by_the_next(hub, second, builds, step, status):
    hub.after(step, lambda: child.kill())
    words = ["push", builds[1].path, "--repo", REPO, "--version", "1.1.0"]
    child = start_python("from logicgen.cli.main import run; run()", *words)
    output = child.communicate()
    assert child.returncode and hub.fired, output
    assert_whole(hub)
    assert second(dry_run=True).status == second().status == status
    assert_finished(hub, builds)


def test_the_next_version_first_tags_one_that_was_left_without(hub, published, second, builds):
    commit = published.tags.pop("v1.0.0")
    second(dry_run=True)
    assert not published.tags
    second()
    assert published.tags["v1.0.0"] == commit
    assert push(builds[0], repo=REPO, version="1.0.0").status == "unchanged"


@pytest.mark.parametrize("version", ["1.0.0", "1.0.1"])
def test_an_untagged_commit_that_was_spoilt_since_gets_no_tag(published, builds, version):
    published.tags.clear()
    published.commit({builds[0].shards("test")[0].path: None})
    assert push(builds[0], repo=REPO, version=version).status == "published"
    assert published.tags == {f"v{version}": published.head}
    assert release_at(published) == (version, builds[0].digest)


@pytest.fixture
def rival(hub, published):
    """Prepares a real push, and returns a function that lands its files at a chosen moment."""

    def prepare(dataset, version):
        hub.repos[REPO] = copy.deepcopy(published)
        push(dataset, repo=REPO, version=version)
        files, hub.repos[REPO] = hub.repos[REPO].files(), published

        def land():
            commit = published.commit(dict.fromkeys(published.files()) | files)
            published.tags.setdefault(f"v{version}", commit)

        hub.steps.clear()
        return land

    return prepare


@pytest.mark.parametrize("step", ["info", "tree", "card"])
@pytest.mark.parametrize(
    ("version", "refusal"), [("1.0.1", None), ("1.1.0", "never changes"), ("1.2.0", "an older")]
)
def test_a_rival_release_is_judged_as_if_it_had_come_first(
    hub, published, second, rival, builds, step, version, refusal
):
    hub.after(step, rival(builds[2], version), since=_AFTER.get(step))
    if refusal:
        with pytest.raises(LogicgenError, match=refusal):
            second()
        assert release_at(published) == (version, builds[2].digest)
    else:
        second()
        assert_finished(hub, builds)
    assert_whole(hub)
    assert release_at(published, f"v{version}") == (version, builds[2].digest)


@pytest.mark.parametrize("step", ["info", "tree", "preupload", "card"])
def test_a_rival_with_the_same_release_leaves_nothing_to_do(hub, second, rival, builds, step):
    hub.after(step, rival(builds[1], "1.1.0"), since=_AFTER.get(step))
    second()
    assert_finished(hub, builds)


@pytest.mark.parametrize("step", ["commit", "tag"])
def test_a_newer_release_right_after_our_commit_does_not_get_our_tag(
    hub, published, second, rival, builds, step
):
    hub.after(step, rival(builds[2], "1.2.0"))
    second()
    assert release_at(published, "v1.1.0") == ("1.1.0", builds[1].digest)
    assert release_at(published) == ("1.2.0", builds[2].digest)


def test_a_commit_that_the_client_skips_gets_no_tag_on_trust(hub, published, rival, builds):
    """The client finds our files on main already, and returns main's commit, whatever it is."""
    old, land = published.files(), rival(builds[0], "1.0.1")
    hub.after("tree", lambda: (land(), published.tags.pop("v1.0.1")))
    hub.after("card", lambda: published.commit(old), since="preupload")
    push(builds[0], repo=REPO, version="1.0.1")
    assert release_at(published, "v1.0.1") == ("1.0.1", builds[0].digest)


def test_a_tag_made_elsewhere_between_our_commit_and_our_tag_is_noticed(hub, published, second):
    old = published.head
    hub.after("commit", lambda: published.tags.update({"v1.1.0": old}))
    with pytest.raises(LogicgenError, match=r"points to a commit that holds version 1\.0\.0"):
        second()
    assert published.tags["v1.1.0"] == old


def test_a_rival_who_makes_the_repository_first_is_no_obstacle(hub, second, builds):
    hub.repos.clear()
    hub.after("info", lambda: hub.create(REPO))
    second()
    assert_finished(hub, builds)


def test_endless_rivals_end_in_a_message_and_keep_their_files(hub, published, second):
    hub.after(
        "card", lambda: published.commit({f"{hub.fired}.txt": b"theirs"}), math.inf, "preupload"
    )
    with pytest.raises(LogicgenError, match="changed under this push 5 times"):
        second()
    hub.faults.clear()
    second()
    assert sum(path.endswith(".txt") for path in published.files()) == 5


def rewritten(data, change):
    sink = pa.BufferOutputStream()
    pq.write_table(change(pq.read_table(pa.BufferReader(data))), sink)
    return sink.getvalue().to_pybytes()


@pytest.mark.parametrize(
    ("file", "spoil", "cause"),
    [
        ("shard", lambda data: None, "is missing"),
        ("shard", lambda data: data[:-9], "is not the shard"),
        ("shard", lambda data: rewritten(data, lambda t: t.take([1, 0, 2, 3])), r"\(test: id"),
        ("README.md", lambda data: data.replace(b"data/test", b"data/best"), "does not list"),
    ],
)
def test_reading_back_finds_damage_whatever_the_cache_holds(
    published, builds, cli, file, spoil, cause
):
    cli("verify", f"{REPO}@v1.0.0")
    file = builds[0].shards("test")[0].path if file == "shard" else file
    files = published.files()
    if data := spoil(files.pop(file)):
        files[file] = data
    with pytest.raises(LogicgenError, match=f"does not read back whole: .*{cause}"):
        push(builds[0], repo=REPO, version="1.0.0")


def test_reading_back_finds_what_the_digest_cannot(hub, published, second, builds):
    shard = builds[1].shards("train")[0].path

    def swap_proofs(table):
        proofs = table["proof"].take(list(reversed(range(len(table)))))
        return table.set_column(table.schema.get_field_index("proof"), "proof", proofs)

    def spoil():
        published.files()[shard] = rewritten(published.files()[shard], swap_proofs)

    hub.after("commit", spoil)
    with pytest.raises(LogicgenError, match="came back with other bytes"):
        second()
