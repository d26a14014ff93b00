"""Recovering one user's messages from the received matrices of an FH-CDMA system."""

from dataclasses import replace
from typing import Self

import numpy as np
import pandas as pd

from fnett.data.generators import fh_cdma_theory as theory
from fnett.data.generators.fh_cdma import FhCdma
from fnett.data.signals import Signals
from fnett.data.source import Source
from fnett.data.table import Table
from fnett.errors import InputError
from fnett.interfaces.decoder import Decoder
from fnett.numerics.proportion import wilson_interval
from fnett.tasks.contract import Evaluation, PredictOptions, Score, Task

KEPT_MESSAGES = 1000  # of a simulation's decisions, so that memory does not grow with their number


def _channel(source: Source) -> FhCdma:
    channel = source.spec.generator
    if not isinstance(channel, FhCdma):
        raise InputError("decode takes its data from a generator: data: {generator: {name: fh-cdma}}.")
    if (list(source.inputs), source.targets, len(source.table)) != (channel.entries, ("message",), channel.q):
        raise InputError("decode learns from all the patterns, so its data takes no inputs, targets or rows.")
    return channel


def _closed_forms(channel: FhCdma) -> dict[str, float]:
    """Goodman's formula, and the best known: it is exact if nothing is deleted, and else Goodman's again."""
    if channel.addresses != "modulo":
        return {}
    system = channel.q, channel.l, channel.users
    false_alarm, deletion = channel.detector_errors
    goodman = theory.goodman_word_error(*system, false_alarm, deletion)
    best = goodman if deletion else theory.exact_word_error(*system, false_alarm)
    return {
        "closed_form_word_error": best,
        "closed_form_bit_error": theory.bit_error(channel.q, best),
        "goodman_bit_error": theory.bit_error(channel.q, goodman),
    }


class DecodeTask(Task[Signals, Decoder]):
    name = "decode"
    scores = (
        Score("word_error", "share of messages decoded wrongly"),
        Score("bit_error", "share of bits that are wrong: q / (2 (q - 1)) of the word error"),
    )

    q: int

    @classmethod
    def for_source(cls, source: Source) -> Self:
        return cls(inputs=source.inputs, targets=source.targets, q=_channel(source).q)

    def read(self, source: Source) -> Signals:
        messages = source.table.numbers(self.targets)[:, 0].astype(np.int64)
        return Signals(_channel(source), source.table.numbers(self.inputs), messages)

    def own_test(self, rows: Signals) -> Signals:
        return replace(rows, simulated=True)

    def evaluate(self, model: Decoder, data: Signals, warmup: int | None) -> Evaluation:
        blocks = data.channel.simulate() if data.simulated else [(data.messages, data.patterns)]
        errors, kept = 0, np.empty((0, 2), dtype=np.int64)
        for sent, received in blocks:
            decided = model.decide(received)
            errors += int(np.count_nonzero(decided != sent))
            if room := KEPT_MESSAGES - len(kept):
                kept = np.vstack([kept, np.column_stack([decided, sent])[:room]])
        word_error = errors / len(data)
        scores = {"word_error": word_error, "bit_error": theory.bit_error(self.q, word_error)}
        if data.simulated:
            interval = wilson_interval(word_error, len(data)).tolist()
            for end, rate in zip(("low", "high"), interval, strict=True):
                scores |= {f"word_error_{end}": rate, f"bit_error_{end}": theory.bit_error(self.q, rate)}
            scores |= _closed_forms(data.channel)
        return Evaluation(scores, pd.DataFrame(kept, columns=["message", "message_true"]))

    def predict(self, model: Decoder, table: Table, options: PredictOptions) -> pd.DataFrame:
        matrices = table.numbers(self.inputs)
        if (neither := (matrices != 0) & (matrices != 1)).any():
            row, entry = divmod(int(neither.argmax()), len(self.inputs))
            raise table.error(row, self.inputs[entry], f"an entry is 0 or 1, not {matrices[row, entry]:g}")
        return pd.DataFrame({"message": model.decide(matrices)})
