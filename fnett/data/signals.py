"""What an FH-CDMA receiver learns from."""

from dataclasses import dataclass, replace
from typing import Self

from fnett.arrays import Floats, Ints
from fnett.data.generators.fh_cdma import FhCdma


@dataclass(frozen=True)
class Signals:
    channel: FhCdma
    patterns: Floats
    """(rows, q l): clean matrices, row by row."""
    messages: Ints
    simulated: bool = False
    """Whether a receiver is scored on the channel's simulation instead of the patterns."""
    groups: None = None

    def __len__(self) -> int:
        return self.channel.messages if self.simulated else len(self.messages)

    def take(self, rows: Ints) -> Self:
        return replace(self, patterns=self.patterns[rows], messages=self.messages[rows])
