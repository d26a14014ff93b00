"""Runs each contender in a process of its own, pinned to one core, and prints a Markdown table.

python -m benchmarks [FAMILY [WORDS OF A JOB]]
"""

import importlib
import json
import os
import subprocess
import sys

FAMILIES = ("fuzzy", "expert", "sugeno", "rules", "som", "recurrent", "stepping", "runner")
THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS")


def measure(python, contender):
    command = [python, "-m", "benchmarks.measure", contender.__module__, contender.__name__]
    environment = os.environ | dict.fromkeys(THREAD_LIMITS, "1") | {"FNETT_PYTHON": sys.executable}
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{contender.__name__}: {done.stderr.strip().splitlines()[-1]}")
    return json.loads(done.stdout.splitlines()[-1])


def line(job, name, result, ratio="", goal=""):
    seconds, quality, megabytes = result
    figures = ", ".join(f"{figure:.4g}" for figure in quality)
    print(f"| {job} | {name} | {seconds:.3g} | {figures} | {megabytes:.0f} | {ratio} | {goal} |", flush=True)


def compare(row):
    ours = measure(sys.executable, row.fnett)
    line(f"{row.job} ({row.quality})", "fnett", ours)
    for peer in row.peers:
        theirs = measure(
            f".venv-{peer.environment}/bin/python" if peer.environment else sys.executable, peer.run
        )
        ratio = theirs[0] / ours[0]
        goal = "" if peer.goal is None else f"{peer.goal:g}x, {'met' if ratio >= peer.goal else 'missed'}"
        line("", peer.name, theirs, f"{ratio:.3g}x", goal)


def main(family=None, words=""):
    print("| job (quality) | package | seconds | quality | peak MB | fnett is faster by | goal |")
    print("|---|---|--:|--:|--:|--:|---|")
    failures = []
    for name in [family] if family else FAMILIES:
        for row in importlib.import_module(f"benchmarks.{name}").ROWS:
            try:
                if words in row.job:
                    compare(row)
            except RuntimeError as error:
                failures.append(f"{row.job}: {error}")
    sys.exit("\n".join(failures) or None)


if __name__ == "__main__":
    main(*sys.argv[1:])
