"""Rows as steps in time: their clock, their order, their gaps and their rate."""
