"""What tests/test_contract.py needs to know of this family."""

QUICK = {}
OTHER = {}
OTHER_FOR = {}
