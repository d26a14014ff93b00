"""fnett beside the packages that users could pick instead. Run with `make bench`."""
