"""From a spec to stored runs."""
