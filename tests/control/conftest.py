import numpy as np
import pytest

import fnett as package
from fnett.data.generators.plants import OneLinkArm


@pytest.fixture(scope="session")
def trained(tmp_path_factory):
    """trained(frame, trainer, **data) is the model of y, trained on all rows."""

    def train(frame, trainer, **data):
        out = tmp_path_factory.mktemp("control") / "out"
        spec = {"task": "identify", "data": {"targets": ["y"]} | data, "trainers": [trainer]}
        package.run(spec, data=frame, out=out, jobs=1)
        return package.load(out)

    return train


@pytest.fixture(scope="session")
def arm(trained):
    """A model of the simulated one-link arm, from a log with 1% noise."""
    log = OneLinkArm(steps=2000, noise=0.01).generate().assign(time=np.arange(2000) * 0.05)
    return trained(log, {"use": "state-space", "states": 2, "units": 3, "ridge": 2, "networks": 4})
