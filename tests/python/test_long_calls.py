"""The interpreter's lock, progress, Ctrl-C and other processes. Each endless call here ends by what it tests."""

import contextlib
import json
import multiprocessing
import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import ranvier

ENDLESS = 1e11


def press_ctrl_c(share):
    """From another thread and a little later, so that the signal comes while C++ works."""
    if not any(isinstance(thread, threading.Timer) for thread in threading.enumerate()):
        threading.Timer(0.02, os.kill, (os.getpid(), signal.SIGINT)).start()


@pytest.fixture(autouse=True)
def handles_ctrl_c():
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    yield
    signal.signal(signal.SIGINT, earlier)


@pytest.fixture
def quiet():
    network = ranvier.Network(duration=ENDLESS)
    network.add_population("cells", 200, "lif", noise=1, i_offset=250)
    return network


def test_after_ctrl_c_a_simulation_goes_on_as_if_nothing_had_happened(quiet):
    stopped = ranvier.Simulation(quiet)
    with pytest.raises(KeyboardInterrupt):
        stopped.run(progress=press_ctrl_c)
    stopped.run(10)
    whole = ranvier.Simulation(quiet)
    whole.run(stopped.time)
    np.testing.assert_array_equal(stopped.take_spikes().times, whole.take_spikes().times)
    np.testing.assert_array_equal(stopped.voltages("cells"), whole.voltages("cells"))


def test_ctrl_c_ends_many_steps(quiet):
    simulation = ranvier.Simulation(quiet)
    with pytest.raises(KeyboardInterrupt):
        press_ctrl_c(0)
        simulation.step(int(ENDLESS))
    assert simulation.time < ENDLESS


def test_ctrl_c_keeps_the_files_of_a_run_and_a_search(quiet):
    with pytest.raises(KeyboardInterrupt):
        ranvier.run_to_folder(quiet, "run", progress=press_ctrl_c)
    assert json.loads(Path("run/summary.json").read_text())["stopped"].startswith("interrupted at")
    with pytest.raises(KeyboardInterrupt):
        ranvier.evolve("ABCBA", runs=1000, out="search", progress=press_ctrl_c)
    assert "interrupted" in Path("search/runs.csv").read_text()


def test_ctrl_c_ends_the_reading_of_a_table():
    os.mkfifo("endless.csv")

    def write():
        with contextlib.suppress(BrokenPipeError), Path("endless.csv").open("wb", buffering=0) as pipe:
            pipe.write(b"pre,post\n" + b"0,1\n" * 100_000)
            os.kill(os.getpid(), signal.SIGINT)
            while True:
                pipe.write(b"0,1\n" * 1000)

    with ThreadPoolExecutor() as pool, pytest.raises(KeyboardInterrupt) as raised:
        pool.submit(write)
        ranvier.import_connectome("endless.csv", memory_limit=1)
    assert "memory limit" not in str(raised.value.__context__)  # the signal may also break a waiting read


def test_ctrl_c_ends_a_training():
    classifier = ranvier.DRNClassifier(steps=10**9, verbose=press_ctrl_c)
    with pytest.raises(KeyboardInterrupt):
        classifier.fit([[0], [1]], [0, 1])
    assert classifier.set_params(steps=200).fit([[0], [1]], [0, 1]).predict([[1]]) == [1]


def test_a_checkpoint_goes_on_with_its_waiting_spikes_on_any_device(lively, device):
    whole = ranvier.Simulation(lively, device="cpu")
    whole.run(30)
    whole.save("state.bin")
    resumed = ranvier.Simulation(lively, device=device)
    resumed.restore("state.bin")
    for simulation in (whole, resumed):
        simulation.run(30)
    assert resumed.weights(0).to_pandas().equals(whole.weights(0).to_pandas())
    np.testing.assert_array_equal(resumed.take_spikes().rates("exc"), whole.take_spikes().rates("exc"))
    whole.save("state.bin")
    resumed.restore("state.bin")
    resumed.run(10)
    assert resumed.take_spikes().start == 60

    lively.seed = 2
    with pytest.raises(ranvier.InputError, match="seed"):
        ranvier.Simulation(lively).restore("state.bin")


def test_jobs_resume_after_ctrl_c_with_the_same_results(quiet):
    def run(name, **keys):
        ranvier.run_to_folder(quiet, name, **keys)
        return Path(name, "spikes.csv").read_text()

    def search(name, **keys):
        return ranvier.evolve("ABC", runs=5, threads=1, checkpoint=name, **keys).runs

    def training(name, progress=None, **keys):
        classifier = ranvier.DRNClassifier(steps=100_000, members=1, verbose=progress)
        return classifier.fit([[0], [1]], [0, 1], checkpoint=name, **keys).delays_.tolist()

    def interrupt(share):
        raise KeyboardInterrupt

    quiet.duration = 1_500_000  # each job must outlast the first call of progress, after 0.1 s
    for job in (run, search, training):
        with pytest.raises(KeyboardInterrupt):
            job(job.__name__, progress=interrupt)
        assert Path(job.__name__).exists()
        assert job(job.__name__, resume=True) == job(f"whole {job.__name__}")


def test_memory_is_estimated_before_building():
    network = ranvier.Network.workload("cuba")
    used = ranvier.Simulation(network, device="cpu", threads=1).statistics().network_bytes
    assert network.estimate_memory(device="cpu", threads=1).total == pytest.approx(used, rel=0.3)


def test_other_threads_run_meanwhile_but_cannot_touch_the_simulation(quiet):
    simulation = ranvier.Simulation(quiet)
    running, checked = threading.Event(), threading.Event()

    def watch(share):
        running.set()
        if checked.is_set():
            raise InterruptedError

    with ThreadPoolExecutor() as pool:
        run = pool.submit(simulation.run, progress=watch)
        try:
            assert running.wait(60)
            for call in (simulation.step, simulation.take_spikes, simulation.restart, lambda: simulation.fire("cells")):
                with pytest.raises(RuntimeError, match="another thread"):
                    call()
        finally:
            checked.set()
        assert isinstance(run.exception(), InterruptedError)
    assert simulation.time > 0


def test_a_callback_cannot_advance_its_own_simulation(quiet):
    simulation = ranvier.Simulation(quiet)
    for call in (simulation.step, simulation.restart, lambda: ranvier.Simulation(quiet, reuse=simulation)):
        with pytest.raises(RuntimeError, match="within its own run"):
            simulation.run_until(call)
    assert simulation.time == 3


def test_progress_is_shown_on_request_and_then_wiped(quiet, capsys):
    simulation = ranvier.Simulation(quiet)
    seen = []
    simulation.run_until(lambda: seen.append(capsys.readouterr().err) or seen[-1], every=100, progress=True)
    assert seen[-1].startswith("\rrunning: 0.0%")
    assert capsys.readouterr().err == f"\r{' ' * (len(seen[-1]) - 1)}\r"


def spike_count(seed):
    network = ranvier.Network.workload("cuba", 1000)
    network.seed = seed
    simulation = ranvier.Simulation(network, device="cpu", threads=2)
    simulation.run(20)
    return simulation.statistics().spikes


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_can_use_threads_after_its_parent():
    here = spike_count(4)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(spike_count, (4,)).get(60) == here > 0
