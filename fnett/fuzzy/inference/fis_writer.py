"""Writing a system as a .fis file that MATLAB, Octave and fuzzylite read, or saying why none can hold it."""

import re
from collections.abc import Iterable

from fnett.errors import InputError
from fnett.fuzzy.inference.fis_reader import METHOD_KEYS
from fnett.fuzzy.inference.system import Clause, Premise, Rule, System, Term, Variable

_EVERYTHING = Term(name="anything", shape="trapmf", parameters=(-2e30, -1e30, 1e30, 2e30))
"""The condition of a rule that always holds, as the format has no rule without one."""
_KEYWORDS = ("if", "is", "then", "and", "or", "not", "with", "any", "very", "seldom", "somewhat", "extremely")
"""fuzzylite turns rules into sentences, in which these cannot be names."""
_SLANT = 1e-12
"""Octave refuses a vertical flank, so its foot moves out by this share of the range."""
_SHOULDER = 1e6
"""The format cannot clip an input, so a set at the range's end goes on for this many ranges."""


def write_fis(system: System) -> str:
    """The file's text. Signs that some reader cannot take in a name become underscores."""
    terms = [list(variable.terms) for variable in system.inputs]
    rules = [_rule_line(system, rule, place, terms) for place, rule in enumerate(system.rules, 1)]
    methods = {key: getattr(system, name) for name, key in METHOD_KEYS.items()}
    if system.is_sugeno:  # MATLAB always means these, and Octave has to be told
        methods |= {"ImpMethod": "prod", "AggMethod": "sum"}
    lines = [
        "[System]",
        f"Name='{_plain([system.name])[0]}'",
        f"Type='{'sugeno' if system.is_sugeno else 'mamdani'}'",
        "Version=2.0",
        f"NumInputs={len(system.inputs)}",
        f"NumOutputs={len(system.outputs)}",
        f"NumRules={len(rules)}",
        *(f"{key}='{method}'" for key, method in methods.items()),
    ]
    names = iter(_plain(variable.name for variable in (*system.inputs, *system.outputs)))
    for place, (variable, own) in enumerate(zip(system.inputs, terms, strict=True), 1):
        lines += _section(f"Input{place}", next(names), variable, own or [_EVERYTHING])
    for place, variable in enumerate(system.outputs, 1):
        lines += _section(f"Output{place}", next(names), variable, list(variable.terms))
    return "\n".join([*lines, "", "[Rules]", *rules, ""])


def _plain(names: Iterable[str]) -> list[str]:
    taken: dict[str, str] = {}
    for name in names:
        plain = re.sub(r"[^\w-]+", "_", name).strip("_-") or "x"
        plain = f"_{plain}" if plain[0].isdigit() or plain in _KEYWORDS else plain
        while plain.casefold() in taken:
            plain = f"{plain}_{len(taken) + 1}"
        taken[plain.casefold()] = plain
    return list(taken.values())


def _numbers(values: Iterable[float]) -> str:
    return " ".join(repr(float(value) + 0.0).removesuffix(".0") for value in values)


def _section(title: str, name: str, variable: Variable, terms: list[Term]) -> list[str]:
    low, high = variable.range
    ends = (low, high) if low < high else (low - 1, high + 1)
    lines = ["", f"[{title}]", f"Name='{name}'", f"Range=[{_numbers(ends)}]", f"NumMFs={len(terms)}"]
    for place, (term, word) in enumerate(zip(terms, _plain(term.name for term in terms), strict=True), 1):
        if term.shape == "cuts":
            raise InputError(f"a .fis file cannot hold {term.name!r} of {name!r}, which is given by its cuts")
        shape, parameters = _portable(term, *ends, variable.clipped)
        lines.append(f"MF{place}='{word}':'{shape}',[{_numbers(parameters)}]")
    return lines


def _portable(term: Term, low: float, high: float, clipped: bool) -> tuple[str, tuple[float, ...]]:
    if term.shape not in ("trimf", "trapmf", "pimf"):
        return term.shape, term.parameters
    a, b, c, d = term.parameters[:2] + term.parameters[-2:]
    far, slant = _SHOULDER * (high - low), _SLANT * max(high - low, abs(low), abs(high))
    if clipped and b <= low <= c:
        a, b = low - 2 * far, low - far
    if clipped and b <= high <= c:
        c, d = high + far, high + 2 * far
    a, d = min(a, b - slant), max(d, c + slant)
    if term.shape == "pimf":
        return "pimf", (a, b, c, d)
    return ("trimf", (a, b, d)) if b == c else ("trapmf", (a, b, c, d))


def _rule_line(system: System, rule: Rule, number: int, terms: list[list[Term]]) -> str:
    """Sets that the rule needs are added to the inputs' `terms`."""

    def condition(variable: int, term: Term) -> Clause:
        if term not in terms[variable]:
            terms[variable].append(term)
        return Clause(variable=variable, term=terms[variable].index(term))

    premise = rule.premise
    conditions: dict[int, Clause] = {}
    for part in premise.parts or [condition(0, _EVERYTHING)]:
        if isinstance(part, Premise) or premise.negated:
            raise InputError(f"a .fis file cannot hold rule {number}, which has brackets or both AND and OR")
        if part.variable in conditions:
            pair = [_as_sigmoid(clause, terms) for clause in (conditions[part.variable], part)]
            if not (pair[0] and pair[1] and (premise.connective, system.conjunction) == ("and", "prod")):
                name = system.inputs[part.variable].name
                raise InputError(f"a .fis file cannot hold rule {number}, which names {name!r} again")
            both = f"{pair[0].name}_and_{pair[1].name}"
            product = Term(name=both, shape="psigmf", parameters=pair[0].parameters + pair[1].parameters)
            part = condition(part.variable, product)
        conditions[part.variable] = part
    given = _codes(conditions.values(), len(system.inputs), number)
    concluded = _codes(rule.conclusions, len(system.outputs), number)
    return f"{given}, {concluded} ({_numbers([rule.weight])}) : {1 + (premise.connective == 'or')}"


def _as_sigmoid(clause: Clause, terms: list[list[Term]]) -> Term | None:
    term = terms[clause.variable][clause.term]
    if term.shape != "sigmf" or clause.hedge != 1:
        return None
    slope, centre = term.parameters
    return (
        Term(name=f"not_{term.name}", shape="sigmf", parameters=(-slope, centre)) if clause.negated else term
    )


def _codes(clauses: Iterable[Clause], count: int, number: int) -> str:
    codes = ["0"] * count
    for clause in clauses:
        tenths = 30 if clause.hedge == "extremely" else round(10 * clause.hedge)
        if clause.hedge != "extremely" and (
            tenths / 10 != clause.hedge or tenths == 30 or not 0 < tenths < 100
        ):
            raise InputError(f"a .fis file cannot hold the power {clause.hedge:g} in rule {number}")
        hedge = "" if tenths == 10 else f".{tenths:02}"
        codes[clause.variable] = f"{'-' * clause.negated}{clause.term + 1}{hedge}"
    return " ".join(codes)
