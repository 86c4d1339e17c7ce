"""What was done to each box: the format, and writing, reading and showing it."""
