"""What a box looks like, as data."""
