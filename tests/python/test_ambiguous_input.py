"""What could be read in two ways is refused, and not read in the wrong one."""

import networkx
import numpy as np
import pandas
import pytest
import quantities
import scipy.sparse

import ranvier


@pytest.fixture
def named():
    network = ranvier.Network()
    network.add_population("cells", names=["a", "b", "c"])
    network.add_population("others", 3)
    return network


def test_pandas_labels_in_another_order_are_refused(named):
    shuffled = pandas.Series({"c": -60.0, "a": -70.0, "b": -65.0})
    edges = pandas.DataFrame({"pre": [0, 1], "post": [1, 2], "w": [1.0, 2.0]})
    for call in (
        lambda: named.add_population("more", names=["a", "b", "c"], v_init=shuffled),
        lambda: named.add_population("more", names=["a", "b", "c"], annotations=shuffled.to_frame("type")),
        lambda: named.set_parameters("cells", v_init=shuffled),
        lambda: named.add_stimulus("cells", current=shuffled),
        lambda: ranvier.Simulation(named).set_current("cells", shuffled),
        lambda: named.connect("cells", "cells", edges[::-1], weight=edges.w, delay=1),
        lambda: named.connect("cells", "cells", pre=edges.pre, post=edges.post[::-1]),
    ):
        with pytest.raises(ranvier.InputError, match="another order"):
            call()
    named.set_parameters("cells", v_init=shuffled.sort_index())
    assert ranvier.Simulation(named).voltages("cells").tolist() == [-70, -65, -60]


def test_units_are_refused_inside_lists_and_as_time_spans(named):
    with pytest.raises(TypeError, match="has a unit"):
        named.connect("cells", "cells", pre=[0, 1], post=[1, 2], weight=[2 * quantities.nA, 3 * quantities.nA])
    with pytest.raises(TypeError, match="has a unit"):
        named.add_stimulus("cells", times=np.array([5], "timedelta64[ns]"))


def test_a_matrix_with_a_pair_twice_is_refused(named):
    with pytest.raises(ranvier.InputError, match="twice"):
        named.connect("cells", "cells", scipy.sparse.coo_array(([5.0, 2.0], ([0, 0], [1, 1])), shape=(3, 3)))


def test_results_of_another_population_or_network_are_refused(named, lively):
    simulation = ranvier.Simulation(named)
    simulation.fire("cells")
    simulation.step()
    with pytest.raises(ranvier.InputError, match="no row is about population 'others'"):
        named.add_stimulus("others", spikes=simulation.take_spikes())
    weights = ranvier.Simulation(lively).weights(0)
    lively.seed = 2
    with pytest.raises(ranvier.InputError, match="other synapses"):
        ranvier.Simulation(lively).set_weights(0, weights)


def test_large_ids_beside_missing_ones_stay_exact():
    ids = pandas.Series([720575940621039145, None], dtype="Int64")
    population = ranvier.Network().add_population("cells", 2, annotations={"twin": ids})
    assert list(population.annotations["twin"]) == ["720575940621039145", ""]


def test_spikes_that_are_only_counted_cannot_be_taken(named):
    named.set_recording(spikes=False)
    with pytest.raises(ranvier.InputError, match="spike_counts"):
        ranvier.Simulation(named).take_spikes()


def test_a_checkpoint_knows_since_when_its_spikes_have_waited(lively):
    simulation = ranvier.Simulation(lively)
    simulation.run(20)
    simulation.take_spikes()
    simulation.run(30)
    simulation.save("state.bin")
    restored = ranvier.Simulation(lively)
    restored.restore("state.bin")
    spikes = restored.take_spikes()
    assert (spikes.start, spikes.stop) == (20, 50)


def test_a_wrong_network_leaves_the_simulation_to_reuse_whole(named):
    earlier = ranvier.Simulation(named)
    named.connect("cells", "cells", probability=2)
    with pytest.raises(ranvier.InputError, match="probability"):
        ranvier.Simulation(named, reuse=earlier)
    assert earlier.time == 0


def test_a_graph_may_have_attributes_called_as_the_usual_headings():
    graph = networkx.DiGraph([("a", "b", {"source": "a paper"}), ("b", "a", {"source": "another"})])
    assert ranvier.import_connectome(graph, node_id="name").pairs == 2
