"""A view as an agent's search tool: MCP, Exa's routes, keys and the log of what was shown."""
