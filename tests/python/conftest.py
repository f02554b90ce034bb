"""The tests take the package from the search path, and compare it with the native command of the release preset."""

import os
import subprocess
from pathlib import Path

import pytest

import ranvier

ROOT = Path(__file__).resolve().parents[2]
NATIVE = Path(os.environ.get("RANVIER_COMMAND", ROOT / "build/release/ranvier"))
os.environ["MPLBACKEND"] = "Agg"


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def native():
    def run(*arguments):
        return subprocess.run([NATIVE, *map(str, arguments)], check=True, capture_output=True, text=True).stdout

    return run


@pytest.fixture
def examples():
    return ROOT / "examples"


@pytest.fixture(params=["reference", "cpu", "gpu"])
def device(request):
    if request.param == "gpu":
        network = ranvier.Network()
        network.add_population("cell", 1)
        try:
            ranvier.Simulation(network, device="gpu")
        except ranvier.InputError as error:
            if "RANVIER_NEEDS_GPU" in os.environ:
                raise
            pytest.skip(str(error))
    return request.param


@pytest.fixture
def lively():
    """Two noisy populations, with STDP in projection 0 and a pathway."""
    network = ranvier.Network(dt=0.5, duration=60)
    exc = network.add_population("exc", 30, "lif", v_init=ranvier.Uniform(-70, -55))
    inh = network.add_population("inh", model="lif", names=[f"i{i}" for i in range(8)])
    network.connect(exc, [exc, inh], in_degree=5, weight=40, delay=ranvier.Uniform(1, 3), stdp={"max_weight": 100})
    network.connect(inh, exc, in_degree=2, weight=-80)
    network.add_pathway(exc, inh, 2, initial_weight=8, strengthen=2, weaken=1, max_weight=30)
    network.add_stimulus([exc, inh], rate=8000, weight=40)
    network.record(exc, neurons=[3, 1])
    network.record(inh, "i_exc", "i2")
    return network
