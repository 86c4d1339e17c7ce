"""The box's Chromium, over a CDP pipe."""
