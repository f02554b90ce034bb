"""Times a Hebbian model like hebbian-sparse in Brian2's C++ standalone mode, on one thread.

Brian2 cannot create synapses while it runs, so each permitted pair has one for every delay, and a weight of zero
stands for none. Weights are whole tenths. The last line of output is JSON.
"""

import argparse
import json
import tomllib
from pathlib import Path
from typing import Any

import brian2 as b2
import numpy as np
import standalone
from numpy.typing import NDArray

Indices = NDArray[np.int32]

LEARN = """
cause = int(arrived == t_in_timesteps)
grown = int(w > 0) * (w + 2 - int(w > 28) * (w - 28)) + int(w == 0) * 8
w = cause * grown + (1 - cause) * int(w > 0) * (w - 1)
"""


def draw_pairs(neurons: int, in_degree: int) -> tuple[Indices, Indices]:
    """Distinct sources for each target, sorted by source: the order in which Brian2 is fastest."""
    random = np.random.default_rng(1)
    post = np.repeat(np.arange(neurons, dtype=np.int32), in_degree)
    pre = np.concatenate([random.choice(neurons - 1, in_degree, replace=False) for _ in range(neurons)])
    pre += pre >= post
    order = np.argsort(pre, kind="stable")
    return pre[order].astype(np.int32), post[order]


def measure(model: dict[str, Any]) -> dict[str, Any]:
    (population,), (pathway,), (stimulus,) = model["populations"].values(), model["pathways"], model["stimuli"]
    horizon = pathway["horizon"]
    standalone.begin(1)

    forced = 1 - np.exp(-stimulus["rate"] / 1000)
    cells = b2.NeuronGroup(
        population["size"],
        "drive : integer\nready : integer",
        threshold=f"(drive >= {10 * population['threshold']} and t_in_timesteps >= ready) or rand() < {forced}",
        reset=f"ready = t_in_timesteps + {1 + population['refractory']}",
    )
    cells.run_regularly("drive = 0", when="end")
    synapses = b2.Synapses(
        cells,
        cells,
        "w : integer\narrived : integer",
        on_pre="drive_post += w; arrived = t_in_timesteps",
        on_post=LEARN,
    )
    # Delivery before the threshold test sees the spikes of the step before, so each delay is a step less.
    synapses.pre.when = "before_thresholds"
    pre, post = draw_pairs(population["size"], pathway["in_degree"])
    synapses.connect(i=np.repeat(pre, horizon), j=np.repeat(post, horizon))
    synapses.pre.delay = np.tile(np.arange(horizon, dtype=np.float32), len(pre)) * b2.ms
    synapses.arrived = -1
    counter = b2.SpikeMonitor(cells, record=False)

    with standalone.timed(b2.Network(cells, synapses, counter), model["duration"] / 1000, 1) as run_seconds:
        return {
            "peer": f"Brian2 {b2.__version__}",
            "run_seconds": run_seconds,
            "spikes": int(np.sum(counter.count[:])),
            "dynamic_connections": int(np.count_nonzero(synapses.w[:])),
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    print(json.dumps(measure(tomllib.loads(parser.parse_args().model.read_text()))))


if __name__ == "__main__":
    main()
