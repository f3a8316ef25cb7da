"""Our own proofs and countermodels earn 1, in the dataset's words, whatever those are."""

import json

import formula_cases
import formula_plugin
import pytest
from wording_cases import write_german

import logicgen
from logicgen.wording.formulas.wording import BUILT_IN_DOMAINS
from logicgen.wording.packs import BUILT_IN_PACKS

QUICK = [("sat", {"templates": "varied"}), (formula_plugin.STRATEGY, {"templates": "symbolic"})]
ALL = [
    *(
        (strategy, {"templates": pack})
        for strategy in ("sat", "patterns", "rp", "lp", "twins", "cases", "threshold")
        for pack in BUILT_IN_PACKS
    ),
    ("twins", {"vocabulary": "neutral", "distractors": 4}),
    *((name, {"domain": each}) for name in ("rules", "relay") for each in BUILT_IN_DOMAINS),
    *((name, {"templates": "symbolic"}) for name in ("rules", "relay")),
    (formula_cases.NESTED, {"templates": "symbolic"}),
]


@pytest.fixture
def own_proofs(tmp_path):
    """Our replies that are proofs, once all have earned 1."""

    def run(strategy, count, **settings):
        sizes = {"train": 0, "validation": 0, "test": count}
        dataset = logicgen.build(strategy, out=tmp_path / "data", **sizes, **settings)

        def exported(format, **more):
            out = tmp_path / f"{format}.json"
            logicgen.export(dataset, format=format, task="proof", split="test", out=out, **more)
            return json.loads(out.read_bytes())

        chats, proofs = exported("chat", reasoning="certificate"), []
        for chat, record in zip(chats, exported("prompts"), strict=True):
            reply = chat["messages"][-1]["content"]
            assert logicgen.check_proof(reply, record, strict=True), reply
            assert reply.endswith("Answer: entailed") == (record["answer"] == "proof: entailed")
            proofs += [reply] * reply.endswith("Answer: entailed")
        assert 0 < len(proofs) < len(chats) == count
        return "\n".join(proofs)

    return run


def name_of(value):
    return "-".join(map(str, value.values())) if isinstance(value, dict) else str(value)[:9]


@pytest.mark.parametrize(
    ("strategy", "settings", "count"),
    [
        *((*case, 18) for case in QUICK),
        *(pytest.param(*case, 36, marks=pytest.mark.slow) for case in ALL),
    ],
    ids=name_of,
)
def test_our_replies_earn_1(own_proofs, strategy, settings, count):
    proofs = own_proofs(strategy, count, **settings)
    if settings.get("templates") != "symbolic":
        assert set(proofs).isdisjoint("¬∧∨→∀∃")


def test_our_replies_earn_1_in_a_users_own_pack(own_proofs, tmp_path):
    pack, words = write_german(tmp_path)
    proofs = own_proofs("sat", 20, templates=str(pack), vocabulary=str(words), atoms="3")
    assert "Alice ist" in proofs and "¬" not in proofs


def test_our_replies_earn_1_in_a_users_own_phrases(own_proofs, tmp_path):
    lines = [
        "so it goes,so it stops",
        "premise 2 is signed,premise 2 is unsigned",
        "A1 is jammed,A1 is clear",
        "下雨,不下雨",
        "the_fan spins,the_fan rests",
    ]
    (tmp_path / "words.csv").write_text("\n".join(lines), encoding="utf-8")
    own_proofs("sat", 40, vocabulary=str(tmp_path / "words.csv"), atoms="5")
