"""Two of MATLAB's example systems on 100,000 crisp rows. pyfuzzylite reads no .fis file, but ships both."""

import os
from pathlib import Path

import numpy as np

from benchmarks.rows import Peer, Row, timed

ROW_COUNT = 100_000
RANGES = {"shower": [20, 1], "slcp": [0.3, 1, 3, 3]}


def rows(name):
    return np.random.default_rng(0).uniform(-1, 1, (ROW_COUNT, len(RANGES[name]))) * RANGES[name]


def ours(name):
    import pandas as pd

    import fnett

    model = fnett.load(Path(os.environ.get("FNETT_DATA", "data")) / "fis" / f"{name}.fis")
    table = pd.DataFrame(rows(name), columns=model.inputs)
    seconds, answers = timed(lambda: model.predict(table), 5)
    return seconds, np.abs(answers.to_numpy()).mean()


def theirs(engine, inputs):
    """With as many steps in a centroid as fnett has, and in the blocks of rows that suit it best."""
    for output in engine.output_variables:
        if hasattr(output.defuzzifier, "resolution"):
            output.defuzzifier.resolution = 400

    def answers(size):
        found = []
        for start in range(0, len(inputs), size):
            engine.input_values = inputs[start : start + size]
            engine.process()
            found.append(engine.output_values)
        return np.vstack(found)

    runs = [timed(lambda size=size: answers(size), 2) for size in (500, 5000, 25_000)]
    return min(seconds for seconds, _ in runs), np.abs(runs[0][1]).mean()


def shower():
    return ours("shower")


def slcp():
    return ours("slcp")


def fuzzylite_shower():
    from fuzzylite.examples.mamdani.matlab.shower import Shower

    return theirs(Shower().engine, rows("shower"))


def fuzzylite_slcp():
    from fuzzylite.examples.takagi_sugeno.matlab.slcp import Slcp

    return theirs(Slcp().engine, rows("slcp"))


ROWS = tuple(
    Row(job, "mean size of the answers", own, (Peer("pyfuzzylite", peer, 10, "fuzzylite"),))
    for job, own, peer in (
        ("A Mamdani .fis system, shower, on 100,000 rows", shower, fuzzylite_shower),
        ("A Sugeno .fis system, slcp, on 100,000 rows", slcp, fuzzylite_slcp),
    )
)
