"""The figures of each family."""
