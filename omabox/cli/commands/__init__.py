"""The commands that have work of their own to do. All others follow from an action's declaration."""
