"""Takagi-Sugeno rule models (Fang)."""
