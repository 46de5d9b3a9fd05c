"""Citations and lists of references in any style of the Citation Style Language (CSL)."""
