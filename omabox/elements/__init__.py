"""Things by name: pages over CDP, widgets over AT-SPI, and the snapshot and targets that they share."""
