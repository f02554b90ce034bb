"""Recorded voltages and other variables."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ranvier._optional import require
from ranvier._plots import add_legend, axes_for
from ranvier._records import Coded, Records
from ranvier.errors import InputError
from ranvier.parts import OnePopulation, Population

if TYPE_CHECKING:
    import neo
    from matplotlib.axes import Axes

UNITS = {
    **dict.fromkeys(("v", "theta"), "mV"),
    **dict.fromkeys(("i_exc", "i_inh", "i_fast", "i_slow", "w"), "pA"),
    **dict.fromkeys(("g_exc", "g_inh"), "nS"),
}


class Traces(NamedTuple):
    """One variable of one population."""

    times: NDArray[np.float64]
    neurons: NDArray[np.uint32]
    values: NDArray[np.float64]
    """By time and neuron."""


class Samples(Records):
    """A row for each time, neuron and variable. The arrays show the simulator's own record, without a copy."""

    times: NDArray[np.float64]
    populations: NDArray[np.uint32]
    neurons: NDArray[np.uint32]
    values: NDArray[np.float64]

    def __init__(self, columns: tuple[Any, ...], layout: Sequence[Population], interval: float) -> None:
        self.times, self.populations, self.neurons, codes, self.values, names = columns
        self._variables = Coded(codes, names)
        self._layout = layout
        self._interval = interval

    def __len__(self) -> int:
        return len(self.times)

    def __repr__(self) -> str:
        return f"<{len(self)} samples of {', '.join(self._variables.texts) or 'nothing'}>"

    @property
    def variables(self) -> NDArray[Any]:
        """The name of each row's variable."""
        return self._variables.decoded()

    def traces(self, population: OnePopulation | None = None, variable: str = "v") -> Traces:
        """The `times`, the recorded `neurons`, and the `values` with a column for each of those."""
        chosen = self._population(population, variable)
        own = (self.populations == chosen.index) & self._rows_of(variable)
        times = self.times[own]
        width = np.searchsorted(times, times[0], side="right")
        return Traces(times[::width], self.neurons[own][:width], self.values[own].reshape(-1, width))

    def to_neo(self) -> "list[neo.AnalogSignal]":
        """A signal for each population and variable, with a channel for each recorded neuron."""
        signal = require("neo", "to_neo").AnalogSignal
        ms = require("quantities", "to_neo").ms
        signals = []
        for variable in self._variables.texts:
            for population in self._recording(variable):
                times, neurons, values = self.traces(population, variable)
                signals.append(
                    signal(
                        values,
                        units=UNITS.get(variable, "dimensionless"),
                        t_start=times[0] * ms,
                        sampling_period=self._interval * ms,
                        name=variable,
                        array_annotations={"neuron": neurons},
                        population=population.name,
                    )
                )
        return signals

    def plot(self, population: OnePopulation | None = None, variable: str = "v", ax: "Axes | None" = None) -> "Axes":
        """Draws a line for each recorded neuron of a population."""
        chosen = self._population(population, variable)
        times, neurons, values = self.traces(chosen, variable)
        ax = axes_for(ax, "time (ms)", f"{variable} ({UNITS[variable]})" if variable in UNITS else variable)
        labels = [chosen.names[neuron] if chosen.names else f"{chosen.name} {neuron}" for neuron in neurons]
        add_legend(ax, ax.plot(times, values, linewidth=1), labels)
        return ax

    def _rows_of(self, variable: str) -> NDArray[np.bool_]:
        codes, names = self._variables
        if variable not in names:
            raise InputError(f"there are no samples of {variable!r}; ask for them with Network.record")
        return np.asarray(codes == names.index(variable))

    def _recording(self, variable: str) -> list[Population]:
        return [self._layout[index] for index in np.unique(self.populations[self._rows_of(variable)])]

    def _population(self, population: OnePopulation | None, variable: str) -> Population:
        recording = self._recording(variable)
        chosen = self._one_of(recording if population is None else self._layout, population)
        if chosen not in recording:
            raise InputError(f"there are no samples of {variable!r} from {chosen.name!r}")
        return chosen

    def _columns(self) -> dict[str, NDArray[Any] | Coded]:
        return {
            "time": self.times,
            "population": self._named(self.populations),
            "neuron": self._labels(self._layout, self.populations, self.neurons),
            "variable": self._variables,
            "value": self.values,
        }
