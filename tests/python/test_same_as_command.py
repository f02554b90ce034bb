"""Python, the command that the package installs, and the native command give the same results in all three jobs."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris

import ranvier


def read(path):
    return pd.read_csv(path, engine="pyarrow")  # which gives floats back exactly


def assert_same_rows(records, path, **renamed):
    expected = read(path).rename(columns=renamed)
    assert len(expected) > 10
    for heading in expected:
        np.testing.assert_array_equal(records.to_dict()[heading], expected[heading])


def files_in(folder):
    skipped = ("summary.json", "report.html")  # which hold times
    return {path.name: path.read_bytes() for path in Path(folder).glob("*.*") if path.name not in skipped}


def example_in_code():
    network = ranvier.Network(dt=0.1, duration=1000)
    exc = network.add_population("exc", 800, "lif", synapse="current", v_init=ranvier.Uniform(-70, -55))
    inh = network.add_population("inh", 200, "lif", synapse="current")
    network.connect(exc, [exc, inh], in_degree=80, weight=ranvier.Normal(30, 3, min=0), delay=ranvier.Uniform(0.5, 3))
    network.connect(inh, [exc, inh], in_degree=20, weight=-180, delay=0.8)
    network.add_pathway(exc, exc, horizon=2, in_degree=50)
    network.add_stimulus(exc, rate=6000, weight=30)
    network.add_stimulus(inh, rate=6000, weight=30)
    network.record(exc, neurons=[0, 1])
    network.set_recording(interval=1)
    return network


def test_a_network_in_code_equals_its_model_file(native, examples, device):
    native("run", examples / "network.toml", "--duration", 25, "--out", "native")
    simulation = ranvier.Simulation(example_in_code(), device=device)
    simulation.run(25)
    assert simulation.device == device
    assert_same_rows(simulation.take_spikes(), "native/spikes.csv")
    assert_same_rows(simulation.connections(), "native/connections.csv")
    assert_same_rows(simulation.take_samples(), "native/voltages.csv", v="value")
    summary = json.loads(Path("native/summary.json").read_text())
    for key in ("neurons", "connections", "dynamic_connections", "spikes", "synaptic_events", "rates"):
        assert getattr(simulation.statistics(), key) == summary[key]


def test_trials_of_an_experiment_give_the_commands_files(native, examples):
    model = examples / "network.toml"
    native("run", model, "--duration", 30, "--seed", 5, "--trials", 3, "--stimulate", "population=inh", "--out", "a")
    network = ranvier.Network.load(model, {"duration": 30})
    network.seed = 5
    network.set_experiment(stimulate="population=inh", silence="population=exc&name=1", trials=3)
    network.set_experiment(silence=[])
    results = ranvier.run_to_folder(network, "b")
    assert results.summary["trials"] == 3
    assert files_in("b") == files_in("a")
    with pytest.raises(ranvier.InputError, match="force"):
        ranvier.run_to_folder(network, "b")

    trial = ranvier.Simulation(network).trial(2)
    trial.run()
    np.testing.assert_array_equal(trial.take_spikes().times, read("a/spikes.csv").query("trial == 2").time)


def test_a_sweep_gives_the_commands_files(native, examples):
    model = examples / "network.toml"
    native("run", model, "--set", "stimuli.0.rate=6000,7000.5", "--set", "duration=20", "--out", "a")
    ranvier.sweep_to_folder(model, {"stimuli.0.rate": [6000, 7000.5], "duration": np.array([20])}, "b")
    assert files_in("b") == files_in("a")


def test_evolution_and_its_transducer_equal_the_commands(native):
    native("evolve", "--pattern", "AB", "--seed", 3, "--out", "a")
    evolution = ranvier.evolve("AB", seed=3, out="b")
    assert evolution.perfect == 1
    assert evolution.best == ranvier.Recogniser.load("a/best.json")
    assert files_in("b") == files_in("a")
    assert [row.errors for row in evolution.runs[0].history] == read("a/history.csv").errors.tolist()

    native("transducer", "a/best.json", "--out", "c")
    transducer = evolution.best.transducer(out="d")
    assert transducer.equivalent
    assert files_in("d") == files_in("c")
    assert transducer.svg == Path("c/transducer.svg").read_text()


def test_a_short_search_is_the_same_on_every_device(device):
    search = {"pattern": "AB", "max_steps": 1e5, "seed": 2}
    assert ranvier.evolve(**search, device=device).runs == ranvier.evolve(**search, device="cpu").runs


def test_composition_and_its_answers_equal_the_commands(native, device):
    native("compose", "A(B|C)*D", "--noise", 1, "--out", "a")
    recogniser = ranvier.compose("A(B|C)*D", noise=1)
    assert recogniser == ranvier.Recogniser.load("a/best.json")
    native("recognise", "a/best.json", "--letters", "ABDAD", "--out", "b")
    hearing = recogniser.recognise("ab d,AD", device=device)
    assert hearing.fired.tolist() == [False, False, True, False, True]
    assert_same_rows(hearing.spikes, "b/spikes.csv")


def test_a_classifier_equals_the_commands(native, device):
    iris = load_iris(as_frame=True).frame
    iris.to_csv("iris.csv", index=False)
    features = iris.drop(columns="target")
    native("drn", "train", "iris.csv", "--label", "target", "--no-tuning", "--members", 2, "--steps", 30, "--out", "a")
    native("drn", "predict", "a/model.json", "iris.csv", "--out", "b")
    classifier = ranvier.DRNClassifier(tune=False, members=2, steps=30, device=device).fit(features, iris.target)
    assert classifier.device_ == device
    classifier.save("model.json")
    assert Path("model.json").read_text() == Path("a/model.json").read_text()
    expected = read("b/predictions.csv")
    np.testing.assert_array_equal(classifier.predict(features), expected.prediction)
    np.testing.assert_allclose(classifier.predict_proba(features), expected.iloc[:, 1:], rtol=1e-5, atol=1e-6)


def test_the_packages_command_is_the_native_one(native, examples):
    def packaged(*arguments):
        return subprocess.run([sys.executable, "-m", "ranvier", *map(str, arguments)], capture_output=True, text=True)

    assert packaged("--version").stdout == native("--version") == f"ranvier {ranvier.__version__}\n"
    native("run", examples / "network.toml", "--duration", 20, "--out", "a")
    assert packaged("run", examples / "network.toml", "--duration", 20, "--out", "b").returncode == 0
    assert files_in("b") == files_in("a")
    refused = packaged("run", "missing.toml")
    assert (refused.returncode, refused.stdout) == (2, "")
    assert refused.stderr.startswith("ranvier: missing.toml")
