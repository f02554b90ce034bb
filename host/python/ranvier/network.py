"""The description of a network. Its keywords are the keys of a model file, and the same code reads both."""

import os
from collections.abc import Iterable, Mapping
from types import MappingProxyType
from typing import Any, NamedTuple, NoReturn, Self, Unpack

from numpy.typing import ArrayLike

from ranvier import _core
from ranvier._arguments import (
    FilePath,
    Hardware,
    Neurons,
    existing,
    keywords,
    plain,
    refuse_other_order,
    setting_text,
    texts,
)
from ranvier._tables import Scope
from ranvier._wiring import chosen_neurons, pathway_keys, projection_keys, refuse_file_keys, stimulus_keys
from ranvier.errors import InputError
from ranvier.parts import Group, OnePopulation, Pathway, Population, Projection, find_population, name_of
from ranvier.values import Value


class MemoryEstimate(NamedTuple):
    """In bytes. Dynamic connections that are yet to be learnt come on top."""

    total: float
    connections: float
    state: float
    limit: float
    device: str


def workloads() -> list[str]:
    """The names that `Network.workload` takes."""
    return _core.workload_names()


def _setting(key: str, doc: str) -> Any:
    def write(self: "Network", value: float) -> None:
        self._core.configure({key: plain(key, value)})

    return property(lambda self: getattr(self._core, key), write, doc=doc)


class Network:
    """Populations, their connections, stimuli, and what to record. A `Simulation` checks the values and runs it.

    It equals the model file with the same parts in the same order, down to the random draws.
    """

    __slots__ = ("_core", "_populations")

    dt: float = _setting("dt", "The step, in ms.")
    duration: float | None = _setting("duration", "The time that a run covers unless it is given another, in ms.")
    seed: int = _setting("seed", "The seed of all draws.")

    def __init__(self, *, dt: float = 1, duration: float | None = None, seed: int = 1) -> None:
        self._core = _core.Network()
        self._populations: dict[str, Population] = {}
        self._core.configure(keywords(dt=dt, duration=duration, seed=seed))

    @classmethod
    def load(cls, path: FilePath, overrides: Mapping[str, float | str] | None = None) -> Self:
        """Reads a model file. `overrides` replace its values, as in `{"stimuli.0.rate": 50}`."""
        settings = [(key, [setting_text(key, value)]) for key, value in (overrides or {}).items()]
        return cls._of(_core.load(existing(path), settings))

    @classmethod
    def workload(cls, name: str, size: int | None = None) -> Self:
        """One of the standard `workloads()`, scaled to `size` neurons if that is given."""
        return cls._of(_core.workload(name, keywords(size=size)))

    def copy(self) -> Self:
        """A network that can be changed without changing this one."""
        return self._of(self._core.copy())

    @property
    def populations(self) -> Mapping[str, Population]:
        """By name, in their order."""
        return MappingProxyType(self._populations)

    @property
    def projections(self) -> tuple[Projection, ...]:
        """In their order."""
        described = enumerate(self._core.projections())
        return tuple(Projection(i, tuple(pre), tuple(post), plastic) for i, (pre, post, plastic) in described)

    @property
    def pathways(self) -> tuple[Pathway, ...]:
        """In their order."""
        return tuple(Pathway(i, source, target) for i, (source, target) in enumerate(self._core.pathways()))

    def add_population(
        self,
        name: str,
        size: int | None = None,
        model: str = "lif",
        *,
        synapse: str | None = None,
        names: Iterable[Any] | FilePath | None = None,
        annotations: Mapping[str, Iterable[Any]] | None = None,
        **parameters: Value,
    ) -> Population:
        """Adds neurons of the `model` "lif", "threshold", "adex", "izhikevich" or "gif".

        A parameter, such as `tau_m`, is a number, a distribution, or an array with a value for each neuron.
        `names` are names or ids, or the path of a table of them; if any is a number, numbers always mean names in this
        population. `annotations` are columns, such as cell types, by which queries like "type=motor" choose neurons.
        """
        if name_of(name) in self._populations:
            raise InputError(f"there is a population {name!r} already")
        if names is not None:
            names = existing(names) if isinstance(names, str | os.PathLike) else texts("names", names)
        labels = names if isinstance(names, list) else range(size or 0)
        refuse_other_order({**parameters, **dict({} if annotations is None else annotations)}, labels)
        keys = keywords(size=size, model=model, synapse=synapse, names=names, **parameters)
        columns = {} if annotations is None else {str(key): texts(key, each) for key, each in annotations.items()}
        self._core.add_population(name, keys, columns)
        return self._describe(len(self._populations))

    def set_parameters(self, population: OnePopulation, **parameters: Value) -> None:
        """Changes parameters of a population, for the simulations that are made afterwards."""
        if fixed := {"size", "model", "names"} & set(parameters):
            raise InputError(f"the {min(fixed)} of a population cannot change")
        refuse_other_order(parameters, self._group(population)[0].labels)
        self._core.set_parameters(self._group(population)[0].index, keywords(**parameters))

    def connect(
        self,
        source: Group,
        target: Group,
        connections: Any = None,
        *,
        pre: ArrayLike | None = None,
        post: ArrayLike | None = None,
        weight: Value | None = None,
        delay: Value | None = None,
        **keys: Any,
    ) -> Projection:
        """Adds hardwired connections. A list of populations counts as one list of neurons.

        The pairs come from one of these, and are all pairs without any:

        - a rule: `probability`, `in_degree`, `out_degree`, `count`, or `one_to_one=True`;
        - the arrays `pre` and `post`, of indices or names. `weight` and `delay` may then be arrays too;
        - `connections` as a table with the columns pre, post, weight and delay: a DataFrame, an Arrow table, a
          dictionary, or the path of a CSV, Parquet or Feather file. A column that it lacks must be given here;
        - `connections` as a NumPy or SciPy matrix of weights, or of booleans, with a row for each source.
          `delay` may then be a matrix too;
        - `connections` as a NetworkX graph, whose edges may have a `weight` and a `delay`.

        `weight` and `delay` are 1 by default, and a negative weight inhibits. The other keys are `weight_scale`,
        `autapses`, `multapses`, and the dictionaries `stdp` and `short_term`.
        """
        listed = pre is not None or post is not None
        if listed and (pre is None or post is None or connections is not None):
            raise InputError("pre and post go together, and without connections")
        refuse_file_keys(keys)
        scope = self._scope(pre=source, post=target)
        keys |= {"weight": weight, "delay": delay} | self._ends(scope)
        given = {"pre": pre, "post": post} if listed else connections
        index = self._core.connect(*projection_keys(given, keys, scope, strict=not listed))
        plastic = keys.get("stdp") is not None or keys.get("short_term") is not None
        return Projection(index, tuple(keys["from"]), tuple(keys["to"]), plastic)

    def add_pathway(
        self,
        source: OnePopulation,
        target: OnePopulation,
        horizon: float,
        *,
        pairs: Any = None,
        connections: Any = None,
        **keys: Any,
    ) -> Pathway:
        """Lets the Hebbian rule create, strengthen, weaken and remove connections with delays up to `horizon` ms.

        All pairs are permitted, or those of a rule as in `connect`, or the `pairs` of a table, matrix or graph.
        `connections` are in place at the start: a table with the columns pre, post, delay and weight, or what
        `Simulation.connections` gave. The other keys are `initial_weight` (0.8), `strengthen` (0.2), `weaken` (0.1),
        `max_weight` (3) and `inhibitory`.
        """
        refuse_file_keys(keys)
        ends = {"from": name_of(source), "to": name_of(target)}
        scope = self._scope(pre=source, post=target)
        index = self._core.add_pathway(*pathway_keys(pairs, connections, keys | ends | {"horizon": horizon}, scope))
        return Pathway(index, *ends.values())

    def add_stimulus(
        self,
        target: Group,
        *,
        rate: Value | None = None,
        times: ArrayLike | None = None,
        spikes: Any = None,
        pick: int | None = None,
        current: Value | None = None,
        neurons: Neurons | os.PathLike[str] | None = None,
        **keys: Any,
    ) -> None:
        """Adds one source of input to `neurons`, or to all.

        `rate` gives Poisson events, in Hz. `times` gives events on every neuron. `spikes` is a table with the columns
        time and neuron, or `Spikes`. `pick` gives events on so many random neurons in each step. `current` is in pA.

        An event adds `weight` to the input or `kick` mV to the voltage, and forces a spike without either. The other
        keys are `start`, `stop`, `repeat` and `cycles`.
        """
        refuse_file_keys(keys)
        scope = self._scope(neuron=target)
        keys |= {"rate": rate, "times": times, "pick": pick, "current": current, "neurons": chosen_neurons(neurons)}
        chosen = keys["neurons"] if isinstance(neurons, list | tuple) else self._group(target)[0].labels
        refuse_other_order({key: keys.get(key) for key in ("rate", "current", "weight", "kick")}, chosen)
        self._core.add_stimulus(*stimulus_keys(spikes, keys | self._ends(scope), scope))

    def record(self, population: OnePopulation, variable: str = "v", neurons: Neurons | None = None) -> None:
        """Samples a variable of `neurons`, or of all, for `Simulation.take_samples`. Spikes are recorded anyway."""
        if not isinstance(variable, str):
            raise TypeError(f'variable must be one name such as "v", not {variable!r:.60}')
        chosen = {self._group(population)[0].name: "all" if neurons is None else chosen_neurons(neurons)}
        self._core.set_recording(keywords(states={variable: chosen}))

    def set_recording(self, **keys: Any) -> None:
        """Sets keys of a model file's `[record]`, such as `interval` between samples, or `spikes=False`."""
        self._core.set_recording(keywords(**keys))

    def set_experiment(
        self,
        *,
        stimulate: Neurons | os.PathLike[str] | None = None,
        silence: Neurons | os.PathLike[str] | None = None,
        remove: Neurons | os.PathLike[str] | None = None,
        **keys: Any,
    ) -> None:
        """Chooses cells of any population by names, queries such as "type=motor", or a `Path` to a list.

        What is not given stays, and an empty list chooses none. The other keys are `rate`, `weight`, `kick`,
        `refractory`, `start`, `stop` and `trials`.
        """
        cells = {"stimulate": stimulate, "silence": silence, "remove": remove}
        given = keywords(**{key: chosen_neurons(each) for key, each in cells.items()}, **keys)
        emptied = [key for key in cells if given.get(key) == []]
        self._core.set_experiment({key: each for key, each in given.items() if key not in emptied}, emptied)

    def estimate_memory(self, **hardware: Unpack[Hardware]) -> MemoryEstimate:
        """Checks the network, and says what a `Simulation` of it would need, without building its connections."""
        return MemoryEstimate(*_core.estimate_memory(self._core, keywords(hardware)))

    def __repr__(self) -> str:
        populations = ", ".join(f"{each.name} ({each.size} {each.model})" for each in self._populations.values())
        parts = f"{len(self.projections)} projections, {len(self.pathways)} pathways"
        return f"<Network of {populations or 'nothing'}; {parts}; dt = {self.dt:g} ms>"

    __copy__ = copy

    def __deepcopy__(self, memo: object) -> Self:
        return self.copy()

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Network cannot be pickled; pass the function or model file that makes it, or use threads")

    @classmethod
    def _of(cls, core: _core.Network) -> Self:
        network = cls()
        network._core = core
        for index in range(core.population_count):
            network._describe(index)
        return network

    def _describe(self, index: int) -> Population:
        name, size, model, names, annotations = self._core.population(index)
        self._populations[name] = Population(name, index, size, model, tuple(names), annotations)
        return self._populations[name]

    def _group(self, group: Group) -> list[Population]:
        members = [group] if isinstance(group, str | Population) or not isinstance(group, Iterable) else group
        known = self._populations
        return [known.get(name_of(each)) or find_population(known.values(), each) for each in members]

    def _scope(self, **groups: Group) -> Scope:
        return Scope({key: self._group(group) for key, group in groups.items()})

    @staticmethod
    def _ends(scope: Scope) -> dict[str, list[str]]:
        return {"from" if key == "pre" else "to": [each.name for each in group] for key, group in scope.groups.items()}
