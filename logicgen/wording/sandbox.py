"""Running a user's template in Jinja's sandbox, with one clear message for any fault in it.

The sandbox keeps a template away from files and from Python's internals. It does not limit time
or memory, so logicgen runs only the templates that its user names, and never one from a dataset.
"""

import functools
import traceback
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import jinja2
from jinja2 import nodes
from jinja2.sandbox import ImmutableSandboxedEnvironment

from ..errors import UsageError

# Opens and closes the stand-in for a phrase. It is a noncharacter, so no real text holds it.
MARK = "\ufdd0"

# The filters that may take a phrase, and those that may take a list of phrases.
_PLACING = ("d", "default", "string", "trim")
_FOR_LISTS = ("batch", "count", "first", "join", "last", "length", "list", "map", "reverse")
_BLIND_TESTS = ("defined", "undefined", "none")


class Opaque:
    """A stand-in for a phrase. A template may place it, but not read or change it.

    A form is made once for all phrases, so `| upper` on a stand-in would have no effect on the
    rows. Such a use is therefore an error.
    """


class Template:
    """A compiled template. Any fault in it is a UsageError with the file, line and reason."""

    def __init__(self, source: str, path: str) -> None:
        self.path, environment = path, _Environment()
        try:
            tree: Any = environment.parse(source)
            # The sandbox has no hook for comparisons, tests or slices, so they get a filter.
            for node in list(tree.find_all((nodes.Compare, nodes.Operand))):
                node.expr = _checked(node.expr)
            for node in list(tree.find_all((nodes.Test, nodes.Getitem))):
                reads = isinstance(node, nodes.Test) and node.name not in _BLIND_TESTS
                if reads or isinstance(getattr(node, "arg", None), nodes.Slice):
                    node.node = _checked(node.node)
            code = environment.compile(tree.set_environment(environment), filename=path)
            self._template = jinja2.Template.from_code(environment, code, environment.globals)
        except jinja2.TemplateSyntaxError as error:
            raise UsageError(f"{path}, line {error.lineno}: {error.message}") from None
        except (RecursionError, SyntaxError, ValueError) as error:
            raise UsageError(f"{path} is too deeply nested or too large: {error}.") from None

    def lines(self, names: Mapping[str, object], about: str = "") -> list[str]:
        """The lines that it prints, trimmed, without the empty ones."""
        return [line for line in map(str.strip, self.text(names, about).split("\n")) if line]

    def text(self, names: Mapping[str, object], about: str = "") -> str:
        """Render it. `about` ends an error's message, as in " (for a clause of 2 literals)"."""
        try:
            return self._template.render(names)
        except Exception as error:  # The template is a program, and can raise anything.
            steps = traceback.extract_tb(error.__traceback__)
            lines = [step.lineno for step in steps if step.filename == self.path]
            where = f"{self.path}, line {lines[-1]}" if lines else self.path
            reason = "a macro calls itself for ever" if type(error) is RecursionError else error
            raise UsageError(f"{where}: {str(reason).rstrip('.') or repr(error)}{about}.") from None


class _Environment(ImmutableSandboxedEnvironment):
    def __init__(self) -> None:
        super().__init__(undefined=jinja2.StrictUndefined, loader=jinja2.FunctionLoader(_no_file))
        # The same settings must give the same rows, so nothing here may be random.
        del self.globals["lipsum"], self.filters["random"]
        for name in self.filters.keys() - _PLACING:
            self.filters[name] = _guarded(self.filters[name], takes_lists=name in _FOR_LISTS)
        self.filters["_readable"] = _readable

    def getattr(self, obj: Any, attribute: str) -> Any:
        return super().getattr(obj if isinstance(obj, Opaque) else _readable(obj), attribute)

    def getitem(self, obj: Any, argument: Any) -> Any:
        if isinstance(obj, Opaque) and isinstance(argument, str):
            return self.getattr(obj, argument)
        return super().getitem(_readable(obj), argument)


def _no_file(name: str) -> None:
    raise ValueError(f"a template cannot load another file ({name})")


def _checked(value: nodes.Expr) -> nodes.Filter:
    return nodes.Filter(value, "_readable", [], [], None, None, lineno=value.lineno)


def _guarded(function: Callable[..., Any], *, takes_lists: bool) -> Callable[..., Any]:
    @functools.wraps(function)
    def guarded(*args: Any, **kwargs: Any) -> Any:
        for arg in args:
            for each in arg if isinstance(arg, list | tuple) and not takes_lists else [arg]:
                _readable(each)
        result = function(*args, **kwargs)
        return list(result) if isinstance(result, Iterator) else result

    return guarded


def _readable(value: Any) -> Any:
    """Return the value, unless it is a phrase or a text that holds one."""
    if isinstance(value, Opaque) or (isinstance(value, str) and MARK in value):
        raise ValueError(
            "this form looks inside a phrase, but a form must read the same whatever its phrases "
            "are. Make the variant a phrasing in literal.jinja, or use .capitalized"
        )
    return value
