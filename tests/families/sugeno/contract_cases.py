"""What tests/test_contract.py needs to know of this family."""

QUICK = {}
OTHER = {
    "batch": 5,
    "epochs": 3,
    "penalty": 3.7,
    "rate": 0.21,
    "rules": 7,
    "sets": 4,
    "curves": False,
    "class_weight": "balanced",
}
OTHER_FOR = {}
