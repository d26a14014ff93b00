"""Neural networks on fuzzy numbers (Villarreal and Arango 2014)."""
