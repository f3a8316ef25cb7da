"""The wording of a dataset of formulas: its domains, and its pack of sentences."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from ...decoding import decode, parse_toml
from ...errors import UsageError, unknown
from ...files import TEMPLATES, StrPath
from ...text_files import read_text
from ..frames import Wording, reading_stored_wording
from ..puzzles import PuzzleWording
from .domain import Domain, from_file, is_bare_name, make_domain
from .theory import Theory

FORMAT_VERSION = 2
PACKS = ("english", "everyday", "symbolic")
DEFAULT_DOMAINS = ("people", "access", "machines", "animals")
EVERYDAY_DOMAINS = (
    *("workplace", "campus", "neighbours", "sport", "arts", "travel", "countryside", "science"),
    *("products", "towns", "buildings", "companies", "books", "dishes", "plants", "sanctuary"),
)
"""Domains of hundreds of common words each, for short problems."""
BUILT_IN_DOMAINS = (*DEFAULT_DOMAINS, "invented", *EVERYDAY_DOMAINS)
MOST_DOMAINS = 100


class _StoredDomain(Struct):
    name: str
    built_in: bool
    words: Any


class _Stored(Struct):
    format_version: Literal[2]
    pack: Literal["english", "everyday", "symbolic"]
    domains: Annotated[list[_StoredDomain], Meta(max_length=MOST_DOMAINS)]
    theory: Any = None


@dataclass(frozen=True)
class FormulaWording:
    pack: str
    domains: tuple[Domain, ...]
    vocabulary: tuple[str, ...] = ()
    """Always empty. Clauses have one, which the manifest stores."""
    theory: Theory | None = None
    """A user's rules, which rows show as written. Its domain words everything else."""
    language = "formulas"

    @property
    def is_built_in(self) -> bool:
        return all(domain.built_in for domain in self.domains)

    @property
    def connectives(self) -> list[str]:
        """How its sentences are to be read, for cards and prompts."""
        if self.theory:
            return self._lines("connectives")
        kinds = " or ".join(dict.fromkeys(f'"{domain.kind}"' for domain in self.domains))
        covers = f"Where a problem says {kinds}, that word covers every individual in it."
        return self._lines("connectives") + [covers] * (self.pack != "symbolic")

    @property
    def identity(self) -> list[str]:
        """How identity and counting are to be read, for problems that have them."""
        return self._lines("identity")

    def _lines(self, folder: str) -> list[str]:
        name = "symbolic-formulas" if self.pack == "symbolic" else self.pack
        name = "theory" if self.theory else name
        return read_text(TEMPLATES / "prompts" / folder / f"{name}.txt").splitlines()

    def domain(self, name: object) -> Domain:
        for domain in self.domains:
            if domain.name == name:
                return domain
        raise unknown("domain", name, (domain.name for domain in self.domains))

    def to_json(self) -> dict[str, Any]:
        """The manifest stores each domain's words. A pack never changes, so its name suffices."""
        domains = [{"name": d.name, "built_in": d.built_in, "words": d.data} for d in self.domains]
        theory = {"theory": self.theory.to_json()} if self.theory else {}
        return {"format_version": FORMAT_VERSION, "pack": self.pack, "domains": domains, **theory}

    @classmethod
    def of_theory(cls, theory: Theory) -> "FormulaWording":
        return cls("english", (theory.domain,), theory=theory)

    @classmethod
    def from_json(cls, data: Any) -> "FormulaWording":
        """The inverse of `to_json`, for data that anyone may have written."""
        with reading_stored_wording():
            stored = decode(_Stored, data, "wording")
            wording = _checked(stored.pack, list(map(_restored, stored.domains)))
            if stored.theory is None:
                return wording
            return cls.of_theory(Theory.from_json(stored.theory, wording.domains[0]))


AnyWording = Wording | FormulaWording | PuzzleWording


def load_formula_wording(pack: object, domains: Sequence[StrPath]) -> FormulaWording:
    """`domains` are built-in names or TOML files."""
    if pack not in PACKS:
        raise UsageError(
            f"--templates {pack} does not word formulas. Pass --templates english, everyday "
            "or symbolic."
        )
    return _checked(str(pack), list(map(load_domain, domains)))


def _checked(pack: str, domains: list[Domain]) -> FormulaWording:
    if not 0 < len({domain.name for domain in domains}) == len(domains) <= MOST_DOMAINS:
        raise UsageError(f"Name 1 to {MOST_DOMAINS} domains with --domain, each of another name.")
    return FormulaWording(pack, tuple(domains))


def _restored(stored: _StoredDomain) -> Domain:
    """A built-in domain may lack what ours has gained since, but may hold nothing else."""
    ours = _built_in(stored.name) if stored.built_in else None
    if ours and ours.data == stored.words:
        return ours
    domain = make_domain(stored.name, stored.words, built_in=stored.built_in)
    if ours and not (domain.kind == ours.kind and _contents(domain) <= _contents(ours)):
        raise UsageError(f"Its domain {domain.name} is not the built-in one.")
    return domain


def _contents(domain: Domain) -> set[object]:
    return {*domain.articles, *domain.plurals, *(word[:3] for word in domain.words)}


def load_domain(source: StrPath) -> Domain:
    """A built-in domain, or the one in a TOML file."""
    if source in BUILT_IN_DOMAINS or is_bare_name(source):
        return _built_in(str(source))
    return from_file(Path(source), functools.partial(make_domain, built_in=False))


@functools.cache
def _built_in(name: str) -> Domain:
    if name not in BUILT_IN_DOMAINS:
        raise unknown("domain", name, [*BUILT_IN_DOMAINS, "FILE.toml"])
    file = TEMPLATES / "domains" / f"{name}.toml"
    return make_domain(name, parse_toml(file.read_text("utf-8"), file), built_in=True)
