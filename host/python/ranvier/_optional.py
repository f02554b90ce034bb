"""The libraries that only some calls need."""

import importlib
from typing import Any


def require(module: str, purpose: str) -> Any:
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        top = module.partition(".")[0]
        if (error.name or "").partition(".")[0] != top:
            raise
        package = "scikit-learn" if top == "sklearn" else top
        raise ModuleNotFoundError(f"{purpose} needs {package}: pip install {package}", name=top) from None
