"""A dynamic model at work: forecasts, bands, stepping, linearising and following, on `Dynamic` alone."""
