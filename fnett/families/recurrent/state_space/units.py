"""The kinds of nonlinear unit, as model files number them."""

TANH, RAMP, SQUARE, CUBE = range(4)
POWERS = (CUBE, SQUARE)
UNIT_NAMES = ("tanh", "ramp", "square", "cube")
"""Of z: tanh(z), sqrt(1 + z^2) - 1, z^2 / 2 and z^3 / 6."""
