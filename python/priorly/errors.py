"""The package's exceptions and warnings."""


class InputError(ValueError):
    """A model, its data or an option is at fault. The message names the place and the value."""


class TraceError(TypeError):
    """Code asked for an unknown's value, or used a function that the engine doesn't have."""


class InternalError(RuntimeError):
    """A bug in priorly."""


class PriorlyWarning(UserWarning):
    """Something to know, though the results can still be used."""


class TrustWarning(PriorlyWarning):
    """The results can't be trusted. It says why, and what to try."""
