"""Runs one contender on one core and prints its seconds, quality and the process's peak megabytes."""

import importlib
import json
import os
import resource
import sys

if __name__ == "__main__":
    sys.path.append(sys.path.pop(0))  # an installed fnett, such as the last release, comes before this one
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    seconds, quality = getattr(importlib.import_module(sys.argv[1]), sys.argv[2])()
    figures = quality if isinstance(quality, tuple) else (quality,)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(f"\n{json.dumps([float(seconds), [float(figure) for figure in figures], peak])}")
