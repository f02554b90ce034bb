"""Times a standard workload in Brian2's C++ standalone mode, on one thread and in single precision.

The time is that of the stepping loop alone. The last line of output is JSON.
"""

import argparse
import json
import tomllib
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import brian2 as b2
import numpy as np
import standalone
from brian2 import Hz, ms

MODELS = Path(__file__).resolve().parent.parent / "models"
Parts = list[Any]  # the neurons, and then all else


def connect(pre: object, post: object, effect: str, probability: float, delay: float | str) -> object:
    """A delay in ms, or an expression that is drawn for each synapse."""
    synapses = b2.Synapses(pre, post, on_pre=effect, delay=None if isinstance(delay, str) else delay * ms)
    synapses.connect(p=probability)
    if isinstance(delay, str):
        synapses.delay = delay
    return synapses


def vogels_abbott(membrane: str, method: str, excite: float, inhibit: float, delay: float) -> Parts:
    cells = b2.NeuronGroup(
        4000,
        f"dv/dt = ({membrane}) / (20*ms) : 1 (unless refractory)\n"
        "dge/dt = -ge / (5*ms) : 1\ndgi/dt = -gi / (10*ms) : 1",
        threshold="v > -50",
        reset="v = -60",
        refractory=5 * ms,
        method=method,
    )
    cells.v = "-60 + 10 * rand()"
    return [
        cells,
        connect(cells[:3200], cells, f"ge += {excite}", 0.02, delay),
        connect(cells[3200:], cells, f"gi += {inhibit}", 0.02, delay),
    ]


def brunel(delay: float | str = 1.4, *, plastic: bool = False, sources: bool = False) -> Parts:
    # Input must meet the threshold before it decays, so the test opens the next step, and delays are a step less.
    cells = b2.NeuronGroup(
        10000,
        "dv/dt = -v / (20*ms) : 1 (unless refractory)",
        threshold="v > 20",
        reset="v = 10",
        refractory=2 * ms,
        method="exact",
    )
    cells.thresholder["spike"].when = "before_groups"
    exc, inh = cells[:8000], cells[8000:]
    parts = [cells, connect(inh, cells, "v -= 0.5", 0.1, delay)]
    parts.append(connect(exc, inh if plastic else cells, "v += 0.1", 0.1, delay))
    if sources:
        poisson = b2.PoissonGroup(10000, 20 * Hz)
        parts += [poisson, connect(poisson, cells, "v += 0.1", 0.1, 0)]
    else:
        parts.append(b2.PoissonInput(cells, "v", 1000, 20 * Hz, weight=0.1))
    if plastic:
        learning = b2.Synapses(
            exc,
            exc,
            "w : 1\ndx/dt = -x / (20*ms) : 1 (event-driven)\ndy/dt = -y / (20*ms) : 1 (event-driven)",
            on_pre="v_post += w; x += 1; w = clip(w - 0.0202 * w * y, 0, 0.3)",
            on_post="y += 1; w = clip(w + 0.01 * (0.3 - w) * x, 0, 0.3)",
            delay={"pre": delay * ms},
        )
        learning.connect(p=0.1)
        learning.w = 0.1
        parts.append(learning)
    return parts


def microcircuit10() -> Parts:
    model = tomllib.loads((MODELS / "microcircuit10.toml").read_text())
    random = np.random.default_rng(1)
    populations = model["populations"]
    sizes = [population["size"] for population in populations.values()]
    first = dict(zip(populations, np.cumsum([0, *sizes[:-1]]), strict=True))
    cells = b2.NeuronGroup(
        sum(sizes),
        "dv/dt = (-65 - v + 0.04 * (I + dc)) / (10*ms) : 1 (unless refractory)\n"
        "dI/dt = -I / (0.5*ms) : 1\ndc : 1 (constant)",
        threshold="v >= -50",
        reset="v = -65",
        refractory=2 * ms,
        method="exact",
    )
    starts = np.repeat([population["v_init"]["normal"] for population in populations.values()], sizes, axis=0)
    cells.v = random.normal(starts[:, 0], starts[:, 1])
    cells.dc = np.repeat([population["i_offset"] for population in populations.values()], sizes)

    columns = []
    for projection in model["projections"]:
        count = projection["count"]
        mean, deviation = projection["delay"]["normal"]
        delays = random.normal(mean, deviation, count)
        while (low := delays < 0.05).any():
            delays[low] = random.normal(mean, deviation, low.sum())
        ends = [
            first[name] + random.integers(populations[name]["size"], size=count)
            for name in (projection["from"], projection["to"])
        ]
        weights = random.normal(projection["weight"]["normal"][0], projection["weight"]["normal"][1], count)
        columns.append((*ends, weights, np.floor(delays * 10 + 0.5)))
    pre, post, weight, steps = map(np.concatenate, zip(*columns, strict=True))
    order = np.lexsort((steps, pre))  # the order in which Brian2 reads them
    synapses = b2.Synapses(cells, cells, "w : 1 (constant)", on_pre="I += w")
    synapses.connect(i=pre[order], j=post[order])
    synapses.w = weight[order]
    synapses.delay = steps[order] * 0.1 * ms
    return [cells, synapses]


WORKLOADS: dict[str, Callable[[], Parts]] = {
    "cuba": lambda: vogels_abbott("-49 - v + ge + gi", "exact", 1.62, -9, 0.1),
    "coba": lambda: vogels_abbott("-60 - v - ge * v + gi * (-80 - v) + 20", "euler", 0.4, 5.1, 0.8),
    "brunel": brunel,
    "brunel_sources": lambda: brunel(sources=True),
    "brunel_delays": lambda: brunel("floor(30 * rand()) * 0.1*ms"),
    "brunel_stdp": lambda: brunel(plastic=True),
    "microcircuit10": microcircuit10,
}


def measure(workload: str, repeats: int) -> dict[str, Any]:
    seconds = tomllib.loads((MODELS / f"{workload}.toml").read_text())["duration"] / 1000
    standalone.begin(0.1)
    warnings.filterwarnings("ignore", "overflow encountered in cast")  # Brian2's own check of single precision
    parts = WORKLOADS[workload]()
    counter = b2.SpikeMonitor(parts[0], record=False)
    with standalone.timed(b2.Network(*parts, counter), seconds, repeats) as run_seconds:
        return {
            "peer": f"Brian2 {b2.__version__}",
            "realtime_factor": run_seconds / seconds,
            "rate": float(np.mean(counter.count[:])) / seconds,
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workload", choices=WORKLOADS)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    print(json.dumps(measure(arguments.workload, arguments.repeats)))


if __name__ == "__main__":
    main()
