"""Times the fly model of Shiu et al. (2024) in Brian2's C++ standalone mode, on one thread and in single precision.

It takes a NumPy archive with pre, post, weight (signed synapse counts), stimulated (indices), neurons and rate. The
time is that of the stepping loop alone. The last line of output is JSON.
"""

import argparse
import json
from pathlib import Path

import brian2 as b2
import numpy as np
import standalone
from brian2 import Hz, ms


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archive", type=Path)
    parser.add_argument("--seconds", type=float, default=1)
    parser.add_argument("--repeats", type=int, default=1)
    arguments = parser.parse_args()
    brain = np.load(arguments.archive)
    stimulated = brain["stimulated"]

    standalone.begin(0.1)
    cells = b2.NeuronGroup(
        int(brain["neurons"]),
        "dv/dt = (-52 - v + g) / (20*ms) : 1 (unless refractory)\n"
        "dg/dt = -g / (5*ms) : 1 (unless refractory)\npause : second (constant)",
        threshold="v > -45",
        reset="v = -52; g = 0",
        refractory="pause",
        method="exact",
    )
    cells.v = -52
    cells.pause = np.where(np.isin(np.arange(len(cells)), stimulated), 0, 2.2) * ms
    synapses = b2.Synapses(cells, cells, "w : 1 (constant)", on_pre="g += w", delay=1.8 * ms)
    synapses.connect(i=brain["pre"], j=brain["post"])
    synapses.w = 0.275 * brain["weight"]
    drive = b2.PoissonGroup(len(stimulated), float(brain["rate"]) * Hz)
    kicks = b2.Synapses(drive, cells, on_pre="v += 68.75")
    kicks.connect(i=np.arange(len(stimulated)), j=stimulated)
    spikes = b2.SpikeMonitor(cells, record=False)

    network = b2.Network(cells, synapses, drive, kicks, spikes)
    with standalone.timed(network, arguments.seconds, arguments.repeats) as seconds:
        counts = np.asarray(spikes.count)
        rates = {int(cell): counts[cell] / arguments.seconds for cell in np.flatnonzero(counts)}
        print(json.dumps({"realtime_factor": seconds / arguments.seconds, "rates": rates}))


if __name__ == "__main__":
    main()
