"""The models that need no key: GGUF files, run on this machine by llama.cpp."""
