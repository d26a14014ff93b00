"""What each column of a model's input stands for, and how it reads in words."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Feature:
    """A number as the table has it, or an indicator: 1 where an input has some category or a gap, else 0."""

    input: str
    kind: Literal["number", "category", "gap"] = "number"
    level: str = ""
    """Of an indicator: the category, or "missing"."""
    opposite: str | None = None
    """The other category, where there are only two."""

    @property
    def is_indicator(self) -> bool:
        return self.kind != "number"

    @property
    def name(self) -> str:
        """As a term of an equation. Brackets are 1 where their statement is true, and else 0."""
        return f"[{self.statement()}]" if self.is_indicator else self.input

    def statement(self, true: bool = True) -> str:
        """What an indicator says where it is 1, or where it is 0, as in "sex is female"."""
        level = self.level if true else self.opposite or f"not {self.level}"
        return f"{self.input} is {level}"


def numeric_features(names: Iterable[str]) -> tuple[Feature, ...]:
    return tuple(map(Feature, names))
