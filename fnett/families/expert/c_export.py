"""A rule base in C. It follows `inference.engine` and `extremes` step by step, and so gives their numbers."""

import re
from functools import reduce
from pathlib import Path

import numpy as np

from fnett import c99
from fnett.arrays import Floats
from fnett.families.expert.rule_text import rule_text
from fnett.fuzzy import extremes
from fnett.fuzzy.inference.engine import quadrature
from fnett.fuzzy.inference.system import Clause, Premise, System, Term

_LIBRARY = Path(__file__).with_name("inference.c")
_SEARCH = Path(__file__).with_name("extremes.c")


def c_rule_base(system: System, cuts: int, densities: Floats, shrinks: int) -> str:
    own = _strengths(system) + "".join(_output(system, place) for place in range(len(system.outputs)))
    cases = "".join(
        f"    if (output == {place}) return output{place}(s{', x' * system.is_sugeno});\n"
        for place in range(len(system.outputs))
    )
    own += (
        "\n/* One output for crisp inputs, or NAN where no rule speaks of it. */\n"
        "static double infer(const double *x, int output)\n"
        f"{{\n    double s[RULES];\n    strengths(x, s);\n{cases}    return NAN;\n}}\n\n"
    )
    sizes = c99.sizes(
        INPUTS=len(system.inputs), OUTPUTS=len(system.outputs), RULES=len(system.rules), CUTS=cuts
    )
    sizes += c99.sizes(
        SHRINK=extremes.SHRINK,
        SHRINKS=shrinks,
        MOST_MOVES=extremes.MOST_MOVES,
        DIAGONAL_AXES=extremes.MOST_DIAGONAL_AXES,
    )
    most_points = extremes.most_points(np.arange(len(system.inputs) + 1))
    constants = c99.constants(tie=extremes.TIE, densities=densities, most_points=most_points)
    return sizes + constants + "\n" + _with_library(own) + _SEARCH.read_text(encoding="ascii")


def _with_library(code: str) -> str:
    """The code after the functions that it calls, as an unused one is a compiler's warning."""
    for function in reversed(_LIBRARY.read_text(encoding="ascii").strip().split("\n\n")[1:]):
        name = re.findall(r"static double (\w+)\(", function)[0]
        if re.search(rf"\b{name}\(", re.sub(r"/\*.*?\*/", "", code, flags=re.DOTALL)):
            code = f"{function}\n\n{code}"
    return code


def _call(name: str, *arguments: str | float) -> str:
    return f"{name}({', '.join(x if isinstance(x, str) else c99.number(x) for x in arguments)})"


def _membership(term: Term, x: str) -> str:
    if term.shape == "cuts":
        ends = ", ".join(map(c99.number, term.parameters))
        return _call("cutsmf", x, f"(const double[]){{{ends}}}", str(len(term.parameters) // 2))
    return _call(term.shape, x, *term.parameters)


def _degree(clause: Clause, membership: str) -> str:
    if clause.hedge == "extremely":
        membership = _call("intensified", membership)
    elif clause.hedge != 1:
        membership = _call("pow", membership, clause.hedge)
    return f"(1 - {membership})" if clause.negated else membership


def _strengths(system: System) -> str:
    joins = {"and": f"t_{system.conjunction}", "or": f"s_{system.disjunction}"}

    def degree(part: Clause | Premise) -> str:
        if isinstance(part, Clause):
            return _degree(part, f"m{part.variable}_{part.term}")
        degrees = [degree(inner) for inner in part.parts] or ["1"]
        joined = reduce(lambda a, b: _call(joins[part.connective], a, b), degrees)
        return f"(1 - {joined})" if part.negated else joined

    lines = []
    used = {(clause.variable, clause.term) for rule in system.rules for clause in rule.premise.clauses()}
    for place, term in sorted(used):
        variable = system.inputs[place]
        x = _call("clipped", f"x[{place}]", *variable.range) if variable.clipped else f"x[{place}]"
        lines.append(f"const double m{place}_{term} = {_membership(variable.terms[term], x)};\n")
    for place, rule in enumerate(system.rules):
        lines.append(c99.comment(rule_text(system, rule)))
        lines.append(f"s[{place}] = {c99.number(rule.weight)} * {degree(rule.premise)};\n")
    body = "".join(f"    {line}" for line in lines or [""]) + "    (void)x;\n" * (not used)
    return f"static void strengths(const double *x, double *s)\n{{\n{body}}}\n"


def _output(system: System, place: int) -> str:
    terms, concluded = system.outputs[place].terms, system.concluding(place)
    if system.is_sugeno:
        lines = np.array([system.coefficients(terms[clause.term]) for _, clause in concluded])
        tables = c99.array(f"rules{place}", [rule for rule, _ in concluded]) + c99.array(
            f"lines{place}", lines
        )
        result = _call(system.defuzzification, "s", "x", f"rules{place}", f"lines{place}", str(len(lines)))
        head = f"static double output{place}(const double *s, const double *x)"
        return f"\n{tables}\n{head}\n{{\n    return {result};\n}}\n"
    nodes, widths = quadrature(system.outputs[place])
    steps = []
    for rule, clause in concluded:
        members = _degree(clause, _membership(terms[clause.term], f"nodes{place}[n]"))
        joined = _call(
            f"s_{system.aggregation}", "d[n]", _call(f"t_{system.implication}", f"s[{rule}]", members)
        )
        steps.append(f"        if (s[{rule}] > 0) d[n] = {joined};\n")
    result = _call(system.defuzzification, "d", f"nodes{place}", f"widths{place}", str(len(nodes)))
    return (
        f"\n{c99.array(f'nodes{place}', nodes)}{c99.array(f'widths{place}', widths)}\n"
        f"static double output{place}(const double *s)\n{{\n    double d[{len(nodes)}] = {{0}};\n"
        f"    for (int n = 0; n < {len(nodes)}; n++) {{\n{''.join(steps)}    }}\n    return {result};\n}}\n"
    )
