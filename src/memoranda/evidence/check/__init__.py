"""What code can vouch for: that a quote is in its source, and that a claim keeps to its quotes."""
