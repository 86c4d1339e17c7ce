"""Programs for working on omabox. They are not installed."""
