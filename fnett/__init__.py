"""An experiment runner for four families of soft-computing models."""

__version__ = "0.1.0"
