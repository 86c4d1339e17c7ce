"""The command sandbox: the host's files, mostly read-only, with no network but a proxy."""
