"""The families of models. Each folder holds all of one, and its `catalogue` lists what it offers."""
