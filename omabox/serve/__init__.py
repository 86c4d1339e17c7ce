"""REST and MCP. Both offer the operations that follow from the actions' declarations."""
