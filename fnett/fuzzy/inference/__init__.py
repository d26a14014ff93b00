"""Mamdani and Sugeno systems: their description, their answers on crisp inputs, and the .fis format."""
