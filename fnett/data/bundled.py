"""The experiments and data that come with fnett."""

from pathlib import Path

_PACKAGE = Path(__file__).parent.parent
BUNDLED = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent
"""The folder that holds `experiments/` and `data/`: inside a wheel, or the top of a checkout."""
