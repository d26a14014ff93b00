"""The receiver that the networks are measured against."""

import numpy as np

from fnett.data.signals import Signals
from fnett.families.som.receiver import Receiver
from fnett.interfaces.trainer import Fit, OnStep, Trainer


class MajorityLogic(Trainer[Signals]):
    """Decides on the row of the received matrix that has most entries lit. It learns nothing."""

    name = "majority-logic"
    task = "decode"

    def fit(self, data: Signals, rng: np.random.Generator, on_step: OnStep) -> Fit[Receiver]:
        rows = np.arange(data.channel.q)
        model = Receiver(
            weights=np.eye(len(rows)), chips=data.channel.l, messages=rows, units=rows, source="fixed"
        )
        return Fit(model, "nothing to train")
