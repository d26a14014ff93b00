"""Frequency-hopped multilevel FSK: the patterns that a receiver learns, and the channel that tests it."""

import math
from collections.abc import Iterator
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from fnett.arrays import Bools, Ints
from fnett.data.generators import galois
from fnett.data.generators.contract import Generator

MAX_PATTERN_CELLS = 2**25
_BLOCK_CELLS = 2**19


class FhCdma(Generator):
    """An FH-CDMA system. Its table holds a pattern for each message m: row m of the q x l matrix, lit."""

    name = "fh-cdma"

    q: int = Field(7, ge=2, le=1024)
    """Frequencies, and so messages."""
    l: int = Field(3, ge=1, le=128)  # noqa: E741 (the letter that the literature uses)
    """Chips in which each message is sent."""
    users: int = Field(2, ge=1, le=10_000)
    """Users sending at once, the one who is decoded included."""
    addresses: Literal["modulo", "einarsson"] = "modulo"
    """Random addresses added modulo q, or Einarsson's over GF(q), whose words share at most one chip."""
    false_alarm: float = Field(0.0, ge=0, le=1)
    """The chance that noise lights an entry."""
    deletion: float = Field(0.0, ge=0, le=1)
    """The chance that a tone is missed."""
    snr_db: float | None = Field(None, ge=-50, le=200)
    """The mean signal-to-noise ratio under Rayleigh fading, which then sets both of those chances."""
    threshold: float = Field(2.75, gt=0, le=100)
    """The detectors' threshold under fading, in deviations of the noise."""
    messages: int = Field(100_000, ge=1, le=10**10)
    """Messages simulated to test a receiver."""
    seed: int = Field(0, ge=0)
    """Seeds the simulation, so that every receiver meets the same messages."""

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        if self.q**2 * self.l > MAX_PATTERN_CELLS:
            raise ValueError(f"q x q x l is {self.q**2 * self.l:,}, over the limit of {MAX_PATTERN_CELLS:,}")
        if self.snr_db is not None and (self.false_alarm or self.deletion):
            raise ValueError("snr_db sets false_alarm and deletion, so give either it or them")
        if self.addresses == "einarsson":
            if not galois.has_field(self.q):
                raise ValueError(f"einarsson addresses need q to be a prime or a power of two, not {self.q}")
            if self.l >= self.q or self.users > self.q:
                raise ValueError(f"einarsson addresses need l under q and at most q users, and q is {self.q}")
        return self

    @property
    def detector_errors(self) -> tuple[float, float]:
        """pF and pD. Under fading, pF = exp(-b^2 / 2) and pD = 1 - exp(-b^2 / (2 (1 + snr)))."""
        if self.snr_db is None:
            return self.false_alarm, self.deletion
        energy = self.threshold**2 / 2
        return math.exp(-energy), -math.expm1(-energy / (1 + 10 ** (self.snr_db / 10)))

    @property
    def entries(self) -> list[str]:
        """The columns of a matrix, row by row."""
        return [f"f{row}_c{chip}" for row in range(self.q) for chip in range(self.l)]

    def generate(self) -> pd.DataFrame:
        patterns = np.repeat(np.eye(self.q, dtype=np.int16), self.l, axis=1)
        table = np.column_stack([patterns, np.arange(self.q, dtype=np.int16)])
        return pd.DataFrame(table, columns=[*self.entries, "message"])

    def layout(self) -> dict[str, Any]:
        return {"targets": ["message"]}

    def _add(self, first: np.ndarray, second: np.ndarray, sign: int) -> np.ndarray:
        """first + sign second, in GF(2^k) for Einarsson's addresses where q = 2^k, and else modulo q."""
        if self.addresses == "einarsson" and galois.is_power_of_two(self.q):
            total: np.ndarray = first ^ second
        else:
            total = first + sign * second
            total -= total // self.q * self.q  # several times quicker than %
        return total

    def hop(self, addresses: np.ndarray, messages: np.ndarray) -> np.ndarray:
        """(..., l): the frequencies sent, for addresses (..., l) and messages (...)."""
        return self._add(addresses, messages[..., None], 1)

    def dehop(self, words: np.ndarray, address: np.ndarray) -> Bools:
        """(n, q, l): what the words (n, users, l) light in the matrix of the user at `address` (n, l)."""
        count = len(words)
        rows = self._add(words, address[:, None], -1)
        first_row = np.arange(count)[:, None, None] * (self.q * self.l) + np.arange(self.l)
        lit = np.zeros(count * self.q * self.l, dtype=bool)
        lit[np.multiply(rows, self.l, dtype=np.int64) + first_row] = True
        return lit.reshape(count, self.q, self.l)

    def _draw_addresses(self, count: int, rng: np.random.Generator) -> np.ndarray:
        if self.addresses == "modulo":
            return rng.integers(self.q, size=(count, self.users, self.l), dtype=np.int16)
        distinct = rng.permuted(np.tile(np.arange(self.q), (count, 1)), axis=1)[:, : self.users]
        return galois.einarsson_addresses(self.q, self.l).astype(np.int16).take(distinct, axis=0)

    def _detect(self, lit: Bools, sent: Ints, rng: np.random.Generator) -> Bools:
        """Goodman's detectors: the user's tone shows unless deleted, any other entry also by false alarm."""
        false_alarm, deletion = self.detector_errors
        if not (false_alarm or deletion):
            return lit
        luck = rng.random(lit.shape, dtype=np.float32)
        seen: Bools = (luck < false_alarm) | (lit & (luck < 1 - deletion * (1 - false_alarm)))
        own = np.arange(len(sent)), sent
        seen[own] = luck[own] < 1 - deletion
        return seen

    def simulate(self) -> Iterator[tuple[Ints, Bools]]:
        """Blocks of one user's messages (n,) and received matrices (n, q l). Each draws new addresses."""
        rng = np.random.default_rng(self.seed)
        block = max(_BLOCK_CELLS // (max(self.q, self.users) * self.l), 1)
        for done in range(0, self.messages, block):
            count = min(block, self.messages - done)
            addresses = self._draw_addresses(count, rng)
            messages = rng.integers(self.q, size=(count, self.users), dtype=np.int16)
            lit = self.dehop(self.hop(addresses, messages), addresses[:, 0])
            sent = messages[:, 0].astype(np.int64)
            yield sent, self._detect(lit, sent, rng).reshape(count, -1)
