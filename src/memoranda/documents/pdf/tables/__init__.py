"""Tables: where they stand on a page, and their columns and rows."""
