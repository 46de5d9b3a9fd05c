"""The judge: a model that reads a claim beside its evidence, once code has checked the quotes and numbers."""
