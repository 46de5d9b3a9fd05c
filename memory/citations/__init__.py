"""Citations in the record. Each points to its work, and is read back as that work is today."""
