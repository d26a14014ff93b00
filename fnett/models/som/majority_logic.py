"""The receiver that the networks are measured against."""

import numpy as np

from fnett.models.contract import Fit, OnStep, Trainer
from fnett.models.som.receiver import Receiver, Signals


class MajorityLogic(Trainer[Signals]):
    """Decides on the row of the received matrix that has most entries lit. It learns nothing."""

    name = "majority-logic"
    model_type = Receiver

    def fit(self, data: Signals, rng: np.random.Generator, on_step: OnStep) -> Fit[Receiver]:
        rows = np.arange(data.channel.q)
        model = Receiver(
            weights=np.eye(len(rows)), chips=data.channel.l, messages=rows, units=rows, kind="fixed"
        )
        return Fit(model, "nothing to train")
