"""From a file, however it was saved, to a `Table`."""
