import pickle
import random
import re

import pytest

import ranvier


@pytest.mark.parametrize("seed", range(3))
def test_a_union_and_its_transducer_answer_as_the_expression_does(seed):
    draw = random.Random(seed)
    words = ["".join(draw.choices("ABC", k=2)) + "C" * i for i in range(2)]
    letters = "".join(draw.choices("ABC", k=60))
    expected = [re.search(f"({'|'.join(words)})$", letters[: end + 1]) is not None for end in range(60)]
    union = ranvier.unite(ranvier.compose(word) for word in words)
    hearing = union.recognise(letters, seed=seed)
    assert hearing.fired.tolist() == hearing.matches.tolist() == expected
    transducer = union.transducer()
    assert [state in transducer.spiking for state in transducer.trace(letters)] == expected

    simulation = ranvier.Simulation(union.to_network(letters, seed=seed))
    simulation.run()
    assert simulation.take_spikes().times.tolist() == hearing.spikes.times.tolist()


def test_a_changed_recogniser_scores_and_reads_as_wrong():
    recogniser = ranvier.compose("AB", silence=20)
    assert recogniser.score(2000).recall == 1
    other = ranvier.Recogniser(recogniser.to_dict() | {"pattern": "AC"})
    assert other.score(2000, hard=False, noise=0).recall == 0
    assert other.transducer().counterexample in ("AB", "AC")


def test_a_recogniser_survives_files_and_pickles_of_its_format():
    recogniser = ranvier.compose("AB+C")
    recogniser.save("saved.json")
    assert ranvier.Recogniser.load("saved.json") == pickle.loads(pickle.dumps(recogniser)) == recogniser
    assert recogniser.svg.count("<svg") == 1
    with pytest.raises(ranvier.InputError, match="format"):
        ranvier.Recogniser(recogniser.to_dict() | {"format": 2})


def test_each_pattern_has_a_champion_and_extension_keeps_the_conditions():
    base = ranvier.compose("AB", noise=1)
    evolution = ranvier.evolve(["ABC", "ABA"], runs=2, extend=base, max_steps=1e5)
    assert [run.recogniser.pattern for run in evolution.runs] == ["ABC", "ABC", "ABA", "ABA"]
    assert [run.recogniser.pattern for run in evolution.champions] == ["ABC", "ABA"]
    assert evolution.best.to_dict()["noise"] == 1
    assert len(evolution.best.neurons) > len(base.neurons)
    assert len(evolution.plot().lines) == 4


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ranvier.compose("A(B"), r"\("),
        (lambda: ranvier.compose("AB", noise=float("nan")), "finite"),
        (lambda: ranvier.compose("AB").recognise("ABX"), "not in the alphabet"),
        (lambda: ranvier.compose("AB").score(noise=-1), "noise"),
        (lambda: ranvier.evolve("AB", runs=-1), "runs must be a whole number"),
        (lambda: ranvier.unite([]), "two networks or more"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ranvier.InputError, match=message):
        call()
