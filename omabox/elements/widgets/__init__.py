"""Native apps, over AT-SPI."""
