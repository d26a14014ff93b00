"""The trainer contract and the four families, which do not import each other."""
