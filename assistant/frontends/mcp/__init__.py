"""The MCP server: memory, the library and the assistant as tools for other assistants."""
