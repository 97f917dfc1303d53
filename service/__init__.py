"""HTTP, MCP, the page and the worker."""
