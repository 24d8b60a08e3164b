"""Datasets from tiny to very large, and the jobs to run on each."""

from dataclasses import dataclass
from functools import cached_property
from typing import Callable

import numpy as np

from inputs import binned, blobs, strokes


@dataclass
class Data:
    name: str
    kind: str
    make: Callable

    @cached_property
    def values(self):
        return self.make(np.random.default_rng(7))

    def labels(self):
        return ("id,group,dose\n" + "".join(f"{i},g{i % 2},{i % 7}\n" for i in range(len(self.values)))).encode()


def curves(count, bins):
    def make(rng):
        peak, width = rng.uniform(0.1, 0.9, (count, 1)), rng.uniform(0.03, 0.2, (count, 1))
        return rng.poisson(500 * np.exp(-(((np.linspace(0, 1, bins) - peak) / width) ** 2))).astype(float)

    return Data(f"{count:,} histograms of {bins} bins", "histograms", make)


def mixtures(rng, count, points, dim):
    centers = 1.5 * rng.normal(size=(4, dim))
    return np.array([blobs(rng, points, dim, centers) for _ in range(count)])


def clouds(count, points, dim):
    return Data(f"{count} clouds of {points:,} points, {dim}-D", "samples", lambda rng: mixtures(rng, count, points, dim))


def images(count, size):
    return Data(f"{count:,} images of {size}²", "histograms", lambda rng: strokes(rng, count, size))


def volumes(count, size):
    return Data(f"{count} grids of {size}³", "histograms", lambda rng: binned(list(mixtures(rng, count, 20000, 3)), size))


def barycenters(*methods):
    return [("barycenter", {"method": method} | ({"gamma": 1e-3} if method == "penalized" else {})) for method in methods]


PAIR = {"select": {"ids": ["0", "1"]}}
ONE_PAIR = [("distances", PAIR), ("distances", PAIR | {"method": "sinkhorn"}), ("geodesic", PAIR)]
ALL_PAIRS = [("distances", {}), ("distances", {"method": "sliced"})]
INFERENCE = [("compare", {"group_by": "group"}), ("regress", {"predictors": ["dose"]}), ("cluster", {"clusters": 3})]
COMPONENTS = [("gpca", {"method": "log"}), ("gpca", {}), ("project", {"method": "log"})]
LINE = (
    barycenters("exact", "sinkhorn", "penalized", "kernel", "euclidean")
    + [("barycenter", {"bootstrap": 1000}), ("barycenter", {"group_by": "group"}), ("gpca", {"method": "global"})]
    + COMPONENTS + INFERENCE + ONE_PAIR + [("gpca", {"method": "euclidean"}), ("align", {})]
)
PREPARE = [("prepare", {"steps": [{"type": "asinh", "cofactor": 5}]})]

SUITES = [
    (curves(12, 30), LINE + ALL_PAIRS),
    (curves(1000, 120), LINE + ALL_PAIRS + [("gpca", {"bootstrap": 200})]),
    (curves(100_000, 120), LINE),
    (clouds(100, 100_000, 1), LINE + ALL_PAIRS + PREPARE),
    (clouds(15, 2000, 2), barycenters("sinkhorn", "free_support", "penalized", "kernel", "euclidean") + COMPONENTS + INFERENCE + ONE_PAIR + ALL_PAIRS + [("align", {})]),
    (clouds(15, 20_000, 2), barycenters("sinkhorn", "free_support") + COMPONENTS + ONE_PAIR + [("align", {})]),
    (clouds(10, 5000, 18), barycenters("free_support") + COMPONENTS + INFERENCE + ONE_PAIR + [("align", {})]),
    (clouds(3, 1_000_000, 5), barycenters("free_support") + [("distances", {"method": "sliced"}), ("align", {})] + PREPARE),
    (images(500, 28), barycenters("sinkhorn", "euclidean") + [("barycenter", {"debiased": True}), ("gpca", {"method": "euclidean"})] + COMPONENTS + INFERENCE + ONE_PAIR),
    (images(5000, 28), barycenters("sinkhorn") + COMPONENTS[:1]),
    (images(6, 128), barycenters("sinkhorn") + COMPONENTS + ONE_PAIR),
    (images(4, 512), barycenters("sinkhorn") + COMPONENTS[:1] + ONE_PAIR),
    (volumes(10, 32), barycenters("sinkhorn") + COMPONENTS[:1] + ONE_PAIR),
    (volumes(6, 64), barycenters("sinkhorn")),
]
