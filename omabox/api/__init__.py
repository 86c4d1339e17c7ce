"""The Python API, which the other front ends build on."""
