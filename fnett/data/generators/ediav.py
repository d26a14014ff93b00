"""Synthetic landfills, rated by the EDIAV expert model (O. Duarte, 2005). The real cases are unpublished."""

import functools
from typing import Any, ClassVar

import numpy as np
import pandas as pd
import yaml
from pydantic import Field

from fnett.data.bundled import BUNDLED
from fnett.data.generators.contract import Generator
from fnett.data.variables import Variable
from fnett.fuzzy import DEFAULT_CUTS, FuzzyArray
from fnett.fuzzy.cells import cell_texts
from fnett.fuzzy.formula.parser import parse_equations

_CASES_IN_A_BLOCK = 2000


@functools.cache
def _spec() -> Any:
    """The model is written once, in the spec that users can copy."""
    return yaml.safe_load((BUNDLED / "experiments" / "ediav-formula.yaml").read_text(encoding="utf-8"))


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
        rng, data = np.random.default_rng(self.seed), _spec()["data"]
        words = {name: Variable(**data["variables"][name]).words for name in data["inputs"]}
        treatment = rng.integers(len(words["T_soil"].labels), size=self.cases)
        drawn = {}
        for name, own in words.items():
            odds = 0.5 ** np.arange(len(own.labels))
            drawn[name] = (
                treatment if name.startswith("T_") else rng.choice(len(odds), self.cases, p=odds / odds.sum())
            )

        graph, nodes = parse_equations(_spec()["trainers"][0]["equations"], list(words))
        numbers, ratings = {name: own.numbers(DEFAULT_CUTS) for name, own in words.items()}, []
        for rows in np.array_split(np.arange(self.cases), -(-self.cases // _CASES_IN_A_BLOCK)):
            cases = FuzzyArray.stack([numbers[name][drawn[name][rows]] for name in words], axis=1)
            ratings += cell_texts(
                FuzzyArray.nearest(*graph.cuts([nodes["CFIN"]], cases.lower, cases.upper))[:, 0]
            )
        table = {name: np.array(list(words[name].labels), dtype=object)[drawn[name]] for name in words}
        return pd.DataFrame(table | {"CFIN": ratings})

    def layout(self) -> dict[str, Any]:
        return {key: _spec()["data"][key] for key in ("targets", "variables")}
