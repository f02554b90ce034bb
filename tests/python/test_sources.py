"""Connections are the same network from whatever holds them."""

import subprocess
import sys
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.feather
import pytest
import scipy.sparse

import ranvier

SIZE = 12
NAMINGS = {
    "indices": None,
    "texts": [f"cell {SIZE - i}, é" for i in range(SIZE)],
    "small ids": [(5 * i + 3) % SIZE for i in range(SIZE)],
    "large ids": [720575940660219265 + 3 * i for i in range(SIZE)],
    "ids of 64 bits": [2**63 + i for i in range(SIZE)],
}


def random_matrices(seed):
    draw = np.random.default_rng(seed)
    weights = draw.choice([0, 0, 0, 0.5, 1, 1.25, -1], (SIZE, SIZE))
    return weights, draw.integers(1, 6, (SIZE, SIZE))


def spikes_by_hand(weights, delays):
    fired = np.zeros((30, SIZE), bool)
    for step in range(30):
        arrived = (step >= delays) & fired[np.maximum(step - delays, 0), np.arange(SIZE)[:, None]]
        fired[step] = (weights * arrived).sum(axis=0) >= 1
        fired[step, :3] |= step % 7 == 0
    return np.argwhere(fired).tolist()


def spikes_with(names, *connections, **keys):
    network = ranvier.Network()
    cells = network.add_population("cells", SIZE, "threshold", names=names)
    network.connect(cells, cells, *connections, **keys)
    network.add_stimulus(cells, times=[0], repeat=7, neurons=(names or range(SIZE))[:3])
    simulation = ranvier.Simulation(network)
    simulation.run(30)
    spikes = simulation.take_spikes()
    return np.column_stack([spikes.times, spikes.neurons]).tolist()


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("names", NAMINGS.values(), ids=NAMINGS)
def test_every_source_gives_the_spikes_of_a_plain_loop(names, seed):
    weights, delays = random_matrices(seed)
    expected = spikes_by_hand(weights, delays)
    assert len(expected) > 20
    labels = np.array(names or range(SIZE))
    pre, post = weights.nonzero()
    columns = {"pre": labels[pre], "post": labels[post], "weight": weights[pre, post], "delay": delays[pre, post]}
    frame = pd.DataFrame(columns).sample(frac=1, random_state=seed)
    frame.to_csv("edges.csv", index=False)
    frame.assign(position=[[1, 2]] * len(frame)).to_parquet("edges.parquet")
    pyarrow.feather.write_feather(pa.table(columns), "edges.feather")
    graph = nx.DiGraph()
    graph.add_edges_from((row.pre, row.post, {"weight": row.weight, "delay": row.delay}) for row in frame.itertuples())

    assert spikes_with(names, **columns) == expected
    assert spikes_with(names, **{key: values.tolist() for key, values in columns.items()}) == expected
    tables = (columns, frame, frame.astype({"pre": "category"}), frame.convert_dtypes(), frame.to_records())
    for source in (*tables, pa.table(columns), graph, "edges.csv", Path("edges.parquet"), "edges.feather"):
        assert spikes_with(names, source) == expected, type(source)
    for form in (np.asfortranarray, scipy.sparse.csr_array, scipy.sparse.csc_matrix, scipy.sparse.lil_array):
        assert spikes_with(names, form(weights), delay=form(delays)) == expected, form


def test_pairs_take_one_weight_and_delay():
    pairs = random_matrices(0)[0] > 0
    expected = spikes_by_hand(0.5 * pairs, np.full(pairs.shape, 2))
    pre, post = pairs.nonzero()
    assert spikes_with(None, pairs, weight=0.5, delay=2) == expected
    assert spikes_with(None, pairs * 2, weight_scale=0.25, delay=2) == expected
    assert spikes_with(None, pre=pre.astype(float), post=post.astype(np.uint8), weight=0.5, delay=2) == expected


def test_an_undirected_edge_connects_both_ways():
    ring = nx.cycle_graph(SIZE)
    assert spikes_with(None, ring) == spikes_by_hand(nx.to_numpy_array(ring), np.ones((SIZE, SIZE), int))


def test_no_connections_are_allowed():
    expected = spikes_by_hand(np.zeros((SIZE, SIZE)), np.ones((SIZE, SIZE), int))
    assert spikes_with(None, pre=[], post=[]) == expected
    assert spikes_with(None, scipy.sparse.csr_array((SIZE, SIZE))) == expected


def test_several_populations_count_as_one_list():
    network = ranvier.Network()
    first = network.add_population("first", model="threshold", names=["a", "b"])
    second = network.add_population("second", model="threshold", names=["c", "d"])
    network.connect([first, second], [second, first], pre=["a", 3], post=["d", 3], delay=[2, 3])
    simulation = ranvier.Simulation(network)
    simulation.fire(first, "a")
    simulation.run(10)
    assert simulation.take_spikes().to_pandas().to_numpy().tolist() == [
        [0, "first", "a"],
        [2, "second", "d"],
        [5, "first", "b"],
    ]


def test_results_serve_as_input(lively):
    simulation = ranvier.Simulation(lively)
    simulation.run()
    spikes, learnt = simulation.take_spikes(), simulation.connections()
    for convert in (lambda records: records, lambda records: records.to_pandas(), lambda records: records.to_arrow()):
        replay = ranvier.Network(dt=0.5)
        replay.add_population("exc", 30, "threshold", threshold=1e6)
        replay.add_population("inh", model="threshold", names=lively.populations["inh"].names, threshold=1e6)
        replay.add_stimulus("inh", spikes=convert(spikes))
        replay.add_pathway("exc", "inh", 2, connections=convert(learnt), max_weight=30)
        again = ranvier.Simulation(replay)
        assert len(learnt) > 0
        pd.testing.assert_frame_equal(again.connections().to_pandas(), learnt.to_pandas())
        again.run(60)
        pd.testing.assert_frame_equal(again.take_spikes().to_pandas(), spikes.of("inh").to_pandas())


@pytest.fixture
def edges():
    draw = np.random.default_rng(1)
    pre, post = 720575940660219265 + draw.integers(40, size=(2, 40_000))
    columns = {"pre_root_id": pre, "post_root_id": post, "syn_count": draw.integers(1, 9, len(pre))}
    return pd.DataFrame(columns | {"nt_type": np.where(pre % 4 == 0, "GABA", "ACH")})


def model_in(folder):
    return {name: Path(folder, name).read_text() for name in ("neurons.csv", "edges.csv")}


def test_tables_import_as_their_csv_does(native, edges):
    cells = pd.DataFrame({"kind": ["a", "b"] * 20}, pd.Index(720575940660219265 + np.arange(40), name="root_id"))
    edges.to_csv("edges.csv", index=False)
    cells.to_csv("cells.csv")
    edges.to_parquet("edges.parquet")
    cells.rename_axis(None).to_parquet("cells.parquet")
    native("import", "edges.csv", "--nodes", "cells.csv", "--preset", "fly", "--out", "native")
    sources = [
        ("edges.parquet", "cells.parquet"),
        (edges, cells),
        (pa.table(edges), ["cells.csv"]),
        (dict(edges), cells),
    ]
    for source, nodes in sources:
        connectome = ranvier.import_connectome(source, nodes=nodes, preset="fly", out="python", force=True)
        assert model_in("python") == model_in("native")
        assert (connectome.neurons, connectome.rows, connectome.weight_sum) == (40, 40_000, edges.syn_count.sum())
        assert connectome.network.populations["neurons"].annotations["kind"][:3] == ["a", "b", "a"]

    command = ["import", "edges.parquet", "--nodes", "cells.parquet", "--preset", "fly", "--out", "packaged"]
    subprocess.run([sys.executable, "-m", "ranvier", *command], check=True, capture_output=True)
    assert model_in("packaged") == model_in("native")


def test_matrices_and_graphs_import_with_their_unconnected_cells():
    matrix = np.zeros((4, 4))
    matrix[2, 0], matrix[0, 1] = 3, 1.5
    graph = nx.from_numpy_array(matrix, create_using=nx.DiGraph)
    for source, rows in (
        (matrix, "auto"),
        (matrix.T, "targets"),
        (scipy.sparse.csr_array(matrix), "auto"),
        (graph, "auto"),
    ):
        ranvier.import_connectome(source, rows=rows, preset="fly", out="model", force=True)
        assert model_in("model") == {
            "neurons.csv": "name\n0\n1\n2\n3\n",
            "edges.csv": "pre,post,weight\n0,1,1.5\n2,0,3\n",
        }


def test_a_frame_of_weights_keeps_its_labels():
    frame = pd.DataFrame([[0, 0, 2], [0, 0, 0], [3, 0, 0]], index=[30, 10, 20], columns=[10, 20, 30])
    ranvier.import_connectome(frame, preset="fly", out="model")
    assert sorted(model_in("model")["edges.csv"].split()[1:]) == ["20,10,3", "30,30,2"]


def test_names_and_annotations_are_read_as_in_a_file():
    cells = ranvier.Network().add_population("a", names=np.array([29.0, 3.0]), annotations={"type": [b"x", np.nan]})
    assert (cells.names, cells.annotations) == (("29", "3"), {"type": ["x", ""]})


def test_a_graphs_attributes_give_signs_and_choose_cells():
    graph = nx.DiGraph([("a", "b", {"weight": 2}), ("b", "c", {"weight": 3})])
    nx.set_node_attributes(graph, {"a": "ACh", "b": "GABA"}, "transmitter")
    network = ranvier.import_connectome(graph, preset="fly", out="model").network
    assert model_in("model")["edges.csv"] == "pre,post,weight\na,b,2\nb,c,-3\n"
    network.set_experiment(stimulate="transmitter=GABA")
    simulation = ranvier.Simulation(network)
    simulation.run(100)
    assert (simulation.spike_counts("neurons") > 0).tolist() == [False, True, False]


def test_a_model_file_may_name_a_parquet_file():
    pd.DataFrame({"pre": [0], "post": [1], "weight": [1.0], "delay": [4]}).to_parquet("edges.parquet")
    Path("model.toml").write_text(
        '[populations.a]\nsize = 2\nmodel = "threshold"\n[[projections]]\nfrom = "a"\nto = "a"\nfile = "edges.parquet"'
    )
    simulation = ranvier.Simulation(ranvier.Network.load("model.toml"))
    simulation.fire("a", 0)
    simulation.run(9)
    assert simulation.take_spikes().times.tolist() == [0, 4]


def test_a_bad_parquet_file_is_named(edges):
    edges.to_parquet("edges.parquet")
    Path("cut.parquet").write_bytes(Path("edges.parquet").read_bytes()[:5000])
    with pytest.raises(ranvier.InputError, match=r"cut\.parquet: cannot be read as Parquet"):
        ranvier.import_connectome("cut.parquet")
    edges.loc[20_000, "syn_count"] = None
    edges.to_parquet("edges.parquet")
    with pytest.raises(ranvier.InputError, match=r'edges\.parquet:20002: column "syn_count" is empty'):
        ranvier.import_connectome("edges.parquet")
    with pytest.raises(ranvier.InputError, match="`node_id` needs `nodes`"):
        ranvier.import_connectome(edges, node_id="id")
