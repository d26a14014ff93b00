"""The training procedure that Nguyen and Trinh propose."""

from fnett.families.recurrent.classic import NarxClassic
from fnett.families.recurrent.lags import Lags


class NarxFixedFeedback(NarxClassic):
    """The paper's procedure: the feedback weights LW12 keep their random values, and the rest is trained.

    The network, its starting weights and the solver are those of `narx-classic`.
    """

    name = "narx-fixed-feedback"

    def trained_regressors(self, lags: Lags, inputs: int) -> int:
        return sum(signal < inputs for signal, _ in lags.pairs)
