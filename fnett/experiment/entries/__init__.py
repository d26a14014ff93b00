"""What each task offers."""
