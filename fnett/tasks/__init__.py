"""For each task: what a trainer is fed, how its model is scored, and what `predict` writes."""
