"""What tests/test_contract.py needs to know of this family."""

QUICK = {}
OTHER = {"c": 0.01, "ridge": 37, "class_weight": {"año": 30}}
OTHER_FOR = {}
