"""What tests/test_contract.py needs to know of this family."""

QUICK = {"rules": {"rules": 4}}
OTHER = {"rules": 1, "class_weight": {"año": 30}}
OTHER_FOR = {}
