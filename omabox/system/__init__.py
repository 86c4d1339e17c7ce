"""Linux and the programs that both the host and a box rely on."""
