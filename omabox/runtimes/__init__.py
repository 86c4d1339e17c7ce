"""Ways to start the server. A runtime returns the link and knows no action."""
