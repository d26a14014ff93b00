"""What all trainers of dynamic models share."""

from fnett.data.records import Records
from fnett.data.scaling import Scaler
from fnett.interfaces.trainer import Trainer


class DynamicTrainer(Trainer[Records]):
    task = "identify"

    def prepare(self) -> None:
        import scipy.linalg.lapack  # noqa: F401

        from fnett.families.recurrent import kernels  # noqa: F401


def standardise(records: Records) -> tuple[Scaler, Records]:
    scaler = Scaler.standard(records.values)
    return scaler, records.scaled(scaler)
