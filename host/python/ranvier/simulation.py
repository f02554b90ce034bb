"""Runs a network, at once or step by step in a closed loop."""

from collections.abc import Callable
from dataclasses import dataclass
from operator import index as as_index
from pathlib import Path
from typing import Any, NoReturn, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ranvier import _core
from ranvier._arguments import (
    Device,
    FilePath,
    Neurons,
    Simd,
    existing,
    keywords,
    number,
    numbers,
    plain,
    refuse_other_order,
)
from ranvier._pickling import Versioned
from ranvier._progress import Progress, ProgressChoice
from ranvier._records import Indices
from ranvier._tables import Scope
from ranvier._wiring import dynamic_columns
from ranvier.connections import Connections
from ranvier.errors import InputError
from ranvier.network import Network
from ranvier.parts import OnePopulation, Pathway, Population, Projection, find_part, find_population, name_of
from ranvier.samples import Samples
from ranvier.spikes import Spikes


@dataclass(frozen=True)
class Statistics(Versioned):
    """Totals since time 0, under the names that `summary.json` has."""

    neurons: int
    connections: int
    dynamic_connections: int
    delays_raised: int
    spikes: int
    synaptic_events: int
    network_bytes: int
    build_seconds: float
    run_seconds: float
    rates: dict[str, float]
    """Hz, by population."""


class Simulation:
    """Checks and builds a network. Later changes to the network do not reach it.

    The results are the same on every `device`: "gpu", "cpu", "reference", or "auto" for the faster of the first two.
    `threads` are as many as help unless given, and `memory_limit`, in GB, is 80% of what is available.
    With `reuse`, that simulation ends, and this one takes its connections over if they are the same.

    A simulation is for one thread at a time, and other threads go on while it runs.
    """

    __slots__ = ("__weakref__", "_core", "_duration", "_layout", "_pathways", "_projections")

    _core: _core.Simulation

    def __init__(
        self,
        network: Network,
        *,
        device: Device = "auto",
        threads: int | None = None,
        simd: Simd = "auto",
        memory_limit: float | None = None,
        reuse: "Simulation | None" = None,
    ) -> None:
        if not isinstance(network, Network):
            raise TypeError(f"a Simulation needs a Network, such as Network.load(path), not {network!r:.60}")
        self._layout = tuple(network.populations.values())
        self._projections = network.projections
        self._pathways = network.pathways
        self._duration = network.duration
        hardware = keywords(device=device, threads=threads, simd=simd, memory_limit=memory_limit)
        self._core = _core.Simulation.build(network._core, hardware, reuse._core if reuse else None)

    @property
    def time(self) -> float:
        """The time of the next step, in ms."""
        return self._core.time

    @property
    def device(self) -> str:
        """Where it runs: "gpu", "cpu" or "reference"."""
        return self._core.device

    @property
    def learning(self) -> bool:
        """Whether pathways and STDP change their weights. It can be set at any time."""
        return self._core.learning

    @learning.setter
    def learning(self, on: bool) -> None:
        if not isinstance(on, bool | np.bool_):
            raise TypeError(f"learning must be True or False, not {on!r:.60}")
        self._core.learning = bool(on)

    def run(self, duration: float | None = None, *, progress: ProgressChoice = None) -> None:
        """Advances by `duration` ms, or by the network's. After Ctrl-C it can be read, and can go on from `time`.

        `progress` is True, False, or a function of the share that is done. By default a terminal or notebook shows it.
        """
        with Progress("running", progress) as shown:
            self._core.run(self._span(duration), shown)

    def run_until(
        self,
        condition: Callable[[], object],
        duration: float | None = None,
        *,
        every: float | None = None,
        progress: ProgressChoice = None,
    ) -> bool:
        """Runs until `condition()` holds, but for `duration` ms at most, and returns whether it held.

        It is asked after each step, or after `every` ms. It may read the simulation, take its spikes and feed it.
        """
        if not callable(condition):
            raise TypeError(f"the condition must be a function, not {condition!r:.60}")
        with Progress("running", progress) as shown:
            return self._core.run_until(self._span(duration), condition, number("every", every or 0), shown)

    def step(self, steps: int = 1) -> None:
        """Advances by so many steps of `dt`. This is the cheapest way to advance a closed loop."""
        self._core.step(as_index(steps))

    def fire(self, population: OnePopulation, neurons: Neurons | None = None) -> None:
        """Forces neurons to fire in the next step: one or several, by index or name, or else all."""
        self._core.fire(name_of(population), self._chosen(population, neurons))

    def set_current(self, population: OnePopulation, current: ArrayLike, *, neurons: Neurons | None = None) -> None:
        """Injects `current` pA into `neurons`, or into all, from the next step until it is set again.

        It is one number, or one for each neuron, and adds to the currents of stimuli. The next step integrates up to
        `time`, so for a neuron with a voltage it equals a stimulus that starts at `time - dt`.
        """
        simple = type(current) in (float, int) or np.ndim(current) == 0
        given = number("current", current) if simple else numbers("current", current)
        chosen = self._chosen(population, neurons)
        if hasattr(current, "iloc"):
            labels = chosen if isinstance(chosen, list) else find_population(self._layout, population).labels
            refuse_other_order({"current": current}, labels)
        self._core.set_current(name_of(population), given, chosen)

    def _chosen(self, population: OnePopulation, neurons: Neurons | None) -> Any:
        if type(neurons) is Indices:
            return neurons.labels_in(find_population(self._layout, population))
        return plain("neurons", neurons)

    def take_spikes(self) -> Spikes:
        """The spikes since the last call. Those that are not taken stay in memory."""
        return Spikes(self._core.take_spikes(), self._layout)

    def take_samples(self) -> Samples:
        """The samples since the last call, of what `Network.record` asked for."""
        return Samples(self._core.take_samples(), self._layout, self._core.sample_interval)

    def voltages(self, population: OnePopulation) -> NDArray[np.float64]:
        """Each neuron's voltage now, in mV."""
        return self._core.voltages(name_of(population))

    def spike_counts(self, population: OnePopulation) -> NDArray[np.uint64]:
        """How often each neuron has fired since time 0."""
        return self._core.spike_counts(name_of(population))

    def connections(self, pathway: Pathway | int = 0) -> Connections:
        """The living connections of a pathway, by pre, post and delay."""
        chosen = find_part(Pathway, self._pathways, pathway)
        source, target = self._find(chosen.source, chosen.target)
        pre, post, delays, weights = self._core.connections(chosen.index)
        sources, targets = (np.broadcast_to(np.uint32(each.index), pre.shape) for each in (source, target))
        return Connections((sources, pre, targets, post, delays, weights), self._layout, [source], [target])

    def set_connections(self, pathway: Pathway | int, connections: Any) -> None:
        """Replaces a pathway's connections by `Connections`, or by a table of pre, post, delay and weight.

        The weights must be ones that the pathway's rule can reach, or that it was given at the start.
        """
        chosen = find_part(Pathway, self._pathways, pathway)
        source, target = self._find(chosen.source, chosen.target)
        scope = Scope({"pre": [source], "post": [target]})
        columns = dynamic_columns(connections, scope)
        pre = self._core.indices(source.index, columns["pre"], "pre")
        post = self._core.indices(target.index, columns["post"], "post")
        self._core.set_connections(chosen.index, pre, post, columns["delay"], columns["weight"])

    def weights(self, projection: Projection | int) -> Connections:
        """The synapses of a projection with STDP or short-term plasticity, by target population, pre, delay, post."""
        chosen = self._plastic(projection)
        columns = self._core.weights(chosen.index)
        return Connections(columns, self._layout, self._find(*chosen.sources), self._find(*chosen.targets))

    def set_weights(self, projection: Projection | int, weights: Connections | ArrayLike) -> None:
        """Gives the synapses of a projection with STDP new weights, in the same order and from 0 to `max_weight`."""
        if isinstance(weights, Connections):
            own = self.weights(projection)
            for key in ("pre_populations", "pre", "post_populations", "post", "delays"):
                if not np.array_equal(getattr(weights, key), getattr(own, key)):
                    raise InputError("these weights are of other synapses than the projection has")
        values = numbers("weights", weights.weights if isinstance(weights, Connections) else weights)
        self._core.set_weights(self._plastic(projection).index, values.astype(np.float32))

    def statistics(self) -> Statistics:
        """Counts, rates, memory and seconds so far."""
        values = self._core.statistics()
        rates = {each.name: rate for each, rate in zip(self._layout, values.pop("rates"), strict=True)}
        return Statistics(**values, rates=rates)

    def trial(self, number: int) -> Self:
        """Another simulation from time 0 over the same connections, which may run on a thread of its own.

        Trials differ in their stimuli's events, their noise and their drawn initial values. The first is number 0.
        """
        other = object.__new__(type(self))
        other._layout, other._duration = self._layout, self._duration
        other._projections, other._pathways = self._projections, self._pathways
        other._core = self._core.trial(as_index(number))
        return other

    def restart(self, trial: int = 0) -> None:
        """Goes back to time 0 as that trial, and forgets what it has learnt and recorded."""
        self._core.restart(as_index(trial))

    def save(self, path: FilePath) -> None:
        """Writes a checkpoint: all that the run depends on, and what waits to be taken."""
        self._core.save(Path(path))

    def restore(self, path: FilePath) -> None:
        """Goes on from a checkpoint of the same network, which any device may have written."""
        self._core.restore(existing(path))

    def __repr__(self) -> str:
        return f"<Simulation of {sum(map(len, self._layout))} neurons at {self.time:g} ms on {self._core.description}>"

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Simulation cannot be copied or pickled; save() keeps its state, and trial() starts another")

    def _span(self, duration: float | None) -> float:
        if duration is None and self._duration is None:
            raise InputError("give a duration, since the network has none")
        return number("duration", self._duration if duration is None else duration)

    def _find(self, *names: str) -> list[Population]:
        return [find_population(self._layout, name) for name in names]

    def _plastic(self, projection: Projection | int) -> Projection:
        chosen = find_part(Projection, self._projections, projection)
        if not chosen.plastic:
            raise InputError(f"projection {chosen.index} has fixed weights; only stdp or short_term makes them change")
        return chosen
