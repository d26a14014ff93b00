"""Models that recover messages from the received matrices of an FH-CDMA system."""

from abc import abstractmethod

import numpy as np

from fnett.arrays import Ints
from fnett.interfaces.model import Model


class Decoder(Model):
    @abstractmethod
    def decide(self, matrices: np.ndarray) -> Ints:
        """The messages of received matrices, (n, q l)."""
