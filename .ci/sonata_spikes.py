"""Compares the SONATA spike file of a run with a published one, cell by cell.

usage: sonata_spikes.py OURS.h5 PUBLISHED.h5 POPULATION STEP LEAST_MATCHED
"""

import sys
from collections import defaultdict

import h5py
import libsonata


def main(ours: str, published: str, population: str, step: str, least: str) -> None:
    waiting: dict[int, list[float]] = defaultdict(list)
    with h5py.File(published) as file:  # it is older than what libsonata reads
        group = file["spikes"][population]
        for node, time in zip(group["node_ids"][:].tolist(), group["timestamps"][:].tolist(), strict=True):
            waiting[node].append(time)
    total = sum(map(len, waiting.values()))
    matched = extra = 0
    for node, time in libsonata.SpikeReader(ours)[population].get():
        near = [other for other in waiting[node] if abs(other - time) <= float(step)]
        if near:
            waiting[node].remove(near[0])
        matched += bool(near)
        extra += not near
    print(f"{matched} of {total} published spikes within {step} ms, and {extra} others")
    sys.exit(matched < int(least) or extra > 0)


if __name__ == "__main__":
    main(*sys.argv[1:])
