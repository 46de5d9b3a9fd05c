"""The chain that every answer rests on: a document's passages, the citations of them, and the claims that cite."""
