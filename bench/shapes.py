"""Networks of shapes that the standard workloads lack, each as the parts of a model file."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

Table = dict[str, Any]
DT = 0.1
VARIABLES = {"threshold": 0, "lif": 2, "izhikevich": 2, "conductance": 3, "adex": 4, "gif": 4, "alpha": 5}


@dataclass
class Shape:
    duration: float
    populations: dict[str, Table]
    projections: list[Table] = field(default_factory=list)
    pathways: list[Table] = field(default_factory=list)
    stimuli: list[Table] = field(default_factory=list)
    record: Table = field(default_factory=dict)

    def bytes_of_neuron(self) -> int:
        """Its variables, its refractory count and its sum of input."""
        cells = next(iter(self.populations.values()))
        return 8 + 8 * VARIABLES[cells.get("synapse") or cells["model"]]

    def bytes_of_event(self) -> int:
        """A plastic synapse has a target, and a weight that is read and written."""
        return 12 if any("stdp" in projection for projection in self.projections) else 4

    def write(self, path: Path) -> Path:
        path.write_text("".join(f"{key} = {toml(value)}\n" for key, value in (vars(self) | {"dt": DT}).items()))
        return path


def toml(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {toml(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ",\n".join(map(toml, value)) + "]"
    return str(value).lower() if isinstance(value, bool) else repr(value)


def uniform(low: float, high: float) -> Table:
    return {"uniform": [low, high]}


def link(source: str = "cells", target: str = "cells", **keys: object) -> Table:
    return {"from": source, "to": target, **keys}


def network(
    size: int = 30_000,
    degree: int = 300,
    rate: float = 10,
    duration: float = 1000,
    cells: Table | None = None,
    synapses: Table | None = None,
    stimulus: Table | None = None,
    record: Table | None = None,
) -> Shape:
    """The spikes are forced and the weights small, so that each argument changes one kind of work."""
    return Shape(
        duration,
        {"cells": {"size": size, "model": "lif", "i_offset": 10} | (cells or {})},
        [link(in_degree=degree, weight=uniform(0.01, 0.02), delay=uniform(1, 3)) | (synapses or {})],
        stimuli=[{"to": "cells", "rate": rate}, *([{"to": "cells"} | stimulus] if stimulus else [])],
        record=record or {},
    )


def small_populations(count: int, size: int, synapses: Table | None = None) -> Shape:
    names = [f"p{i}" for i in range(count)]
    keys = {"in_degree": 30, "weight": uniform(0.01, 0.02), "delay": uniform(1, 3)} | (synapses or {})
    return Shape(
        300,
        {name: {"size": size, "model": "lif", "i_offset": 10} for name in names},
        [link(name, names[(i + 1 + 7 * hop) % count], **keys) for i, name in enumerate(names) for hop in range(10)],
        stimuli=[{"to": name, "rate": 10} for name in names],
    )


def skewed(folder: Path) -> Shape:
    random = np.random.default_rng(1)
    pre, post = (30_000 * random.random((2, 2_000_000)) ** 4).astype(int)
    rows = np.column_stack([pre, post, random.integers(1, 20, len(pre))])
    np.savetxt(folder / "skewed.csv", rows, fmt="%d", delimiter=",", header="pre,post,weight", comments="")
    shape = network()
    shape.projections = [link(file="skewed.csv", weight_scale=0.0001, delay=1.8)]
    return shape


def hebbian(horizon: float, size: int) -> Shape:
    return Shape(
        1000,
        {"cells": {"size": size, "model": "threshold", "threshold": 1e6}},
        pathways=[link(horizon=horizon, in_degree=100)],
        stimuli=[{"to": "cells", "rate": 10}],
    )


STDP = {"stdp": {"max_weight": 0.03}}
NO_WEIGHTS = {"weights": False}
WAVE = {"times": [i / 2 for i in range(2000)], "values": [float(i % 40) for i in range(2000)]}

# Each is given a folder for its tables.
SHAPES: dict[str, Callable[[Path], Shape]] = {
    "30,000 neurons, 300 inputs, 10 Hz": lambda _: network(),
    "50 neurons": lambda _: network(50, 20, duration=100_000),
    "2 million neurons, 20 inputs": lambda _: network(2_000_000, 20, duration=30),
    "0.1 Hz": lambda _: network(rate=0.1),
    "a burst of 300 Hz": lambda _: network(rate=300, duration=200),
    "delays up to 500 ms": lambda _: network(synapses={"delay": uniform(0.1, 500)}),
    "skewed degrees, from a table": skewed,
    "2,000 populations of 15": lambda _: small_populations(2000, 15),
    "parameters for each neuron": lambda _: network(cells={"tau_m": uniform(8, 12), "v_threshold": uniform(-56, -54)}),
    "noise": lambda _: network(cells={"noise": 0.5}),
    "Poisson input": lambda _: network(stimulus={"rate": 3000, "weight": 1}),
    "a Poisson rate for each neuron": lambda _: network(stimulus={"rate": uniform(0, 3000), "weight": 1}),
    "a low rate for each neuron": lambda _: network(stimulus={"rate": uniform(0, 20), "weight": 1}),
    "kicks": lambda _: network(stimulus={"rate": 100, "kick": 0.1}),
    "a current from a table": lambda _: network(stimulus={"current": WAVE}),
    "alpha synapses": lambda _: network(cells={"synapse": "alpha"}),
    "conductances": lambda _: network(cells={"synapse": "conductance"}),
    "adex": lambda _: network(cells={"model": "adex"}),
    "izhikevich": lambda _: network(cells={"model": "izhikevich", "i_offset": 1}),
    "gif": lambda _: network(cells={"model": "gif"}),
    "STDP": lambda _: network(synapses=STDP, record=NO_WEIGHTS),
    "STDP, and its weights written": lambda _: network(synapses=STDP),
    "STDP among 200 populations": lambda _: small_populations(200, 150, STDP),
    "short-term plasticity": lambda _: network(synapses={"short_term": {"u": 0.2}}),
    "a horizon of 80 steps": lambda _: hebbian(8, 30_000),
    "a horizon of 1,000 steps": lambda _: hebbian(100, 5000),
    "1,000 voltages written": lambda _: network(record={"voltages": {"cells": list(range(1000))}}),
}
