"""Bad input raises an exception that names the cause."""

import pickle

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import quantities

import ranvier
from ranvier import InputError

PAIR = {"pre": [0], "post": [1]}

BAD_CONNECTIONS = [
    ({"pre": [0, -1], "post": [0, 1]}, InputError, 'pre, row 1: population "a" has no neuron "-1"'),
    ({"pre": [0], "post": [2**32]}, InputError, 'post, row 0: .* no neuron "4294967296"'),
    ({"pre": [0], "post": [2**70]}, InputError, "no neuron"),
    ({"pre": [0.5], "post": [1]}, InputError, "0.5 is no exact whole number"),
    ({"pre": [np.nan], "post": [1]}, InputError, "nan is no exact whole number"),
    ({"pre": [7.2e17], "post": [1]}, InputError, "no exact whole number"),
    ({"pre": [True], "post": [1]}, TypeError, "dtype is bool"),
    ({"pre": [None], "post": [1]}, TypeError, "not by None"),
    ({"pre": [[0]], "post": [[1]]}, InputError, r"shape is \(1, 1\)"),
    ({"pre": [0, 1], "post": [1]}, InputError, "pre has 2, post has 1"),
    ({"pre": [0]}, InputError, "go together"),
    (PAIR | {"weight": []}, InputError, "weight has 0 values for 1 connections"),
    (PAIR | {"weight": [np.inf]}, InputError, "weight, row 0: inf"),
    (PAIR | {"weight": [1j]}, TypeError, "complex"),
    (PAIR | {"weight": ["1"]}, TypeError, "real numbers"),
    (PAIR | {"weight": np.ma.array([1.0], mask=[True])}, InputError, "masked"),
    (PAIR | {"delay": [0.2]}, InputError, "projection 0, row 0: delay of 0.2 ms rounds to zero"),
    (PAIR | {"delay": [2] * quantities.s}, TypeError, "has a unit"),
    (PAIR | {"in_degree": 2}, InputError, "exclude each other"),
    ({"connections": pd.DataFrame(PAIR | {"wieght": [2]}), "delay": 1}, InputError, "no column 'weight'"),
    ({"connections": PAIR | {"weight": [2]}, "weight": 1}, InputError, "have their own"),
    ({"connections": {"source": [0], "target": [1]}}, InputError, "no column 'pre'"),
    ({"connections": PAIR | {"from": ["b"]}}, InputError, "the first is about 'b'"),
    ({"connections": [(0, 1)]}, TypeError, "list is no table"),
    ({"connections": np.ones((3, 2))}, InputError, r"shape \(3, 3\)"),
    ({"connections": np.full((3, 3), np.nan)}, InputError, "not a finite number"),
    ({"connections": np.ones((3, 3)), "weight": 2}, InputError, "have their own"),
    ({"connections": nx.DiGraph([(0, 1, {"weight": 1}), (1, 2)])}, InputError, r"\(1, 2\) has no weight"),
    ({"connections": "missing.csv"}, FileNotFoundError, "missing.csv"),
    ({"indegree": 2}, InputError, 'projection 0: unknown key "indegree"; the nearest is "in_degree"'),
    ({"to": "b"}, TypeError, "unexpected keyword argument 'to'"),
    ({"weight": np.ones((3, 3))}, InputError, "give a matrix as the third argument"),
    ({"connections": np.eye(3), "delay": np.ma.array(np.eye(3), mask=True)}, InputError, "masked"),
    ({"in_degree": -1}, InputError, "whole number from 0"),
    ({"weight": np.nan}, InputError, "finite"),
    ({"weight": object()}, TypeError, "weight cannot hold"),
    ({"delay": 2 * quantities.ms}, TypeError, "has a unit"),
]

BAD_CALLS = [
    (lambda s: s.fire("exc", -1), InputError, "its neurons are 0 to 29"),
    (lambda s: s.fire("exc", 2**64), InputError, "its neurons are 0 to 29"),
    (lambda s: s.fire("ex", 0), InputError, 'the nearest is "exc"'),
    (lambda s: s.fire(0, 0), TypeError, "handle or name"),
    (lambda s: s.fire("exc", 1.5), TypeError, "not by 1.5"),
    (lambda s: s.fire("exc", np.ones(30, bool)), TypeError, "not by True"),
    (lambda s: s.set_current("exc", np.nan), InputError, "finite"),
    (lambda s: s.set_current("exc", [1, 2]), InputError, "2 currents for 30 neurons"),
    (lambda s: s.set_current("exc", "1"), TypeError, "must be a number"),
    (lambda s: s.step(-1), InputError, "cannot run -1 steps"),
    (lambda s: s.step(2**50), InputError, "2.40"),
    (lambda s: s.step(1.5), TypeError, "integer"),
    (lambda s: s.run(-1), InputError, "must not be negative"),
    (lambda s: s.run(np.nan), InputError, "finite"),
    (lambda s: s.run(1 * quantities.s), TypeError, "has a unit"),
    (lambda s: s.trial(-1), InputError, "from 0 to"),
    (lambda s: s.restart(2**24), InputError, "from 0 to"),
    (lambda s: s.connections(1), InputError, "no pathway 1"),
    (lambda s: s.weights(1), InputError, "fixed weights"),
    (lambda s: s.weights(ranvier.Pathway(0, "exc", "inh")), TypeError, "a projection is given by"),
    (lambda s: s.set_weights(0, [1, 2]), InputError, "190"),
    (lambda s: s.set_weights(0, np.full(190, 101)), InputError, "101"),
    (lambda s: s.set_connections(0, PAIR), InputError, "no column 'weight'"),
    (lambda s: s.set_connections(0, PAIR | {"weight": [1], "delay": [9]}), InputError, "horizon"),
    (lambda s: setattr(s, "learning", "off"), TypeError, "True or False"),
    (lambda s: setattr(s, "learn", False), AttributeError, "learn"),
    (pickle.dumps, TypeError, "cannot be copied or pickled"),
]

BAD_DESCRIPTIONS = [
    (lambda n: n.add_population("exc", 1), InputError, "already"),
    (lambda n: n.add_population("new"), InputError, "needs a size"),
    (lambda n: n.add_population("new", 1, V_th=-50), InputError, 'the nearest is "v_threshold"'),
    (lambda n: n.add_population("new", 2, names=["x", "x"]), InputError, "two neurons"),
    (lambda n: n.add_population("new", 2, annotations={"type": ["x"]}), InputError, "1 values for 2 neurons"),
    (lambda n: n.add_population("new", names=["x", None]), InputError, "name is empty"),
    (lambda n: n.add_population("new", names=[7.2e17]), InputError, "was rounded"),
    (lambda n: n.add_stimulus("exc"), InputError, "needs one of"),
    (lambda n: n.add_stimulus("exc", rate=1, current=1), InputError, "exclude each other"),
    (lambda n: n.add_stimulus("exc", rate=1, neurons=[]), InputError, "empty list"),
    (lambda n: n.connect("exc", "other"), InputError, "no population 'other'"),
    (lambda n: ranvier.Simulation(n, device="tpu"), InputError, "one of auto, gpu, cpu, reference"),
    (lambda n: ranvier.Simulation(n, threads=-1), InputError, "threads must be a whole number"),
    (lambda n: ranvier.Simulation(n, memory_limit=1e-9), MemoryError, "limit"),
    (lambda n: ranvier.run_to_folder(n, thread=1), TypeError, "'thread'"),
    (lambda n: setattr(n, "seed", -1), InputError, "seed must be a whole number"),
    (lambda n: setattr(n, "step", 1), AttributeError, "step"),
    (lambda n: ranvier.Network.load("missing.toml"), FileNotFoundError, "missing.toml"),
]


@pytest.mark.parametrize(("keys", "error", "message"), BAD_CONNECTIONS)
def test_bad_connections(keys, error, message):
    network = ranvier.Network()
    network.add_population("a", 3)
    with pytest.raises(error, match=message):
        network.connect("a", "a", **keys)
        ranvier.Simulation(network)


@pytest.mark.parametrize(("call", "error", "message"), BAD_CALLS)
def test_a_bad_call_leaves_the_simulation_usable(lively, call, error, message):
    simulation = ranvier.Simulation(lively)
    with pytest.raises(error, match=message):
        call(simulation)
    simulation.step()
    assert simulation.time == 0.5


@pytest.mark.parametrize(("call", "error", "message"), BAD_DESCRIPTIONS)
def test_a_bad_description_leaves_the_network_as_it_was(lively, call, error, message):
    before = repr(lively)
    with pytest.raises(error, match=message):
        call(lively)
    assert repr(lively) == before
    assert ranvier.Simulation(lively).statistics().neurons == 38


def test_a_runaway_raises_memory_error_and_keeps_its_spikes():
    network = ranvier.Network()
    cells = network.add_population("cells", 400, "threshold")
    network.add_pathway(cells, cells, horizon=20)
    network.add_stimulus(cells, rate=50)
    simulation = ranvier.Simulation(network, memory_limit=0.003)
    with pytest.raises(ranvier.MemoryLimitError, match='pathway from "cells"'):
        simulation.run(1000)
    assert len(simulation.take_spikes()) > 0


def test_a_nan_raises_state_error():
    network = ranvier.Network()
    network.add_population("cell", 1, "izhikevich", a=1e300, b=1e300)
    with pytest.raises(FloatingPointError, match="became NaN") as raised:
        ranvier.Simulation(network).run(100)
    assert isinstance(raised.value, ranvier.StateError)
