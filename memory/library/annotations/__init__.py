"""The user's highlights and notes on a work. They are turns of the user's, in a session beside the work's own."""
