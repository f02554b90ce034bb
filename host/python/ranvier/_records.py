"""What spikes, samples and connections have in common: they are tables whose rows name neurons."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ranvier._optional import require
from ranvier._pickling import Versioned
from ranvier.errors import InputError
from ranvier.parts import OnePopulation, Population, find_population

if TYPE_CHECKING:
    import pandas
    import pyarrow


class Coded(NamedTuple):
    """A column of few different texts."""

    codes: NDArray[Any]
    texts: Sequence[str]

    def decoded(self) -> NDArray[Any]:
        result: NDArray[Any] = np.array(self.texts, object)[self.codes]
        return result


class Indices(np.ndarray[Any, np.dtype[np.uint32]]):
    """Numbers that are known to be indices, even where a population's names are numbers too."""

    def labels_in(self, population: Population) -> list[Any]:
        indices: list[Any] = np.ravel(self).tolist()
        return [population.names[index] for index in indices] if population.names else indices


class Records(Versioned, ABC):
    _layout: Sequence[Population]

    @abstractmethod
    def _columns(self) -> dict[str, NDArray[Any] | Coded]: ...

    def to_dict(self) -> dict[str, NDArray[Any]]:
        """The columns that `ranvier run` writes, as arrays. A neuron that has a name is given by it."""
        return {key: each.decoded() if isinstance(each, Coded) else each for key, each in self._columns().items()}

    def to_pandas(self) -> "pandas.DataFrame":
        """The columns of `to_dict` as a DataFrame."""
        pd = require("pandas", "to_pandas")
        columns = self._columns().items()
        return pd.DataFrame({key: pd.Categorical.from_codes(*x) if isinstance(x, Coded) else x for key, x in columns})

    def to_arrow(self) -> "pyarrow.Table":
        """The columns of `to_dict` as an Arrow table, which `pyarrow.parquet.write_table` can save."""
        return require("pyarrow", "to_arrow").table(self.to_dict())

    def _named(self, populations: NDArray[Any]) -> Coded:
        return Coded(populations, [population.name for population in self._layout])

    def _labels(self, scope: Sequence[Population], populations: NDArray[Any], neurons: NDArray[Any]) -> NDArray[Any]:
        """Indices, or texts if any population of the scope has names."""
        if not any(population.names for population in scope):
            return neurons
        labels = np.empty(len(neurons), object)
        for population in scope:
            own = populations == population.index
            names = population.names
            labels[own] = np.array(names, object)[neurons[own]] if names else neurons[own].astype(str)
        return labels

    def _one_of(self, scope: Sequence[Population], population: OnePopulation | None) -> Population:
        if population is None and len(scope) != 1:
            raise InputError(f"say which population: {[each.name for each in scope]!s:.300}")
        return scope[0] if population is None else find_population(scope, population)
