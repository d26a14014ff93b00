"""What tests/test_contract.py needs to know of this family."""

from pathlib import Path

_RULES = [
    "IF x is trap(0, 0, 1, 2.3) AND z is tri(-1, 1, 3) THEN y is tri(0.5, 1.9, 3.3)",
    "IF x is trap(0, 0, 1, 2.3) AND z is tri(1, 3, 5) THEN y is tri(2.5, 3.9, 5.3)",
    "IF (x is tri(1, 2.3, 3.6) OR x is tri(2, 2.5, 3)) AND z is tri(-1, 1, 3) THEN y is tri(-1.4, 0, 1.4)",
    "IF x is tri(1, 2.3, 3.6) AND z is tri(1, 3, 5) THEN y is tri(0.6, 2, 3.4)",
]
QUICK = {
    "formula": {"equations": {"y": "a * (x - 2.35)^2 + z - 0.8"}, "constants": {"a": "tri(1, 1.1, 1.2)"}},
    "rule-base": {"rules": _RULES, "cuts": 3},
}
OTHER = {
    "aggregation": "sum",
    "conjunction": "prod",
    "constants": {"a": "2"},
    "cuts": 2,
    "defuzzification": "bisector",
    "disjunction": "probor",
    "equations": {"y": "x + z"},
    "implication": "prod",
    "inference": "sugeno",
    "learn": ["a"],
    "rules": _RULES[:2],
    "tune": True,
}
_FOLDER = Path(__file__).parent
OTHER_FOR = {
    ("fuzzy", "rule-base", "file"): (
        str(_FOLDER / "two.fis"),
        {"rules": [], "file": str(_FOLDER / "one.txt")},
    ),
}
