"""`Curriculum`: prompts that get harder as the rewards for them allow.

A blind guesser earns at most c, the share of the commonest kind of answer. A tier's bar is

    c + target × (1 − c)

It is passed when the 95% interval of the success rate lies above the bar, and lost when it lies
below. In between nothing moves, so noise does not make the curriculum go back and forth.
"""

import functools
import itertools
import json
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Annotated, Any, Final, Literal, NamedTuple

import msgspec

from ..dataset.versioned_json import read_versioned
from ..decoding import decode
from ..errors import UsageError
from ..files import StrPath, write_atomically
from ..metrics import wilson
from ..rng import Random, stream_key
from ..settings import options_to_json, parse_value, switch, whole_number
from ..strategies.interface import Strategy
from ..tasks import task_of
from .reward import reward
from .stream import Stream, narrowed, stream, tiers_of, worker_info

FORMAT_VERSION: Final = 2
_FEWEST, _WINDOW = 30, 200
"""A tier is judged on its latest problems, once it has the fewest."""
_HIGHEST_TARGET = 0.9
"""Above this, a full window of successes might not clear the bar."""
_ROWS_TRIED = 300
_Count = Annotated[int, msgspec.Meta(ge=0)]


class _Outcome(NamedTuple):
    draw: int
    tier: int
    kind: str
    solved: bool


@dataclass
class _Problem:
    kind: str
    solved: _Count
    tries: Annotated[int, msgspec.Meta(ge=1)]


@dataclass
class _Tier:
    position: _Count
    """That of the tier's own stream."""
    window: dict[Annotated[str, msgspec.Meta(pattern=r"^\d{1,18}$")], _Problem]
    """The latest problems that got a reward, by the number of their draw, as JSON keys them."""

    def __post_init__(self) -> None:
        if any(each.solved > each.tries for each in self.window.values()):
            raise ValueError("its counts do not agree")

    def add(self, outcome: _Outcome) -> None:
        problem = self.window.setdefault(str(outcome.draw), _Problem(outcome.kind, 0, 0))
        problem.solved += outcome.solved
        problem.tries += 1

    def standing(self, target: float) -> int:
        """1 if the tier is passed, −1 if it is failed, and 0 if that is still open."""
        problems = self.window.values()
        if len(problems) < _FEWEST:
            return 0
        chance = max(Counter(problem.kind for problem in problems).values()) / len(problems)
        bar = chance + target * (1 - chance)
        # The samples of one problem are not independent, so together they count as one trial.
        low, high = wilson(sum(each.solved / each.tries for each in problems), len(problems))
        return (low > bar) - (high < bar)


@dataclass
class _State:
    format_version: Literal[1, 2]
    settings: dict[str, Any]
    tier: int
    drawn: _Count
    tiers: dict[str, _Tier]


class Curriculum:
    """Draws prompts at the easiest tier that the learner has not passed, and some below it.

    `settings` are those of `stream`, whose format is "prompts". A tier is passed when the learner
    surely closes the share `target` of the gap between guessing and always being right. `review`
    is the share of prompts from easier tiers. `strict` and `partial` go to `logicgen.reward`.
    """

    def __init__(
        self,
        strategy: str | Strategy | None = None,
        *,
        target: float = 0.5,
        review: float = 0.25,
        strict: bool = True,
        partial: bool = False,
        **settings: Any,
    ) -> None:
        self._target = parse_value(float, target, "target", 0.1, _HIGHEST_TARGET)
        self._review = parse_value(float, review, "review", 0, 0.9)
        self._scoring = {"strict": switch(strict, "strict"), "partial": switch(partial, "partial")}
        for name in sorted({"format", "start", "position"} & settings.keys()):
            raise UsageError(
                f"A curriculum draws prompts, and resumes with load(). Leave out {name}=."
            )
        self._open = functools.partial(stream, strategy, format="prompts", **settings)
        self._rows = self._open()
        self._is_shared = int(settings.get("world_size", 1)) == 1
        tiers = tiers_of(self._rows)
        if None in tiers:
            raise UsageError(
                "A curriculum needs a tier for every row, and these settings give rows without "
                "one. Choose a strategy that has tiers, or set its depth=, as in depth=(0, 6)."
            )
        self.tiers = tuple(tier for tier in tiers if tier is not None)
        """All tiers, from the easiest. Those of which the task asks hardly any row are skipped."""
        self._is_asked: dict[int, bool] = {}
        if (first := next(filter(self._asks, self.tiers), None)) is None:
            raise UsageError("Hardly any row suits the task. Choose other settings.")
        fresh = {str(tier): _Tier(0, {}) for tier in self.tiers}
        self._state = _State(FORMAT_VERSION, self._settings_of(self._rows), first, 0, fresh)
        self._streams: dict[int, Stream] = {}

    @property
    def tier(self) -> int:
        """The tier that is being learnt. No prompt is drawn above it."""
        return self._state.tier

    @property
    def drawn(self) -> int:
        """How many prompts have been drawn."""
        return self._state.drawn

    def draw(self, count: int = 1) -> list[dict[str, Any]]:
        """The next records of the format "prompts", each with its serial number as `draw`."""
        count = whole_number(count, "count", 0)
        if worker_info() is not None:
            raise UsageError(
                "A DataLoader worker has only a copy of the curriculum, which no reward would "
                "reach. Pass num_workers=0."
            )
        return [self._next() for _ in range(count)]

    def prompts(self) -> Iterator[dict[str, Any]]:
        """Draws without end, each only when it is asked for."""
        while True:
            yield from self.draw()

    def update(self, prompts: Iterable[Mapping[str, Any]], rewards: Iterable[float]) -> None:
        """Take back a reward from 0 to 1 for each drawn record. Only a 1 counts as a success.

        Repeat a record for each of its samples. They may come late, and in any order or grouping.
        """
        self._learn(self._outcomes(prompts, rewards))

    def reward(self, completions: Iterable[Any], **columns: Any) -> list[float]:
        """`logicgen.reward` and then `update`, with the signature that TRL calls.

        Rows that were not drawn here, such as those of an evaluation, are scored but not counted.
        Under torch.distributed every process must call this, unless `world_size` was passed.
        """
        rewards = reward(completions, **columns | self._scoring)
        if columns.get("draw") is not None:
            given = {name: columns[name] for name in ("draw", "tier", "answer") if name in columns}
            rows = zip(*given.values(), strict=False)
            records = [dict(zip(given, row, strict=True)) for row in rows]
            self._learn(self._pooled(self._outcomes(records, rewards)))
            if callable(log := columns.get("log_metric")):
                log("curriculum/tier", self.tier)
        return rewards

    def state_dict(self) -> dict[str, Any]:
        """All that is needed to go on exactly from here, as JSON data."""
        return dict(json.loads(json.dumps(asdict(self._state))))

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        """Go on from a `state_dict` of a curriculum with the same settings.

        If this one was made without a `task`, it takes the task of the state.
        """
        try:
            loaded = decode(_State, state)
        except UsageError as error:
            raise UsageError(f"This is not the state that a curriculum saved: {error}") from None
        theirs = self._migrated(loaded) if loaded.format_version == 1 else loaded.settings
        is_free = not (self._open.keywords.get("task") or self._open.keywords.get("answers"))
        rows = self._open(task=theirs.get("task")) if is_free else self._rows
        ours = self._settings_of(rows)
        differing = [name for name in ours if theirs.get(name) != ours[name]]
        if loaded.tier not in self.tiers or loaded.tiers.keys() != self._state.tiers.keys():
            differing.append("set of tiers")
        if differing:
            raise UsageError(
                f"The state is that of a curriculum with another {differing[0]}. Make this one "
                "with the settings of the run that saved it."
            )
        self._state = replace(loaded, format_version=FORMAT_VERSION, settings=ours)
        self._rows, self._streams = rows, {}

    def save(self, path: StrPath) -> None:
        """Write `state_dict` to a JSON file, whole or not at all."""
        write_atomically(parse_value(Path, path, "path"), json.dumps(self.state_dict()) + "\n")

    def load(self, path: StrPath) -> None:
        """Go on from a file that `save` wrote."""
        file = parse_value(Path, path, "path")
        self.load_state_dict(read_versioned(file, "curriculum", FORMAT_VERSION))

    def _asks(self, tier: int) -> bool:
        """A selective task may find every row of an easy tier too easy to guess."""
        assert self._rows._recorder
        if self._rows._recorder.task.is_selective and tier not in self._is_asked:
            records = narrowed(self._rows, [tier], 0)._generate(0, 1)
            self._is_asked[tier] = any(itertools.islice(records, _ROWS_TRIED))
        return self._is_asked.get(tier, True)

    def _next(self) -> dict[str, Any]:
        number, endless = self.drawn, self._rows._endless
        rng = Random(stream_key("curriculum", endless.parts[0].source.seed, endless.rank, number))
        tier = self.tier
        easier = list(filter(self._asks, self.tiers[: self.tiers.index(tier)]))
        if easier and rng.random() < self._review:
            # A learner that gets worse shows it first just below, so half of the review is there.
            tier = rng.choice(easier) if rng.below(2) else easier[-1]
        own = self._state.tiers[str(tier)]
        if tier not in self._streams:
            self._streams[tier] = narrowed(self._rows, [tier], own.position)
        record = next(self._streams[tier])
        own.position, self._state.drawn = self._streams[tier].position, number + 1
        return record | {"draw": number}

    def _outcomes(self, prompts: Iterable[Any], rewards: Iterable[Any]) -> list[_Outcome]:
        assert self._rows._recorder
        kind_of = self._rows._recorder.task.kind_of
        try:
            numbers = [
                (int(record["draw"]), int(record["tier"]), kind_of(record["answer"]), float(given))
                for record, given in zip(prompts, rewards, strict=True)
            ]
        except (TypeError, KeyError, ValueError, AttributeError):
            raise UsageError(
                "A curriculum takes back a list of the records that it drew, with their draw, "
                "tier and answer, and a list of as many numbers. Repeat a record for each sample."
            ) from None
        for draw, tier, _, value in numbers:
            if not 0 <= value <= 1:
                raise UsageError(f"The curriculum got the reward {value}. Pass one from 0 to 1.")
            if not (0 <= draw < self.drawn and tier in self.tiers):
                raise UsageError(
                    f"This curriculum never drew prompt {draw} at tier {tier}. Give rewards to the "
                    "one that drew the prompts, and not to a copy."
                )
        return [_Outcome(draw, tier, kind, value == 1) for draw, tier, kind, value in numbers]

    def _pooled(self, outcomes: list[_Outcome]) -> list[_Outcome]:
        """TRL's processes each draw every prompt, and keep a slice. So all must move together."""
        group = sys.modules.get("torch.distributed")
        if not (self._is_shared and group and group.is_available() and group.is_initialized()):
            return outcomes
        place = (self._state.settings, self.drawn, self.tier)
        gathered: list[Any] = [None] * group.get_world_size()
        group.all_gather_object(gathered, (place, outcomes))
        if any(theirs != place for theirs, _ in gathered):
            raise UsageError(
                "The processes' curricula have drawn different prompts. Give them the same "
                "settings and state or, to keep them apart, pass rank= and world_size=."
            )
        return [outcome for _, theirs in gathered for outcome in theirs]

    def _learn(self, outcomes: Iterable[_Outcome]) -> None:
        state = self._state
        # A reward for a harder tier is a late one, from before a step back.
        for outcome in (outcome for outcome in outcomes if outcome.tier <= state.tier):
            state.tiers[str(outcome.tier)].add(outcome)
        for place, tier in enumerate(self.tiers):
            own = state.tiers[str(tier)]
            own.window = {draw: own.window[draw] for draw in sorted(own.window, key=int)[-_WINDOW:]}
            if tier > state.tier:
                own.window = {}  # Or what the learner could once do would carry it up again.
            elif tier < state.tier and own.standing(self._target) < 0:
                state.tier = tier
            elif tier == state.tier and own.standing(self._target) > 0:
                state.tier = next(filter(self._asks, self.tiers[place + 1 :]), tier)

    def _migrated(self, state: _State) -> dict[str, Any]:
        """Format 1 knew its task only by the answers that it counted, and entailment by default.

        Its hashes of the words and the prompt are not compared, since the default words changed.
        """
        kinds = (each.kind for tier in state.tiers.values() for each in tier.window.values())
        given = self._open.keywords
        task = task_of({"answer": next(kinds, None)})
        name = task.name if task else given.get("task") or "entailment"
        rows = self._rows if given.get("answers") else self._open(task=name)
        ours = self._settings_of(rows)
        return state.settings | {key: ours[key] for key in ("task", "wording", "prompt")}

    def _settings_of(self, rows: Stream) -> dict[str, Any]:
        """What two curricula must share to go on from one state, however it was spelt."""
        assert rows._recorder
        endless, task, prompt = rows._endless, rows._recorder.task, rows._recorder.prompt
        parts = [each.source.part for each in endless.parts]
        words = [endless.wording.to_json(), getattr(endless.wording, "vocabulary", None)]
        return {
            "strategy": [part.strategy for part in parts],
            "set of options": [options_to_json(p.options, changed_only=True) for p in parts],
            "mix": [part.size for part in parts],
            "seed": endless.parts[0].source.seed,
            "split": endless.split,
            "part": rows._part and str(rows._part),
            "rank": endless.rank,
            "wording": f"{stream_key(words):016x}",
            "task": task.name,
            # A task's own template may be mended by an upgrade, so only a user's is compared.
            "prompt": f"{stream_key(task.words, prompt.path and prompt.source):016x}",
            "target": self._target,
            "review": self._review,
            "strict": self._scoring["strict"],
        }
