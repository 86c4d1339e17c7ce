"""The host side of a box: its name, options, mounts and keeper."""
