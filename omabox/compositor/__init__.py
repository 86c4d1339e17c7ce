"""Hyprland as the server sees it: start, IPC, capture and input."""
