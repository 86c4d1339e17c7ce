"""Writing a trace as a pytest file."""
