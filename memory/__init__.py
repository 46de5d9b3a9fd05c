"""The record and its recall. Nothing here calls a chat model."""
