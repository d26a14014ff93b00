"""Reading the .fis files of MATLAB's Fuzzy Logic Toolbox and of Octave's fuzzy-logic-toolkit."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Literal

from pydantic import ValidationError

from fnett.errors import InputError, log, suggest
from fnett.fuzzy.cells import LARGEST, quoted
from fnett.fuzzy.inference.membership import SHAPES
from fnett.fuzzy.inference.system import SUGENO_SHAPES, Clause, Premise, Rule, System, Term, Variable
from fnett.names import fold_name

MOST_BYTES = 4 * 2**20
MOST_RULES = 10_000
METHOD_KEYS = {
    "conjunction": "AndMethod",
    "disjunction": "OrMethod",
    "implication": "ImpMethod",
    "aggregation": "AggMethod",
    "defuzzification": "DefuzzMethod",
}
_SYNONYMS = {"algebraic_product": "prod", "algebraic_sum": "probor"}
_HEDGES: dict[int, float | Literal["extremely"]] = {0: 1.0, 30: "extremely"}
_TERM = re.compile(r"'(.*)'\s*:\s*'(\w+)'\s*,\s*(\[.*\])")
_RULE = re.compile(r"([^(]*)\(([^)]*)\)\s*:\s*([12])")


@dataclass
class _Section:
    source: str
    title: str
    line: int
    entries: dict[str, tuple[int, str]] = field(default_factory=dict)
    """Each value with its line, by its key in lower case. A rule is known by its line."""

    @contextmanager
    def at(self, line: int) -> Iterator[None]:
        """Faults inside name the file and this line."""
        try:
            yield
        except ValidationError as error:
            fault = error.errors()[0]
            cause = " ".join([*map(str, fault["loc"]), fault["msg"].removeprefix("Value error, ")])
            raise InputError(
                f"{self.source}, line {line}: {cause.replace('Input should', 'should')}"
            ) from None
        except ValueError as error:
            raise InputError(f"{self.source}, line {line}: {error}") from None

    def entry(self, key: str) -> tuple[int, str]:
        if key.lower() not in self.entries:
            raise InputError(f"{self.source}, line {self.line}: [{self.title}] has no {key}")
        return self.entries[key.lower()]

    def text(self, key: str) -> str:
        return self.entry(key)[1].removeprefix("'").removesuffix("'")

    def count(self, key: str, least: int = 1) -> int:
        line, text = self.entry(key)
        with self.at(line):
            if not (text.isdecimal() and least <= int(text) <= MOST_RULES):
                raise ValueError(f"{key} should be from {least} to {MOST_RULES:,}, not {quoted(text)}")
        return int(text)


def read_fis(text: str, source: str) -> System:
    """The system in a file's text. `source` names the file in errors."""
    if len(text) > MOST_BYTES:
        raise InputError(f"{source} is larger than the limit of {MOST_BYTES // 2**20} MB")
    sections = _sections(text, source)

    def section(title: str) -> _Section:
        if title.lower() not in sections:
            raise InputError(f"{source} has no [{title}], which a .fis file needs")
        return sections[title.lower()]

    head = section("System")
    kind, count = head.text("Type").lower(), head.count("NumInputs")
    with head.at(head.entry("Type")[0]):
        if kind not in ("mamdani", "sugeno"):
            raise ValueError(f"the type should be mamdani or sugeno, not {quoted(kind)}")
    inputs = [_variable(section(f"Input{place + 1}")) for place in range(count)]
    outputs = [
        _variable(section(f"Output{place + 1}"), count if kind == "sugeno" else None)
        for place in range(head.count("NumOutputs"))
    ]
    rules = []
    for line, rule in section("Rules").entries.values():
        with head.at(line):
            rules.append(_rule(rule, inputs, outputs, kind == "sugeno"))
    declared = head.count("NumRules")
    with head.at(head.entry("NumRules")[0]):
        if len(rules) != declared:
            raise ValueError(f"NumRules is {declared}, but [Rules] has {len(rules)}")
    methods = {name: head.text(key).lower() for name, key in METHOD_KEYS.items()}
    name = head.text("Name")
    with head.at(head.line):
        for variables in (inputs, outputs):
            if len({fold_name(variable.name) for variable in variables}) < len(variables):
                raise ValueError("two inputs or two outputs have the same name")
        system = System.model_validate(
            {"name": name, "inputs": inputs, "outputs": outputs, "rules": rules}
            | {key: _SYNONYMS.get(method, method) for key, method in methods.items()}
        )
        if system.is_sugeno != (kind == "sugeno"):
            raise ValueError(f"{system.defuzzification} is no DefuzzMethod for a {kind} system")
    return system


def note_dialect(system: System, source: str) -> None:
    """Tell the user where the programs that write these files disagree."""
    clauses = (clause for rule in system.rules for clause in (*rule.premise.clauses(), *rule.conclusions))
    if any(clause.hedge == "extremely" for clause in clauses):
        log.warning(
            '%s has the hedge "extremely", read as in fuzzylite. Octave cubes the degree instead.', source
        )


def _sections(text: str, source: str) -> dict[str, _Section]:
    sections: dict[str, _Section] = {}
    current = _Section(source, "", 1)
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        if title := re.fullmatch(r"\[(\w+)\]", line):
            current = sections[title[1].lower()] = _Section(source, title[1], number)
        elif line and not line.startswith(("%", "#")):
            key, _, value = (
                (str(number), "", line) if current.title.lower() == "rules" else line.partition("=")
            )
            current.entries[key.strip().lower()] = number, value.strip()
    return sections


def _numbers(text: str) -> list[float]:
    try:
        numbers = [float(part) for part in text.strip("[]").replace(",", " ").split()]
    except ValueError:
        raise ValueError(f"{quoted(text)} should hold numbers") from None
    if not all(abs(number) <= LARGEST for number in numbers):
        raise ValueError(f"{quoted(text)} should hold numbers within ±{LARGEST:g}")
    return numbers


def _variable(section: _Section, sugeno_inputs: int | None = None) -> Variable:
    terms = []
    for place in range(section.count("NumMFs", least=0)):
        line, text = section.entry(f"MF{place + 1}")
        with section.at(line):
            terms.append(_term(text, sugeno_inputs))
    line, text = section.entry("Range")
    with section.at(line):
        ends = _numbers(text)
        if len(ends) != 2 or ends[0] > ends[1] or (ends[0] == ends[1] and sugeno_inputs is None):
            raise ValueError(f"the range should be [least greatest], not {quoted(text)}")
    return Variable(name=section.text("Name"), range=(ends[0], ends[1]), terms=tuple(terms))


def _term(text: str, sugeno_inputs: int | None) -> Term:
    if not (match := _TERM.fullmatch(text)):
        raise ValueError(f"a set is written as 'low':'trimf',[0 1 2], not {quoted(text)}")
    name, shape, parameters = match[1], match[2].lower(), _numbers(match[3])
    if (shape in SUGENO_SHAPES) != (sugeno_inputs is not None):
        raise ValueError("the outputs of a sugeno system, and nothing else, are constant or linear")
    if sugeno_inputs is None:
        count = len(SHAPES[shape].roles) if shape in SHAPES else len(parameters)
    else:
        count = 1 if shape == "constant" else sugeno_inputs + 1
    # Early versions of MATLAB pad the parameters with zeros.
    if len(parameters) < count or any(parameters[count:]) or not count:
        raise ValueError(f"{shape} takes {count} parameters, not {len(parameters)}")
    return Term(name=name, shape=shape, parameters=tuple(parameters[:count]))


def _rule(text: str, inputs: list[Variable], outputs: list[Variable], sugeno: bool) -> Rule:
    match = _RULE.fullmatch(text)
    codes, weights = (_numbers(match[1]), _numbers(match[2])) if match else ([], [])
    if not match or len(codes) != len(inputs) + len(outputs) or len(weights) != 1:
        form = f"{' '.join('1' * len(inputs))}, {' '.join('1' * len(outputs))} (1) : 1"
        raise ValueError(f"a rule of this system is written as {quoted(form)}, not {quoted(text)}")
    conclusions = _clauses(codes[len(inputs) :], outputs)
    if sugeno and any(clause.negated or clause.hedge != 1 for clause in conclusions):
        raise ValueError("a conclusion of a sugeno system takes no NOT and no hedge")
    premise = Premise(
        parts=_clauses(codes[: len(inputs)], inputs), connective="or" if match[3] == "2" else "and"
    )
    return Rule(premise=premise, conclusions=conclusions, weight=weights[0])


def _clauses(codes: list[float], variables: list[Variable]) -> tuple[Clause, ...]:
    """A code counts sets from 1, and a minus is NOT. Octave's decimals are a hedge: 2.2 squares set 2."""
    clauses = []
    for place, (code, variable) in enumerate(zip(codes, variables, strict=True)):
        term, hedge = divmod(round(100 * abs(code)), 100)
        if term > len(variable.terms):
            raise ValueError(f"{variable.name!r} has no set {term}")
        if term:
            power = _HEDGES.get(hedge, hedge / 10)
            clauses.append(Clause(variable=place, term=term - 1, negated=code < 0, hedge=power))
    return tuple(clauses)


def loosely_named(name: str, known: Sequence[str], lack: str) -> int:
    """The place of a name from another program, which may have dropped its spaces and punctuation."""
    for form in (str, fold_name, lambda text: "".join(filter(str.isalnum, fold_name(text)))):
        places = [place for place, other in enumerate(known) if form(other) == form(name)]
        if len(places) == 1:
            return places[0]
    raise InputError(f"{lack} {name!r}: {suggest(name, known)}")
