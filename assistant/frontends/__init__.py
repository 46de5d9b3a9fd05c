"""The ways in: terminal, notebook, web page and MCP. Only these print."""
