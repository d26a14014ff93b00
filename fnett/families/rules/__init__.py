"""Short additive rules whose printed text is the whole model."""
