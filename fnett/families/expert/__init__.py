"""Models that an expert writes: formulas and rule bases."""
