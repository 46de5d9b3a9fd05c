"""Claims outside a conversation: those of a draft against the library, and findings against newer papers."""
