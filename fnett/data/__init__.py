"""Reading tables, splitting and scaling rows, and generating synthetic data."""
