"""What the trainers of networks on lagged signals share."""

from fnett.data.records import Records
from fnett.families.recurrent.lags import Lags, LagsOption
from fnett.families.recurrent.trainer import DynamicTrainer


class LaggedTrainer(DynamicTrainer):
    lags: LagsOption = "auto"
    """The past values to use. An order n is lags 1 to n of each target and 0 to n of each input; a list such
    as [1, 2] serves for all columns; {u: [0, 1], y: [1, 2]} gives each column its own."""

    def check(self, data: Records) -> None:
        self.least_lags(data)

    def least_lags(self, data: Records) -> Lags:
        """The lags that were given, or else the first order, checked against the records."""
        return Lags.given(1 if self.lags == "auto" else self.lags, data)
