"""Turns what users pass into the plain values that the extension takes."""

import math
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Literal, TypeAlias, TypedDict

import numpy as np
from numpy.typing import NDArray

from ranvier.errors import InputError
from ranvier.values import Normal, Series, Spread, Uniform

FilePath: TypeAlias = str | os.PathLike[str]
Device: TypeAlias = Literal["auto", "gpu", "cpu", "reference"]
Simd: TypeAlias = Literal["auto", "baseline", "avx2", "avx512"]
Neurons: TypeAlias = int | str | Iterable[int | str]


class Hardware(TypedDict, total=False):
    """Where work is done, as for `Simulation`. The results do not depend on it."""

    device: Device
    threads: int | None
    simd: Simd
    memory_limit: float | None


def is_time(value: object) -> bool:
    return getattr(getattr(value, "dtype", None), "kind", "") in ("m", "M")


def refuse_units(name: str, value: object) -> None:
    """NumPy would drop the unit of a quantity from Brian2, Neo or Pint, and 5 ms could become 0.005."""
    if hasattr(type(value), "dimensionality") or hasattr(type(value), "dimensions") or is_time(value):
        raise TypeError(f"{name} has a unit; give plain numbers in ms, mV, pA, pF, nS or Hz")


def labels_of(values: object) -> Any:
    """The index of a pandas Series or DataFrame, or None."""
    return values.index if hasattr(values, "iloc") and hasattr(values, "index") else None


def refuse_other_order(given: Mapping[str, object], labels: Iterable[object] | None) -> None:
    """Values go by place. Where pandas' labels would put them elsewhere, neither reading is safe."""
    labelled = {name: own for name, values in given.items() if (own := labels_of(values)) is not None}
    if labels is None or all(own.equals(labels) for own in labelled.values()):
        return
    wanted = list(map(str, labels))
    for name, own in labelled.items():
        if (found := list(map(str, own))) != wanted and sorted(found) == sorted(wanted):
            raise InputError(f"the index of {name} is in another order than what it belongs to; reindex it")


def plain(name: str, value: Any) -> Any:
    """The value as a model file would hold it."""
    if value is None or type(value) in (int, str, float, bool, bytes):
        return value
    refuse_units(name, value)
    if type(value) is np.ndarray:
        return value.tolist()
    match value:
        case Uniform(low, high):
            return keywords(uniform=[low, high])
        case Normal(mean, sd, least, most):
            return keywords(normal=[mean, sd], min=least, max=most)
        case Spread(low, high):
            return keywords(spread=[low, high])
        case Series(times, values):
            return keywords(times=times, values=values)
        case os.PathLike():
            return os.fsencode(value)
        case Mapping():
            return {str(key): plain(str(key), each) for key, each in value.items() if each is not None}
        case np.generic() | np.ndarray():
            return value.tolist()
        case set() | frozenset():
            raise TypeError(f"{name} is a set, whose order varies; give a list")
        case str():
            return str(value)
    if hasattr(value, "__array__"):
        return np.asarray(value).tolist()
    return [plain(name, each) for each in value] if isinstance(value, Iterable) else value


def keywords(hardware: Mapping[str, object] | None = None, /, **given: object) -> dict[str, Any]:
    """Leaves out what is None."""
    for key in hardware or ():
        if key not in Hardware.__annotations__:
            raise TypeError(f"unexpected keyword argument {key!r}")
    result: dict[str, Any] = plain("", {**given, **(hardware or {})})
    return result


def setting_text(key: str, value: object) -> str:
    """A value as it stands after `--set`."""
    simple = plain(key, value)
    if not isinstance(simple, int | float | str):
        raise TypeError(f"{key} can be set to a number, a text or a truth value, but not to {value!r:.60}")
    return str(simple).lower() if isinstance(simple, bool) else str(simple)


def number(name: str, value: Any) -> float:
    if type(value) is float:
        return value
    refuse_units(name, value)
    if isinstance(value, bool | np.bool_ | str | bytes) or not hasattr(value, "__float__") or np.ndim(value) > 0:
        raise TypeError(f"{name} must be a number, but is {value!r:.60}")
    return float(value)


def column(name: str, values: object) -> NDArray[Any]:
    refuse_units(name, values)
    if isinstance(values, list | tuple):
        for each in {type(each): each for each in values}.values():
            refuse_units(name, each)
    if isinstance(values, np.ma.MaskedArray) and values.mask.any():
        raise InputError(f"{name} has masked values")
    array = np.asarray(values)
    if array.ndim != 1:
        raise InputError(f"{name} must have one dimension, but its shape is {array.shape}")
    return array


def numbers(name: str, values: object) -> NDArray[np.float64]:
    """A column of finite numbers."""
    array = column(name, values)
    if array.dtype.kind not in "fiu" and array.size > 0:
        raise TypeError(f"{name} must hold real numbers, but its dtype is {array.dtype}")
    finite = np.isfinite(array := np.ascontiguousarray(array, np.float64))
    if not finite.all():
        row = finite.argmin()
        raise InputError(f"{name}, row {row}: {array[row]} is not a finite number")
    return array


def existing(path: FilePath) -> Path:
    """Raises the OSError that Python would."""
    Path(path).stat()
    return Path(path).absolute()


def texts(name: str, values: Iterable[Any]) -> list[str]:
    """Names or annotations of neurons."""
    if isinstance(values, str | bytes | set | frozenset | Mapping):
        raise TypeError(f"{name} must be a list with an entry for each neuron, but is a {type(values).__name__}")
    # Their own conversions keep whole numbers beside missing ones, where NumPy would round them to floats.
    convert = getattr(values, "to_pylist", None) or getattr(values, "tolist", None)
    return [text_of(name, value) for value in (convert() if convert else values)]


def text_of(name: str, value: object) -> str:
    """What is missing is empty, and 29.0 is 29, as in a file."""
    if value is None or type(value).__name__ == "NAType" or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, float) and value.is_integer():
        if name == "names" and abs(value) >= 2**53:
            raise InputError(f"the id {value} was rounded when it became a float; keep ids as integers or texts")
        return str(int(value))
    return value.decode() if isinstance(value, bytes) else str(value)
