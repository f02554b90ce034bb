import gc
import io
import pickle

import elephant.statistics
import matplotlib.figure
import numpy as np
import pytest

import ranvier


@pytest.fixture
def finished(lively):
    simulation = ranvier.Simulation(lively)
    simulation.run(20)
    simulation.take_spikes()
    simulation.run(200)
    return simulation


def test_arrays_are_views_that_outlive_their_simulation(lively):
    simulation = ranvier.Simulation(lively)
    simulation.run()
    spikes, samples, connections = simulation.take_spikes(), simulation.take_samples(), simulation.connections()
    arrays = spikes.times, samples.values, connections.weights
    for array, neighbour in zip(arrays, (spikes.neurons, samples.times, connections.pre), strict=True):
        assert not array.flags.owndata
        assert np.may_share_memory(array, neighbour)  # both are columns of the simulator's rows
    copies = [array.copy() for array in arrays]
    del simulation, spikes, samples, connections, neighbour
    gc.collect()
    ranvier.Simulation(lively).trial(1).run()
    for array, copy in zip(arrays, copies, strict=True):
        np.testing.assert_array_equal(array, copy)


def test_results_survive_a_pickle_of_their_format(finished):
    for records in (finished.take_spikes().of("inh"), finished.take_samples(), finished.weights(0)):
        assert pickle.loads(pickle.dumps(records)).to_pandas().equals(records.to_pandas())
        with pytest.raises(ranvier.InputError, match="format 2"):
            records.__setstate__(records.__getstate__() | {"_ranvier_format": 2})
    spikes = finished.take_spikes()
    assert pickle.loads(pickle.dumps(spikes)).stop == 220


def test_elephant_finds_our_rates_in_neo_trains(finished):
    spikes = finished.take_spikes()
    trains = spikes.to_neo()
    assert [train.name for train in trains[29:31]] == ["exc 29", "i0"]
    rates = [float(elephant.statistics.mean_firing_rate(train).rescale("Hz")) for train in trains]
    assert min(rates) > 0
    np.testing.assert_allclose(rates, [*spikes.rates("exc"), *spikes.rates("inh")])
    own = spikes.of("inh")
    np.testing.assert_array_equal(trains[32].magnitude, own.times[own.neurons == 2])


def test_samples_become_traces_and_signals(finished):
    samples = finished.take_samples()
    times, neurons, values = samples.traces()
    assert neurons.tolist() == [1, 3]
    np.testing.assert_array_equal(times, np.arange(440) / 2)
    np.testing.assert_array_equal(values[-1], finished.voltages("exc")[[1, 3]])
    voltage, current = samples.to_neo()
    np.testing.assert_array_equal(voltage.magnitude, values)
    np.testing.assert_allclose(voltage.times.rescale("ms").magnitude, times)
    assert (str(current.units), current.shape, current.annotations) == ("1.0 pA", (440, 1), {"population": "inh"})
    assert set(samples.to_pandas().query("variable == 'i_exc'").neuron) == {"i2"}
    with pytest.raises(ranvier.InputError, match="no samples of 'v' from 'inh'"):
        samples.traces("inh")


def test_nothing_recorded_converts_and_plots_too(lively):
    simulation = ranvier.Simulation(lively)
    spikes, connections = simulation.take_spikes(), simulation.connections()
    assert list(spikes.to_pandas()) == ["time", "population", "neuron"]
    assert len(spikes.to_arrow()) == len(simulation.take_samples().to_pandas()) == connections.to_scipy().nnz == 0
    assert [len(train) for train in spikes.to_neo()] == [0] * 38
    assert spikes.rates("exc").tolist() == [0] * 30
    for draw in (spikes.plot, spikes.plot_rates, connections.plot):
        assert draw(matplotlib.figure.Figure().subplots()).get_xlabel()


def test_plots_show_the_data_and_keep_names_as_text():
    names = ["$\\bad{$", "_hidden"]
    network = ranvier.Network()
    network.add_population(names[0], names=names, i_offset=[500, 0])
    network.add_population(names[1], 3, "threshold")
    network.add_stimulus(names[1], times=[4, 14], neurons=2)
    network.record(names[0])
    simulation = ranvier.Simulation(network)
    simulation.run(20)
    spikes = simulation.take_spikes()
    figure = matplotlib.figure.Figure()
    raster, own, rates, voltages = figure.subplots(4)
    assert spikes.plot(raster).lines[1].get_xydata().tolist() == [[4, 4], [14, 4]]
    np.testing.assert_allclose(spikes.plot_rates(rates).patches[1].get_data().values, [100 / 3, 100 / 3])
    spikes.of(names[0]).plot(own)
    simulation.take_samples().plot(ax=voltages)
    for texts in (
        raster.get_yticklabels(),
        own.get_yticklabels(),
        rates.get_legend().texts,
        voltages.get_legend().texts,
    ):
        assert [text.get_text() for text in texts] == names
    figure.savefig(io.BytesIO())  # which fails if a name is read as a formula
