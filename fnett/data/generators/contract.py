"""What a spec's `data.generator` names."""

from abc import abstractmethod
from typing import Any, ClassVar

import pandas as pd

from fnett.options import Options


class Generator(Options):
    """Synthetic data. The same options give the same rows, so one that draws has its own `seed`.

    A test set's generator takes the training generator's options, with those that `split.test` changes.
    """

    name: ClassVar[str]

    @abstractmethod
    def generate(self) -> pd.DataFrame:
        """The table as a user could have typed it: numbers, or text for classes and fuzzy cells."""

    @abstractmethod
    def layout(self) -> dict[str, Any]:
        """The `data` keys that describe the table, such as `targets`, used where the spec gives none."""
