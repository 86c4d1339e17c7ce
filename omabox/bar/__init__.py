"""Boxes at a glance: the feed for bars, the panel, and adding the widget to a bar."""
