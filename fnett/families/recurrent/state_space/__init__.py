"""Linear state-space models that a few nonlinear units bend."""
