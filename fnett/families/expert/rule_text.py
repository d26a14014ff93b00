"""Rules as sentences, such as `IF leak is likely AND aquifer is not poor THEN impact is medium`."""

import re
from collections.abc import Iterable, Sequence
from typing import Literal

import numpy as np

from fnett.errors import InputError, suggest
from fnett.families.expert.vocabulary import Vocabulary, statement_of
from fnett.fuzzy.cells import LARGEST, quoted
from fnett.fuzzy.formula.parser import MOST_DEPTH, MOST_SIGNS, parse_expression
from fnett.fuzzy.inference.system import Clause, Premise, Rule, System, Term, Variable
from fnett.names import fold_name

HEDGES: dict[str, float | Literal["extremely"]] = {"very": 2.0, "somewhat": 0.5, "extremely": "extremely"}
_IS = r"is\b|==?"
_ENDS = r"(?= (?:and|or|then)\b| ?[),]|$)"
_CELL = r"(?:tri|trap|bell|cuts) ?\([^)]*\)|\[[^\]]*\]"
_NUMBER = r"[+-]?[\d.]+(?:e[+-]?\d+)?"
_WEIGHT = re.compile(
    rf",? (?:with weight|with|weight) ?[=:]? ?({_NUMBER})$"
    rf"|(?<=[\w)\]]) [(\[](?:weight ?[=:]? ?)?({_NUMBER})[)\]]$"
)


def _any_of(names: Iterable[str]) -> str:
    """A pattern for folded names, of which the longest is tried first."""
    return "|".join(map(re.escape, sorted(map(fold_name, names), key=len, reverse=True))) or "(?!)"


def parse_rule(text: str, inputs: Sequence[Vocabulary], targets: Sequence[Vocabulary]) -> Rule:
    """Terms that are no labels are added to the vocabularies."""
    if len(text) > MOST_SIGNS:
        raise InputError(f"the rule is longer than the limit of {MOST_SIGNS:,} characters")
    return _Parser(fold_name(text).rstrip(";."), inputs, targets).rule()


class _Parser:
    """Recursive descent. Names and labels may hold any words, so the known ones are looked for first."""

    def __init__(self, text: str, inputs: Sequence[Vocabulary], targets: Sequence[Vocabulary]) -> None:
        self._rest, self._inputs, self._targets = text, inputs, targets

    def _take(self, pattern: str) -> str | None:
        if not (found := re.match(pattern, self._rest)):
            return None
        self._rest = self._rest[found.end() :].lstrip()
        return found[0]

    def _need(self, pattern: str, what: str) -> str:
        if (found := self._take(pattern)) is None:
            raise InputError(
                f"expected {what} {f'before {quoted(self._rest)}' if self._rest else 'at the end'}"
            )
        return found

    def rule(self) -> Rule:
        weight = 1.0
        found = _WEIGHT.search(self._rest)
        if found and not re.search(rf"\b(?:{_IS})$", before := self._rest[: found.start()]):
            self._rest, weight = before, _weight(found[1] or found[2])
        self._need(r"if\b", "IF")
        premise = Premise() if self._take(r"anything(?= then\b)") else self._joined("or", 0)
        self._need(r",? ?then\b", "AND, OR or THEN")
        conclusions = [self._conclusion()]
        while self._rest:
            self._need(r"(?:, ?)?and\b|,", "AND and another conclusion, or WITH and a weight,")
            conclusions.append(self._conclusion())
        if len({clause.variable for clause in conclusions}) < len(conclusions):
            raise InputError("the rule has two conclusions about one target")
        whole = premise if isinstance(premise, Premise) else Premise(parts=(premise,))
        return Rule(premise=whole, conclusions=tuple(conclusions), weight=weight)

    def _joined(self, connective: Literal["and", "or"], depth: int) -> Clause | Premise:
        """AND binds tighter than OR."""
        parts: list[Clause | Premise] = []
        while not parts or self._take(rf"{connective}\b"):
            part = self._joined("and", depth) if connective == "or" else self._condition(depth)
            same = isinstance(part, Premise) and part.connective == connective and not part.negated
            parts += part.parts if same and isinstance(part, Premise) else [part]
        return parts[0] if len(parts) == 1 else Premise(parts=tuple(parts), connective=connective)

    def _condition(self, depth: int) -> Clause | Premise:
        if depth > MOST_DEPTH:
            raise InputError(f"the rule nests deeper than the limit of {MOST_DEPTH} levels")
        if not re.match(self._subject(self._inputs), self._rest):
            for variable in self._inputs:
                column, category = statement_of(variable.name) or ("", "")
                for word, verb in (("yes", "is"), ("no", "is not")) if column else ():
                    if self._take(_any_of([f"{column} {verb} {category}"]) + _ENDS):
                        return variable.read(word)
            if self._take(r"not\b"):
                return _negated(self._condition(depth + 1))
            if self._take(r"\("):
                inside = self._joined("or", depth + 1)
                self._need(r"\)", "AND, OR or a closing bracket")
                return inside
        return self._predicate(self._variable(self._inputs, "input"))

    @staticmethod
    def _subject(variables: Sequence[Vocabulary]) -> str:
        return rf"(?:{_any_of(variable.name for variable in variables)})(?= is\b| ?=)"

    def _variable(self, variables: Sequence[Vocabulary], role: str) -> Vocabulary:
        typed = self._need(
            rf"{self._subject(variables)}|(?:(?! then\b).)+?(?= is\b| ?=)",
            f"a phrase such as `{role} is label`",
        )
        self._take(_IS)
        for variable in variables:
            if fold_name(variable.name) == typed:
                return variable
        raise InputError(f"there is no {role} {quoted(typed)}: {suggest(typed, (x.name for x in variables))}")

    def _predicate(self, variable: Vocabulary) -> Clause:
        label = rf"(?:{_any_of(variable.words.labels)}){_ENDS}"
        negated = not re.match(label, self._rest) and bool(self._take(r"not\b"))
        hedge = None if re.match(label, self._rest) else self._take(rf"(?:{'|'.join(HEDGES)})\b")
        text = self._need(
            rf"{label}|(?:at (?:least|most) )?(?:{label}|{_CELL}|(?!then\b).+?{_ENDS})", "a label"
        )
        try:
            clause = variable.read(text)
        except InputError as error:
            raise InputError(f"{variable.name}: {error}") from None
        return clause.model_copy(update={"negated": negated, "hedge": HEDGES.get(hedge or "", 1.0)})

    def _conclusion(self) -> Clause:
        """A set, a number, or a linear expression of the inputs."""
        if not re.match(self._subject(self._targets), self._rest) and self._take(
            r"\((?!\()"
        ):  # as MATLAB prints
            clause = self._predicate(self._variable(self._targets, "target"))
            self._need(r"\)", "a closing bracket")
            return clause
        target, start = self._variable(self._targets, "target"), self._rest
        try:
            return self._predicate(target)
        except InputError:
            self._rest = start
            text = self._need(rf".+?(?=(?:,| and) {self._subject(self._targets)}|$)", "a label")
            if not (
                re.search(r"[*/+]|\b\d", text) or text.strip("-") in (fold_name(x.name) for x in self._inputs)
            ):
                raise
            if re.match(_CELL, text):
                raise
        return target.clause(_line(text, [variable.name for variable in self._inputs]))


def _weight(text: str) -> float:
    if not (re.fullmatch(r"(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", text) and float(text) <= 1):
        raise InputError(f"a weight should be from 0 to 1, not {quoted(text)}")
    return float(text)


def _negated(part: Clause | Premise) -> Clause | Premise:
    return part.model_copy(update={"negated": not part.negated})


def _line(text: str, inputs: Sequence[str]) -> Term:
    """Each node of the expression is a vector of slopes and a constant."""
    graph, result = parse_expression(text, inputs)
    units = np.eye(len(inputs) + 1)
    lines = list(units[:-1])
    for operation, arguments, value in graph.nodes[len(inputs) :]:
        a, b, *_ = [*(lines[argument] for argument in arguments), units[-1], units[-1]]
        if max(np.abs(a).max(), np.abs(b).max()) > LARGEST:
            raise InputError(f"{quoted(text)} reaches numbers larger than {LARGEST:g}")
        if operation == "number":
            lines.append(value * units[-1])
        elif operation in ("+", "-"):
            lines.append(a + b if operation == "+" else a - b)
        elif operation == "*" and not (a[:-1].any() and b[:-1].any()):
            lines.append(a * b[-1] if a[:-1].any() else b * a[-1])
        elif operation == "^" and b[-1] == 2 and not (a[:-1].any() or b[:-1].any()):
            lines.append(a * a)  # the graph holds 3 * 3 as a square
        elif operation == "/" and abs(b[-1]) > 1 / LARGEST and not b[:-1].any():
            lines.append(a / b[-1])
        else:
            raise InputError(
                f"{quoted(text)} should be linear in the inputs. For other equations, use `formula`"
            )
    return Term(name=text, shape="linear", parameters=tuple(lines[result].tolist()))


def number_text(value: float) -> str:
    return f"{value + 0.0:.12g}"


def term_text(system: System, term: Term) -> str:
    """A term's numbers: a set as MATLAB names it, and a Sugeno conclusion as an expression."""
    if term.shape != "linear":
        numbers = ", ".join(map(number_text, term.parameters))
        return numbers if term.shape == "constant" else f"{term.shape}({numbers})"
    factors = [f" * {variable.name}" for variable in system.inputs] + [""]
    parts = [
        number_text(value) + factor for value, factor in zip(term.parameters, factors, strict=True) if value
    ]
    return " + ".join(parts).replace("+ -", "- ") or "0"


def rule_text(system: System, rule: Rule) -> str:
    hedges = {value: word + " " for word, value in HEDGES.items()} | {1.0: ""}

    def phrase(part: Clause | Premise, variables: Sequence[Variable], top: bool = False) -> str:
        if isinstance(part, Premise):
            inside = f" {part.connective.upper()} ".join(phrase(inner, variables) for inner in part.parts)
            return f"NOT ({inside})" if part.negated else (inside or "anything") if top else f"({inside})"
        variable = variables[part.variable]
        name = variable.terms[part.term].name
        hedged = hedges[part.hedge] + name if part.hedge in hedges else f"{name}^{part.hedge:g}"
        return f"{variable.name} is {'not ' * part.negated}{hedged}"

    concluded = " AND ".join(phrase(clause, system.outputs) for clause in rule.conclusions) or "nothing"
    weight = f" WITH {number_text(rule.weight)}" * (rule.weight != 1)
    return f"IF {phrase(rule.premise, system.inputs, top=True)} THEN {concluded}{weight}"
