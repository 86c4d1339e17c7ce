"""What omabox shows and does on the user's own desktop, as an ordinary Wayland client of it."""
