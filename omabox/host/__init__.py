"""The user's side: their own desktop, the calling agent, its worktree, and detached processes."""
