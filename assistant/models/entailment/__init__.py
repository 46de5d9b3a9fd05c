"""A model that writes nothing, and says only whether one text follows from another."""
