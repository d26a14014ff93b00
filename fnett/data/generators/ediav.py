"""Synthetic landfills, rated by the EDIAV expert model (O. Duarte, 2005). The real cases are unpublished."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from pydantic import Field

from fnett.data.generators.contract import Generator
from fnett.data.variables import Variable
from fnett.fuzzy import DEFAULT_CUTS, FuzzyArray
from fnett.fuzzy.cells import cell_texts

_FACTOR_WEIGHTS = {
    "surface_water": 20,
    "ground_water": 30,
    "soil": 10,
    "air": 5,
    "ecosystems": 15,
    "health": 15,
    "landscape": 5,
}
_CIRCUMSTANCES = {
    "tyres": 5,
    "industrial_waste": 25,
    "liquid_waste": 30,
    "batteries": 10,
    "pesticides": 10,
    "other_waste": 20,
}
_EVIDENT_IMPACTS = {
    "leachate": 30,
    "tyre_burning": 25,
    "open_burning": 30,
    "vermin": 10,
    "scavenging": 20,
    "permeable_ground": 25,
    "wind_dispersal": 10,
}
# How each treatment scales each factor's impact: about that number, or None for the highest.
_TREATMENTS = {
    "Nada": (1, 1, 1, 1, 1, 1, 1),
    "Quema": (0.75, 0.75, 1, None, None, 1.5, None),
    "Recubrimiento": (None, 1, 1.25, 0.5, None, 0.75, 0.75),
    "Mixto": (1, 1, 1.25, None, None, 0.75, None),
}
_PROBABILITY = {
    "Nula": "trap(0, 0, 0.75, 1.25)",
    "Baja": "tri(0.75, 1.25, 1.75)",
    "Alta": "tri(1.25, 1.75, 2)",
    "Inminente": "tri(1.75, 2, 2)",
}
_VALUE = {
    "Nulo": "trap(0, 0, 1.5, 2.5)",
    "Bajo": "trap(1.5, 2.5, 3.5, 4.5)",
    "Medio": "tri(3.5, 4.5, 5)",
    "Alto": "tri(4.5, 5, 5)",
}
_SIZES = ("Diminuto", "Pequeño", "Mediano", "Grande", "Muy Grande", "Enorme")
_CFIN = {
    "Bajo": "trap(0, 0, 30, 70)",
    "Medio": "trap(30, 70, 80, 120)",
    "Alto": "trap(80, 120, 250, 350)",
    "Muy Alto": "trap(250, 350, 1000, 1000)",
}


def _variables() -> dict[str, dict[str, Any]]:
    """The 34 inputs and CFIN, as a spec declares them."""
    rated = list(_FACTOR_WEIGHTS)[:-1]
    variables: dict[str, dict[str, Any]] = {f"P_{factor}": {"labels": _PROBABILITY} for factor in rated}
    variables |= {f"V_{factor}": {"labels": _VALUE} for factor in rated}
    variables["I_landscape"] = {"labels": {"Ausente": "0", "Presente": "10"}}
    for factor, effects in zip(_FACTOR_WEIGHTS, zip(*_TREATMENTS.values(), strict=True), strict=True):
        cells = [f"tri({m - 0.25:g}, {m:g}, {m + 0.25:g})" if m else "trap(1.5, 1.75, 2, 2)" for m in effects]
        variables[f"T_{factor}"] = {"range": [0, 2], "labels": dict(zip(_TREATMENTS, cells, strict=True))}
    for name, top in (_CIRCUMSTANCES | _EVIDENT_IMPACTS).items():
        variables[name] = {"range": [0, top], "labels": ["Pocos", "Algunos", "Muchos"]}
    return variables | {"size": {"range": [0, 10], "labels": list(_SIZES)}, "CFIN": {"labels": _CFIN}}


def final_coefficient(case: Mapping[str, FuzzyArray]) -> FuzzyArray:
    """CFIN = 0.08 size (10 CUB + 0.05 CT (CS + IE)). No term is negative, so the arithmetic is exact."""
    site = treated = circumstances = 0 * case["size"]
    for factor, weight in _FACTOR_WEIGHTS.items():
        impact = case["I_landscape"] if factor == "landscape" else case[f"P_{factor}"] * case[f"V_{factor}"]
        site = site + 0.1 * weight * impact
        treated = treated + 0.1 * weight * impact * case[f"T_{factor}"]
    for name in _CIRCUMSTANCES | _EVIDENT_IMPACTS:
        circumstances = circumstances + 0.1 * case[name]
    return 0.08 * case["size"] * (10 * site + 0.05 * treated * circumstances)


class Ediav(Generator):
    """Landfills in words, with the expert model's CFIN.

    Each label is half as likely as the one before it, so that most landfills rate low, as the real ones did.
    A landfill has one treatment, and the four are equally likely.
    """

    name: ClassVar[str] = "ediav"

    cases: int = Field(34, ge=1, le=1_000_000)
    """How many landfills."""
    seed: int = Field(0, ge=0)
    """Another seed draws other landfills."""

    def generate(self) -> pd.DataFrame:
        rng = np.random.default_rng(self.seed)
        treatment = rng.integers(len(_TREATMENTS), size=self.cases)
        table, case = {}, {}
        for name, declared in list(_variables().items())[:-1]:
            words = Variable(**declared).words
            odds = 0.5 ** np.arange(len(words.labels))
            drawn = (
                treatment if name.startswith("T_") else rng.choice(len(odds), self.cases, p=odds / odds.sum())
            )
            table[name] = np.array(list(words.labels), dtype=object)[drawn]
            case[name] = words.numbers(DEFAULT_CUTS)[drawn]
        return pd.DataFrame(table | {"CFIN": cell_texts(final_coefficient(case))})

    def layout(self) -> dict[str, Any]:
        return {"targets": ["CFIN"], "variables": _variables()}
