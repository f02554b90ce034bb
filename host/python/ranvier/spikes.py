"""The spikes of a stretch of time."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ranvier import _core
from ranvier._arguments import number
from ranvier._optional import require
from ranvier._plots import add_legend, axes_for
from ranvier._records import Coded, Indices, Records
from ranvier.errors import InputError
from ranvier.parts import OnePopulation, Population, find_population

if TYPE_CHECKING:
    import neo
    from matplotlib.axes import Axes


@dataclass(frozen=True)
class _Arrays:
    times: NDArray[np.float64]
    populations: NDArray[np.uint32]
    neurons: NDArray[np.uint32]
    start: float
    stop: float

    def __len__(self) -> int:
        return len(self.times)


class Spikes(Records):
    """Spikes by time, population and neuron. The arrays show the simulator's own record, without a copy."""

    def __init__(self, rows: _core.SpikeList | _Arrays, layout: Sequence[Population]) -> None:
        self._rows = rows
        self._layout = self._scope = layout

    def __len__(self) -> int:
        return len(self._rows)

    def __repr__(self) -> str:
        return f"<{len(self)} spikes from {self.start:g} to {self.stop:g} ms>"

    def __getstate__(self) -> dict[str, Any]:
        rows = _Arrays(self.times, self.populations, self.neurons, self.start, self.stop)
        return super().__getstate__() | {"_rows": rows}

    @property
    def times(self) -> NDArray[np.float64]:
        """In ms."""
        return self._rows.times

    @property
    def populations(self) -> NDArray[np.uint32]:
        """The index of each spike's population."""
        return self._rows.populations

    @property
    def neurons(self) -> NDArray[np.uint32]:
        """The index of each spike's neuron in its population."""
        indices: NDArray[np.uint32] = self._rows.neurons
        return indices.view(Indices) if any(population.names for population in self._layout) else indices

    @property
    def start(self) -> float:
        """The time at which spikes were last taken."""
        return self._rows.start

    @property
    def stop(self) -> float:
        """The time at which these were taken. All are earlier."""
        return self._rows.stop

    def of(self, population: OnePopulation) -> "Spikes":
        """Those of one population."""
        chosen = find_population(self._scope, population)
        own = self.populations == chosen.index
        arrays = _Arrays(self.times[own], self.populations[own], self.neurons[own], self.start, self.stop)
        spikes = Spikes(arrays, self._layout)
        spikes._scope = [chosen]
        return spikes

    def counts(self, population: OnePopulation | None = None) -> NDArray[np.intp]:
        """How often each neuron of a population fired."""
        chosen = self._one_of(self._scope, population)
        return np.bincount(self.neurons[self.populations == chosen.index], minlength=chosen.size)

    def rates(self, population: OnePopulation | None = None) -> NDArray[np.float64]:
        """The rate of each neuron of a population, in Hz."""
        seconds = (self.stop - self.start) / 1000
        return np.asarray(self.counts(population) / (seconds or 1), np.float64)

    def trains(self, population: OnePopulation | None = None) -> list[NDArray[np.float64]]:
        """The spike times of each neuron of a population."""
        own = self.of(self._one_of(self._scope, population))
        return np.split(own.times[np.argsort(own.neurons, kind="stable")], np.cumsum(own.counts())[:-1])

    def to_neo(self) -> "list[neo.SpikeTrain]":
        """A train for every neuron, silent ones too, annotated with its `population` and its index, `neuron`."""
        train = require("neo", "to_neo").SpikeTrain
        ms = require("quantities", "to_neo").ms
        return [
            train(
                times,
                units=ms,
                t_start=self.start,
                t_stop=self.stop,
                name=population.names[neuron] if population.names else f"{population.name} {neuron}",
                population=population.name,
                neuron=neuron,
            )
            for population in self._scope
            for neuron, times in enumerate(self.trains(population))
        ]

    def plot(self, ax: "Axes | None" = None, **style: Any) -> "Axes":
        """Draws a raster, with the populations one above the other. `style` goes to matplotlib's `plot`."""
        ax = axes_for(ax, "time (ms)", "neuron")
        firsts = np.cumsum([0, *map(len, self._scope)])
        size = float(np.clip(200 / firsts[-1], 1.5, 12))
        style = {"linestyle": "", "marker": "|", "markersize": size, "rasterized": len(self) > 10_000, **style}
        for population, first in zip(self._scope, firsts, strict=False):
            own = self.of(population)
            ax.plot(own.times, own.neurons + first, **style)
        if len(self._scope) > 1:
            names = [population.name for population in self._scope]
            ax.set_yticks((firsts[:-1] + firsts[1:] - 1) / 2, names, parse_math=False)
        elif 0 < len(self._scope[0].names) <= 40:
            ax.set_yticks(range(firsts[-1]), self._scope[0].names, parse_math=False)
        ax.set_ylim(-0.5, firsts[-1] - 0.5)
        if self.stop > self.start:
            ax.set_xlim(self.start, self.stop)
        return ax

    def plot_rates(self, ax: "Axes | None" = None, *, bin_width: float = 10) -> "Axes":
        """Draws each population's mean rate over time, in bins of so many ms."""
        if not (width := number("bin_width", bin_width)) > 0:
            raise InputError(f"bin_width must be above zero, but is {width}")
        ax = axes_for(ax, "time (ms)", "rate (Hz)")
        edges = np.append(np.arange(self.start, self.stop - width * 1e-9, width), self.stop)
        lines = []
        for population in self._scope if len(edges) > 1 else ():
            counts = np.histogram(self.of(population).times + width * 1e-9, edges)[0]
            lines.append(ax.stairs(counts * 1000 / (np.diff(edges) * population.size), edges, baseline=None))
        add_legend(ax, lines, [population.name for population in self._scope])
        return ax

    def _columns(self) -> dict[str, NDArray[Any] | Coded]:
        labels = self._labels(self._scope, self.populations, self.neurons)
        return {"time": self.times, "population": self._named(self.populations), "neuron": labels}
