"""The declarations of the actions, from which every front end is derived."""
