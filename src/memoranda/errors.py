"""Failures that are not bugs. Each message is one line that names the cause and the remedy."""


class MemorandaError(Exception):
    """The base of every expected failure."""


class InputError(MemorandaError, ValueError):
    """A question, argument, setting or file that can't be used as it is."""


class StoreError(MemorandaError):
    """The store can't be opened, read or written."""


class ModelError(MemorandaError):
    """A chat or embedding model failed."""


class ModelUnreachableError(ModelError):
    """The model's server, or the hub that holds its files, gave no answer."""


class ToolError(MemorandaError):
    """A tool failed. The message goes to the model as an observation."""
