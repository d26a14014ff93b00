"""From photographs to the shape features of the objects in them."""
