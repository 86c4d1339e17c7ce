"""Installing omabox, checking the installation, and removing it."""
