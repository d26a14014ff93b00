"""What tasks, inversion and the report know of trainers and models. They never import a family."""
