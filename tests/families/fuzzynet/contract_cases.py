"""What tests/test_contract.py needs to know of this family."""

QUICK = {
    "fuzzy-lm": {"hidden": [3]},
    "bcrisp": {"hidden": [3], "epochs": 150},
    "agcrisp": {"hidden": [3], "epochs": 150},
    "bafuzzy": {"hidden": [3], "epochs": 150},
    "befuzzy": {"hidden": [3], "epochs": 150},
    "vertex": {"hidden": [3], "epochs": 150},
}
OTHER = {
    "batch": 7,
    "corners": "joint",
    "cuts": 3,
    "epochs": 3,
    "goal": 0.05,
    "gradient": "numeric",
    "hidden": [2, 2],
    "momentum": 0.5,
    "nodes": "linear",
    "output": "sigmoid",
    "population": 9,
    "propagation": "interval",
    "rate": 0.21,
    "ridge": 0.37,
    "weights": "binarised",
}
OTHER_FOR = {
    ("fuzzy", "fuzzy-lm", "weights"): ("fuzzy", {"weights": "crisp", "propagation": "interval"}),
    ("fuzzy", "fuzzy-lm", "propagation"): ("interval", {"propagation": "direct"}),
}
