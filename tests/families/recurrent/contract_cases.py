"""What tests/test_contract.py needs to know of this family."""

QUICK = {
    "state-space": {"states": 2, "units": 2, "networks": 2},
    "narx-classic": {"units": 3, "feedback_scale": 0.3},
    "narx-fixed-feedback": {"units": 3, "feedback_scale": 0.3},
    "narx": {"networks": 2},
    "esn": {"units": 40, "washout": 10},
}
OTHER = {
    "epochs": 3,
    "feedback": True,
    "feedback_scale": 0.37,
    "input_scaling": 0.013,
    "lags": 5,
    "leak": 0.37,
    "links": 3,
    "networks": 5,
    "radius": 0,
    "ridge": 0.37,
    "states": 3,
    "units": 9,
    "washout": 20,
}
OTHER_FOR = {("identify", "esn", "radius"): 0.3, ("identify", "esn", "feedback"): (True, {"feedback": False})}
