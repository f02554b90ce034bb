#!/usr/bin/env python3
"""Evaluates a population of recognisers in Brian2's C++ standalone mode, and prints one line of JSON.

As in ranvier, all networks hear the same letters and noise. The noise is drawn before the clock starts, and only the
stepping loop is timed. The first network is the given champion, whose errors show that the model is the same.
"""

import argparse
import json
from pathlib import Path
from typing import Any

import brian2 as b2
import numpy as np
import standalone
from numpy.typing import NDArray

STEP = """
upswing = slope * exp((v - v_threshold) / slope)
current = g_leak * (e_leak - v + upswing) + g_exc * (e_exc - v) + g_inh * (e_inh - v) - w
w += (a * (v - e_leak) - w) / tau_w
v += current / clip(g_leak + g_exc + g_inh, capacitance, 1e30) + kicks(t, role)
g_exc *= 1 - 1 / tau_exc
g_inh *= 1 - 1 / tau_inh
"""


def random_weights(champion: dict[str, Any], networks: int, random: np.random.Generator) -> NDArray[np.float64]:
    """By network, source and target, with letters before neurons."""
    sources = [*champion["alphabet"], *champion["neurons"]]
    weights = random.normal(0, 40, (networks, len(sources), len(champion["neurons"])))
    weights[:, : len(champion["alphabet"]), -1] = weights[:, -1, :] = weights[0] = 0
    for link in champion["connections"]:
        weights[0, sources.index(link["from"]), champion["neurons"].index(link["to"])] = link["weight"]
    return weights


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("champion", type=Path)
    parser.add_argument("--networks", type=int, default=256)
    parser.add_argument("--letters", type=int, default=1024)
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    champion = json.loads(arguments.champion.read_text())
    alphabet, size, signal = champion["alphabet"], len(champion["neurons"]), champion["signal"]
    random = np.random.default_rng(1)
    letters = random.integers(len(alphabet), size=arguments.letters)
    ends = np.cumsum(signal + random.integers(champion["silence"][0], champion["silence"][1] + 1, size=len(letters)))
    begins = np.concatenate([[0], ends[:-1]])

    standalone.begin(1)
    times = (begins[:, None] + np.arange(signal)).ravel() * b2.ms
    channels = b2.SpikeGeneratorGroup(len(alphabet), np.repeat(letters, signal), times)
    names = {key: float(value) for key, value in champion["neuron"].items()}
    kicks = b2.TimedArray(random.normal(0, champion["noise"], (ends[-1], size)), dt=b2.ms)
    cells = b2.NeuronGroup(
        arguments.networks * size,
        "v : 1\nw : 1\ng_exc : 1\ng_inh : 1\nrole : integer (constant)",
        threshold="v >= v_peak",
        reset="v = v_reset",
        namespace={**names, "kicks": kicks},
    )
    cells.v = names["e_leak"]
    cells.role = np.repeat(np.arange(size), arguments.networks)
    cells.run_regularly(STEP, when="groups")
    monitor = b2.SpikeMonitor(cells[(size - 1) * arguments.networks :])
    network = b2.Network(channels, cells, monitor)

    weights = random_weights(champion, arguments.networks, random)
    for source, part in ((channels, weights[:, : len(alphabet)]), (cells, weights[:, len(alphabet) :])):
        for sign, conductance in ((1, "g_exc"), (-1, "g_inh")):
            individual, pre, post = np.nonzero(sign * part > 0)
            synapses = b2.Synapses(source, cells, "weight : 1 (constant)", on_pre=f"{conductance} += weight")
            first = pre if source is channels else pre * arguments.networks + individual
            synapses.connect(i=first, j=post * arguments.networks + individual)
            synapses.weight = sign * part[individual, pre, post]
            network.add(synapses)

    with standalone.timed(network, ends[-1] / 1000, arguments.repeats) as seconds:
        steps = np.round(monitor.t[monitor.i[:] == 0] / b2.ms)
    fired = set(np.searchsorted(ends, steps, side="right").tolist())
    text = "".join(alphabet[letter] for letter in letters)
    errors = sum((i in fired) != text.endswith(champion["pattern"], 0, i + 1) for i in range(4, len(text)))
    rate = arguments.networks * int(ends[-1]) / seconds
    print(json.dumps({"peer": f"Brian2 {b2.__version__}", "network_steps": rate, "champion_errors": errors}))


if __name__ == "__main__":
    main()
