"""The link between a caller, the keeper and the server: frames, channels, calls and what streams on them."""
