import numpy as np
import pandas as pd
import pytest

import ranvier


def test_conditioning_follows_the_rule_and_stops_with_learning(device):
    network = ranvier.Network()
    a, b, c = (network.add_population(name, 1, "threshold") for name in "ABC")
    network.connect(a, c)
    pathway = network.add_pathway(b, c, horizon=1)
    simulation = ranvier.Simulation(network, device=device)

    def trial(*stimulated):
        for _ in range(10):
            for population in stimulated:
                simulation.fire(population)
            simulation.step()
        simulation.step(10)
        return len(simulation.take_spikes().of(c)), simulation.connections(pathway).weights.tolist()

    assert [trial(b), trial(a, b), trial(a, b), trial(b)] == [(0, []), (10, [2.6]), (10, [3]), (10, [3])]
    simulation.learning = False
    assert (simulation.learning, trial(a)) == (False, (10, [3]))
    simulation.learning = True
    assert [trial(a), trial(a), trial(a), trial(b)] == [(10, [2]), (10, [1]), (10, []), (0, [])]
    simulation.set_connections(pathway, {"pre": [0], "post": [0], "delay": [1], "weight": [1.5]})
    assert trial(b) == (10, [3])


@pytest.mark.parametrize("seed", range(3))
def test_fed_input_equals_stimuli_however_the_run_is_cut(lively, device, seed):
    draw = np.random.default_rng(seed)
    times = np.unique(draw.integers(1, 60, 6))
    neurons, currents = draw.integers(30, size=len(times)), draw.uniform(0, 500, len(times))
    fed = ranvier.Simulation(lively, device=device)
    pieces = []
    for time, neuron, current in zip(times, neurons, currents, strict=True):
        fed.step(int(2 * (time - fed.time)))
        pieces.append(fed.take_spikes().to_pandas())
        fed.fire("exc", neuron)
        fed.set_current("inh", [current, 0], neurons=["i1", 2])
    fed.run(60 - fed.time)

    lively.add_stimulus("exc", spikes={"time": times, "neuron": neurons})
    # The step at time t integrates from t - dt.
    lively.add_stimulus("inh", current=ranvier.Series(times - lively.dt, currents), neurons="i1")
    planned = ranvier.Simulation(lively, device="reference")
    planned.run()
    got = pd.concat([*pieces, fed.take_spikes().to_pandas()], ignore_index=True)
    pd.testing.assert_frame_equal(got, planned.take_spikes().to_pandas(), check_dtype=False)
    np.testing.assert_array_equal(fed.voltages("inh"), planned.voltages("inh"))


def test_a_run_stops_at_the_step_in_which_its_condition_holds(device):
    network = ranvier.Network()
    cell = network.add_population("cell", 1, "threshold")
    network.add_stimulus(cell, times=[12])
    simulation = ranvier.Simulation(network, device=device)
    assert not simulation.run_until(lambda: simulation.spike_counts(cell)[0], 5)
    assert simulation.time == 5
    assert simulation.run_until(simulation.take_spikes, 100)
    assert simulation.time == 13
    assert simulation.run_until(lambda: simulation.time > 20, 100, every=5)
    assert simulation.time == 23
    with pytest.raises(ZeroDivisionError):
        simulation.run_until(lambda: 1 / 0, 100)
    simulation.step()
    assert simulation.time == 25


def test_weights_can_be_read_set_and_frozen(lively, device):
    simulation = ranvier.Simulation(lively, device=device)
    simulation.run(30)
    synapses = simulation.weights(lively.projections[0])
    assert len(synapses) == 5 * 38
    assert synapses.to_scipy().shape == (30, 38)
    assert (synapses.to_scipy().sum(axis=0) > 150).all()
    assert len(np.unique(synapses.weights)) > 10
    wanted = np.linspace(0, 100, len(synapses), dtype=np.float32)
    simulation.set_weights(0, wanted)
    simulation.learning = False
    simulation.run(20)
    np.testing.assert_array_equal(simulation.weights(0).weights, wanted)
    simulation.learning = True
    simulation.run(20)
    assert (simulation.weights(0).weights != wanted).any()


def test_a_refused_call_feeds_nothing():
    network = ranvier.Network()
    cells = network.add_population("cells", model="threshold", names=[7, 0, 1])
    simulation = ranvier.Simulation(network)
    with pytest.raises(ranvier.InputError, match='unknown neuron "2"'):
        simulation.fire(cells, [0, 2])
    with pytest.raises(ranvier.InputError, match="row 1: nan"):
        simulation.set_current(cells, [5, np.nan, 5])
    simulation.step()
    assert len(simulation.take_spikes()) == 0
    simulation.fire(cells, np.array([0]))
    simulation.step()
    simulation.set_current(cells, [1, 0, 0])
    simulation.step()
    assert simulation.take_spikes().neurons.tolist() == [1, 0]


def test_trials_restarts_and_reuse_repeat_a_fresh_simulation(lively):
    def times(simulation):
        simulation.run()
        spikes = simulation.take_spikes()
        assert (spikes.start, spikes.stop) == (0, 60)
        return spikes.times.tolist()

    first = ranvier.Simulation(lively)
    zero, one = times(first), times(first.trial(1))
    assert zero != one
    first.restart(1)
    assert times(first) == one
    assert times(ranvier.Simulation(lively, reuse=first)) == zero
    with pytest.raises(RuntimeError, match="was reused"):
        first.step()


def test_a_change_reaches_neither_copies_nor_earlier_simulations():
    network = ranvier.Network(duration=50)
    cell = network.add_population("cell", 1, "lif", i_offset=0)
    earlier, copy = ranvier.Simulation(network), network.copy()
    network.set_parameters(cell, i_offset=1000)
    simulations = earlier, ranvier.Simulation(copy), ranvier.Simulation(network)
    for simulation in simulations:
        simulation.run()
    assert [len(simulation.take_spikes()) > 0 for simulation in simulations] == [False, False, True]


def test_spikes_are_fed_back_to_their_own_neurons_where_names_are_numbers():
    network = ranvier.Network()
    cells = network.add_population("cells", 3, "threshold", names=[1, 2, 3])
    simulation = ranvier.Simulation(network)
    simulation.fire(cells, 3)
    simulation.step()
    simulation.fire(cells, simulation.take_spikes().neurons)
    simulation.step()
    assert list(simulation.take_spikes().to_dict()["neuron"]) == ["3"]
