"""Reading a problem in TPTP's first-order form (FOF), without function symbols."""

import itertools
import logging
import re
import unicodedata

from ...errors import UsageError
from .misreadings import Watch
from .notation import END, NAME, SIGNS
from .syntax import Reader, check_problem, read_each, within_limits
from .tree import ALL, AND, ATOM, FALSE, IF, IFF, OR, SOME, TRUE, XOR, Formula, joined, negated

LOOKS_LIKE_TPTP = re.compile(r"^[ \t]*(?:fof|cnf|tff|thf)\(\s*\S+\s*,\s*[a-z_]+\s*,", re.MULTILINE)
# A quote that is never closed runs to the end of its line. Looking for its end again from each
# later quote would take quadratic time.
_IN_QUOTES = r"(?:\\.|[^'\\\n])"
_QUOTED = rf"""'{_IN_QUOTES}*+'?|"(?:\\.|[^"\\\n])*+"?"""
# A comment is `% …` or `/* … */`. The group keeps a quoted name, or a comment that never ends.
_COMMENT = re.compile(rf"%.*|/\*[\s\S]*?\*/|({_QUOTED}|/\*[\s\S]*)")
# A statement, such as `fof(a1, axiom, p).`, ends with a parenthesis and a full stop.
_STATEMENT = re.compile(rf"(?=\S)(?:{_QUOTED}|.)*?(?:\)\s*\.|\Z)", re.DOTALL)
_HEAD = re.compile(rf"fof\s*\(\s*(?:{_QUOTED}|\w+)\s*,\s*(\w+)\s*,")
_ROLES = "axiom hypothesis definition assumption lemma theorem corollary plain negated_conjecture"
_CONNECTIVES = {"&": AND, "|": OR, "=>": IF, "<=": IF, "<=>": IFF, "<~>": XOR, "~&": AND, "~|": OR}


class _Reader(Reader):
    tokens = re.compile(rf"{_QUOTED}|\$?\w+|<[=~]>|<=|=>|~[&|]|!=|\S")

    def __init__(self) -> None:
        self.conjectures: set[str] = set()
        self._names: dict[str, str] = {}
        self._taken = set(SIGNS)

    def statement(self, text: str) -> Formula:
        if not (head := _HEAD.match(text)):
            raise UsageError(
                "has an include, which is not read. Paste the included formulas in its place."
                if text.startswith("include")
                else "is not in TPTP's FOF, the only dialect that is read. Write "
                "fof(name, axiom, formula), with a full stop after it."
            )
        if head[1] == "conjecture":
            self.conjectures.add(text)
        elif head[1] not in _ROLES.split():
            raise UsageError(f"has the role {head[1]}. Use axiom or conjecture.")
        self._start(text, head.end())
        self._bound: list[str] = []
        formula, unclosed = self._formula(0, 0), int(self._take(","))
        while unclosed and self._token != END:  # Skip the annotations.
            if unclosed := unclosed + (self._token == "(") - (self._token == ")"):
                self._move(self._end)
        self._expect(")", '")"')
        self._expect(".", "a full stop")
        return within_limits(formula)

    def _spelled(self, written: str) -> str:
        return written

    def _hint(self, wanted: str) -> str:
        if self._token in ("(", "=", "!="):
            return "There are no functions. Use a relation, as in mother(X, Y) for Y = mother(X)."
        return (
            "In FOF, mixed connectives need parentheses, ![X]: or ?[X]: binds every name that "
            "starts with a capital, and other names start with a small letter or are in 'quotes'."
        )

    def _formula(self, loosest: int, depth: int) -> Formula:
        """Connectives have no precedence, and only & and | join more than two parts."""
        parts = [self._operand(depth)]
        if (sign := self._token) not in _CONNECTIVES:
            return parts[0]
        while (sign in ("&", "|") or len(parts) == 1) and self._take(sign):
            parts.append(self._operand(depth))
        formula = joined(_CONNECTIVES[sign], *(parts[::-1] if sign == "<=" else parts))
        return negated(formula) if sign in ("~&", "~|") else formula

    def _operand(self, depth: int) -> Formula:
        self._check_depth(depth)
        if self._take("~"):
            return negated(self._operand(depth + 1))
        if self._take("("):
            formula = self._formula(0, depth + 1)
            self._expect(")", '")"')
            return formula
        for constant in filter(self._take, ("$true", "$false")):
            return TRUE if constant == "$true" else FALSE
        for sign in filter(self._take, "!?"):
            self._expect("[", '"["')
            outer = len(self._bound)
            while len(self._bound) == outer or self._take(","):
                self._bound.append(variable := self._token)
                self._expect(variable if variable[0].isupper() else "", "a variable")
            self._expect("]", '"," or "]"')
            self._expect(":", '":"')
            formula = self._operand(depth + 1)
            while len(self._bound) > outer:  # The "?" keeps X apart from the individual 'X'.
                variable = f"?{self._bound.pop()}"
                formula = Formula(ALL if sign == "!" else SOME, variable, (), (formula,))
            return formula
        formula = self._atom("!=")
        if formula.operator == ATOM and formula.name.startswith("?"):
            raise UsageError(f"uses the variable {formula.name[1:]} as a predicate. Rename it.")
        return formula

    def _name(self, wanted: str) -> str:
        """A name of ours. Names that differ in the file stay different."""
        if (token := self._token) in self._bound and self._take(token):
            return f"?{token}"
        is_name = token != END and re.fullmatch(rf"[a-z]\w*|'{_IN_QUOTES}+'", token)
        self._expect(token if is_name else "", f"{wanted} or a bound variable")
        if (written := re.sub("^'|'$", "", token)) not in self._names:
            # Our own exports write é as {e9}.
            name = re.sub(r"\{([0-9a-f]{2,5})\}", lambda code: chr(int(code[1], 16)), written)
            name = "_".join(NAME.findall(unicodedata.normalize("NFC", name))) or "_"
            spellings = itertools.chain([name], (f"{name}_{n}" for n in itertools.count(2)))
            self._names[written] = next(each for each in spellings if each not in self._taken)
            self._taken.add(self._names[written])
        return self._names[written]


def read_tptp(content: str, watch: Watch = iter) -> list[Formula]:
    """The axioms, and then the conjunction of the conjectures, or ⊥ if there is none."""
    content = _COMMENT.sub(lambda found: found[1] or re.sub(".", " ", found[0]), content)
    statements: dict[str, str] = {}
    line, before = 1, 0
    for number, found in enumerate(watch(_STATEMENT.finditer(content)), 1):
        line, before = line + content.count("\n", before, found.start()), found.start()
        statements[f"statement {number} (line {line})"] = found[0]
    if not statements:
        return []
    reader = _Reader()
    read, faults = read_each(statements, reader.statement, watch)
    checked = zip(read, check_problem(list(read.values()), list(read), faults, watch), strict=True)
    axioms: list[Formula] = []
    goals: list[Formula] = []
    for place, formula in checked:
        (goals if statements[place] in reader.conjectures else axioms).append(formula)
    if not goals:
        logging.getLogger("logicgen").warning(
            'There is no conjecture, so the hypothesis is ⊥. The verdict "contradicted" means '
            'that the axioms are satisfiable, and "inconsistent" that they are not.'
        )
    return [*axioms, joined(AND, *goals) if goals else FALSE]
