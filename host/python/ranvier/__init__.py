"""A simulator for spiking networks in which delays matter. Units are ms, mV, pA, pF, nS and Hz.

Connectomes: describe a `Network`, or get one from `import_connectome`, and run it as a `Simulation`.
Recognisers: `evolve` or `compose` one, and read it as a `Transducer`.
Delayed Response Networks: `DRNClassifier` is a scikit-learn estimator.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from ranvier import _core

__version__ = _core.version()

if TYPE_CHECKING:
    from ranvier._public import *  # noqa: F403
    from ranvier.classifier import DRNClassifier as DRNClassifier
else:

    def __getattr__(name: str) -> object:
        """Imports on first use, so that the command starts without NumPy, and a simulation without scikit-learn."""
        module = import_module("ranvier.classifier" if name == "DRNClassifier" else "ranvier._public")
        if (name.startswith("_") and name != "__all__") or not hasattr(module, name):
            raise AttributeError(f"module 'ranvier' has no attribute {name!r}")
        return globals().setdefault(name, getattr(module, name))

    def __dir__() -> list[str]:
        return sorted({*globals(), *__getattr__("__all__"), "DRNClassifier"})
