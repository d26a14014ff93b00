"""What tests/test_contract.py needs to know of this family."""

QUICK = {}
OTHER = {
    "clusters": 2,
    "decay": 0.5,
    "delay": 2,
    "epochs": 3,
    "final_width": 1.7,
    "min_rate": (0.2, {"rule": "share"}),
    "min_share": (0.3, {"units": 14}),
    "min_units": (12, {"units": 14}),
    "penalty": 3.7,
    "radius": 0,
    "rate": 0.21,
    "rule": "share",
    "scaling": "common",
    "shape": [3, 5],
    "topology": "hexagonal",
    "units": 9,
    "weights": "binarised",
    "width": 3.3,
}
OTHER_FOR = {
    ("cluster", "som", "mode"): "online",
    ("cluster", "som", "rate"): (0.21, {"mode": "online"}),
    ("cluster", "som", "start"): "random",
    ("cluster", "psom", "scaling"): ("common", {"scaling": "standard"}),
    ("cluster", "psom", "min_share"): (0.3, {"rule": "share"}),
    ("decode", "som", "mode"): "batch",
    ("decode", "som", "start"): "random",
}
