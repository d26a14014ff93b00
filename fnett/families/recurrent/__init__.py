"""Recurrent system identification (Nguyen and Trinh)."""
