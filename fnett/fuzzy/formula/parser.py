"""From the text of equations to a graph. Nothing is ever run as Python."""

import graphlib
import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial, reduce
from itertools import pairwise

from fnett.errors import InputError, OptionError, suggest
from fnett.fuzzy.cells import LARGEST, quoted
from fnett.fuzzy.formula.graph import Graph
from fnett.names import fold_name

MOST_SIGNS = 20_000
MOST_DEPTH = 50
_TOKEN = re.compile(
    r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?|[^\W\d]\w*|`[^`]+`|\[[^][]+ is [^][]+\]|\*\*|\S"
)
_NUMBER = re.compile(r"\.?[0-9]")
_NAME = re.compile(r"[^\W\d]|[`[].")
_SPELLINGS = {"**": "^", "×": "*", "·": "*", "−": "-"}


def _chain(operation: str, graph: Graph, *parts: int) -> int:
    return reduce(partial(graph.add, operation), parts)


def _logarithm(graph: Graph, x: int, base: int | None = None) -> int:
    natural = graph.add("log", x)
    return natural if base is None else graph.add("/", natural, graph.add("log", base))


def _weighted_mean(graph: Graph, *pairs: int) -> int:
    products = map(partial(graph.add, "*"), pairs[::2], pairs[1::2])
    return graph.add("/", _chain("+", graph, *products), _chain("+", graph, *pairs[1::2]))


_ONE, _ANY = range(1, 2), range(1, MOST_SIGNS)
FUNCTIONS: dict[str, tuple[str, range, Callable[..., int]]] = {
    "min": ("a, b, ...", _ANY, partial(_chain, "min")),
    "max": ("a, b, ...", _ANY, partial(_chain, "max")),
    "abs": ("x", _ONE, lambda graph, x: graph.add("abs", x)),
    "exp": ("x", _ONE, lambda graph, x: graph.add("exp", x)),
    "log": ("x) or log(x, base", range(1, 3), _logarithm),
    "ln": ("x", _ONE, _logarithm),
    "log10": ("x", _ONE, lambda graph, x: _logarithm(graph, x, graph.number(10))),
    "sqrt": ("x", _ONE, lambda graph, x: graph.add("^", x, graph.number(0.5))),
    "cbrt": ("x", _ONE, lambda graph, x: graph.add("cbrt", x)),
    "root": ("x, n", range(2, 3), lambda graph, x, n: graph.add("^", x, graph.add("/", graph.number(1), n))),
    "mean": (
        "a, b, ...",
        _ANY,
        lambda graph, *x: graph.add("/", _chain("+", graph, *x), graph.number(len(x))),
    ),
    "wmean": ("a, weight of a, b, weight of b, ...", range(2, MOST_SIGNS, 2), _weighted_mean),
}
"""Each with how it is called, the counts of arguments that it takes, and what adds it to a graph."""


class Scope:
    """Names, which may be typed in another letter case where that leaves no doubt."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names = dict.fromkeys(names)
        self._folded: dict[str, list[str]] = {}
        for name in self.names:
            self._folded.setdefault(fold_name(name), []).append(name)

    def find(self, typed: str) -> str | None:
        alike = self._folded.get(fold_name(typed), [])
        return typed if typed in self.names else alike[0] if len(alike) == 1 else None


def parse_equations(equations: Mapping[str, str], variables: Sequence[str]) -> tuple[Graph, dict[str, int]]:
    """The graph over the `variables`, and the node of each name. Equations may come in any order."""
    graph, scope = Graph(len(variables)), Scope([*variables, *equations])
    nodes = {name: place for place, name in enumerate(variables)}
    tokens, uses = {}, {}
    for name, text in equations.items():
        with _in_equation(name):
            if name in nodes:
                raise InputError("an input or a constant has this name already")
            tokens[name] = _tokens(text)
        called = pairwise([*tokens[name], ""])
        named = (scope.find(t.strip("`")) for t, after in called if _NAME.match(t) and after != "(")
        uses[name] = [other for other in named if other is not None and other in equations]
    try:
        order = list(graphlib.TopologicalSorter(uses).static_order())
    except graphlib.CycleError as error:
        circle = error.args[1][::-1]
        raise OptionError(
            ("equations", circle[0]), f"it depends on itself: {' needs '.join(circle)}"
        ) from None
    for name in order:
        with _in_equation(name):
            nodes[name] = _Parser(tokens[name], graph, scope, nodes).whole()
    return graph, nodes


def parse_expression(text: str, variables: Sequence[str]) -> tuple[Graph, int]:
    graph, nodes = Graph(len(variables)), {name: place for place, name in enumerate(variables)}
    return graph, _Parser(_tokens(text), graph, Scope(variables), nodes).whole()


@contextmanager
def _in_equation(name: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise OptionError(("equations", name), str(error)) from None


def _tokens(text: str) -> list[str]:
    if len(text) > MOST_SIGNS:
        raise InputError(f"it is longer than the limit of {MOST_SIGNS:,} characters")
    return [_SPELLINGS.get(token, token) for token in _TOKEN.findall(text)]


class _Parser:
    """Recursive descent. A power binds tightest and to the right, so -x^2 is -(x^2)."""

    def __init__(self, tokens: list[str], graph: Graph, scope: Scope, nodes: Mapping[str, int]) -> None:
        self._ahead = ["", *reversed(tokens)]
        self._graph, self._scope, self._nodes, self._depth = graph, scope, nodes, 0

    def whole(self) -> int:
        node = self._sum()
        if self._ahead[-1]:
            raise self._expected("an operator such as *")
        return node

    def _take(self, *tokens: str) -> str | None:
        return self._ahead.pop() if self._ahead[-1] in tokens else None

    def _expected(self, what: str) -> InputError:
        rest = " ".join(self._ahead[:0:-1])
        return InputError(f"expected {what} {f'before {quoted(rest)}' if rest else 'at the end'}")

    def _sum(self) -> int:
        node = self._product()
        while sign := self._take("+", "-"):
            node = self._graph.add(sign, node, self._product())
        return node

    def _product(self) -> int:
        node = self._factor()
        while sign := self._take("*", "/"):
            node = self._graph.add(sign, node, self._factor())
        return node

    def _factor(self) -> int:
        self._depth += 1
        if self._depth > MOST_DEPTH:
            raise InputError(f"it nests deeper than the limit of {MOST_DEPTH} levels")
        if sign := self._take("+", "-"):
            node = self._graph.add(sign, self._graph.number(0), self._factor())
        else:
            node = self._atom()
            node = self._graph.add("^", node, self._factor()) if self._take("^") else node
        self._depth -= 1
        return node

    def _atom(self) -> int:
        if self._take("("):
            node = self._sum()
            self._close()
            return node
        if not (_NUMBER.match(self._ahead[-1]) or _NAME.match(self._ahead[-1])):
            raise self._expected("a number, a name or a bracket")
        token = self._ahead.pop()
        if _NUMBER.match(token):
            if float(token) > LARGEST:
                raise InputError(f"{quoted(token)} is larger than {LARGEST:g}")
            return self._graph.number(float(token))
        typed = token.strip("`")
        name = self._scope.find(typed)
        if self._ahead[-1] == "(" and (name is None or typed.lower() in FUNCTIONS):
            return self._call(typed)
        if name is None and typed == "pi":
            return self._graph.number(math.pi)
        if name is None:
            raise InputError(
                f"{quoted(typed)} is no input, constant or equation: {suggest(typed, self._scope.names)}"
            )
        if self._ahead[-1] == "(":
            raise self._expected("an operator such as *")
        return self._nodes[name]

    def _close(self) -> None:
        if not self._take(")"):
            raise self._expected("an operator or a closing bracket")

    def _call(self, name: str) -> int:
        if name.lower() in ("tri", "trap", "bell", "cuts"):
            raise InputError(f"give the fuzzy number {name}(...) a name under `constants`")
        if name.lower() not in FUNCTIONS:
            raise InputError(f"there is no function {quoted(name)}: {suggest(name, FUNCTIONS)}")
        self._take("(")
        arguments = [self._sum()]
        while self._take(","):
            arguments.append(self._sum())
        self._close()
        usage, counts, build = FUNCTIONS[name.lower()]
        if len(arguments) not in counts:
            raise InputError(f"{name} is written as {name}({usage})")
        return build(self._graph, *arguments)
