"""The run: recall, decide, act, record, reflect."""
