import importlib

import numpy as np


def test_the_creature_learns_unlearns_and_keeps_its_reflexes(examples, monkeypatch):
    monkeypatch.syspath_prepend(examples)
    lives = importlib.import_module("creature").study(seeds=6)
    food = lives["food"]
    for half in np.split(np.arange(food.learning.shape[1]), 2):
        assert food.learning[:, half].sum() > 1.5 * food.fixed[:, half].sum() > 0
    assert (food.learning.sum(axis=1) > food.fixed.sum(axis=1)).all()

    # A weight of 1 makes the appetite fire.
    blue, yellow = (np.median(lives[colour].learning, axis=0) for colour in ("blue", "yellow"))
    before = len(blue) // 2 - 1
    assert blue[before] > 1 > yellow[before]
    assert yellow[-1] > 1 > blue[-1]

    flinches = lives["flinches"]
    assert flinches.learning[:, 0].min() > 0 == flinches.learning[:, -1].max() < flinches.fixed[:, -1].min()
    assert lives["stings"].learning.sum() == lives["stings"].fixed.sum() == 0
