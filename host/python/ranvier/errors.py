"""What ranvier raises. Each is also the built-in exception that fits."""


class Error(Exception):
    """The base of ranvier's own errors."""


class InputError(Error, ValueError):
    """A wrong model, table or argument."""


class SimulationError(Error, RuntimeError):
    """A valid network that cannot be built or run any further. What it recorded can still be taken."""


class MemoryLimitError(SimulationError, MemoryError):
    """The network, or what it has learnt, does not fit in the memory limit."""


class StateError(SimulationError, FloatingPointError):
    """A neuron's state became NaN."""
