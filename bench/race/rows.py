"""The workloads: what the server is asked, who it races, and how its answer is checked."""

import hashlib
import io
import json
import pickle
from dataclasses import dataclass
from typing import Callable

import numpy as np
import ot

from inputs import binned
from race import entropic, exact
from race.peer import Peer, in_process
from server import CACHE, Server, npy


@dataclass
class Contest:
    peers: list  # groups of peers; see fastest
    error: Callable  # of the server's result, given the peer's answer
    measure: str
    limit: float


@dataclass
class Row:
    upload: tuple
    job_type: str
    params: dict
    contest: Callable  # makes the Contest, once the server has been timed
    result_format: str = "json"
    times_upload: bool = False
    number: str = ""
    title: str = ""
    target: float = 0


def histograms(counts):
    return npy(counts), "kind=histograms"


def samples(points):
    return npy(np.ascontiguousarray(points)), "kind=samples"


def cached(key, function, *args):
    """Remember an untimed search for a peer's iteration count, which can take minutes."""
    path = CACHE / hashlib.sha256(pickle.dumps((function.__name__, key))).hexdigest()
    if not path.exists():
        path.write_bytes(pickle.dumps(in_process(function, *args)))
    return pickle.loads(path.read_bytes())


def relative(got, want):
    return np.max(np.abs(np.asarray(got) - want) / np.where(want == 0, 1, np.abs(want)))


def barycenter_weights(result):
    return np.array(json.loads(result)["barycenter"]["weights"])


def converged_barycenter(counts, epsilon):
    """Return the barycenter, which OTT confirms, and the iterations that the peers need to come near it."""
    with Server() as server:
        params = {"method": "sinkhorn", "epsilon": epsilon, "tolerance": 1e-9}
        reference = barycenter_weights(server.solve(server.upload(*histograms(counts)), "barycenter", params))
    return reference, cached((counts.tobytes(), epsilon), entropic.iterations_needed, counts, epsilon, reference)


def sinkhorn_barycenter(counts, epsilon):
    def contest():
        reference, iterations = converged_barycenter(counts, epsilon)
        args = (counts, epsilon, iterations)

        def right(answer):
            return np.abs(answer - reference).sum() <= entropic.L1_LIMIT

        scalings = [Peer("OTT", entropic.ott_barycenter, args + (False,), right), Peer("POT", entropic.pot_barycenter, args, right)]
        logs = [Peer("OTT, log mode", entropic.ott_barycenter, args + (True,), right)]
        return Contest([scalings, logs], lambda result, _: np.abs(barycenter_weights(result) - reference).sum(), "L1", entropic.L1_LIMIT)

    return Row(histograms(counts), "barycenter", {"method": "sinkhorn", "epsilon": epsilon}, contest)


def line_gpca(counts):
    def excess(result, peer_residual):
        result = json.loads(result)
        fitted = result["barycenter"]["quantiles"] + np.array(result["scores"]) @ [c["direction"] for c in result["components"]]
        valid = np.diff(fitted, prepend=-0.5, append=counts.shape[1] - 0.5).min() >= -1e-9
        return np.mean((exact.cell_means(counts, 200) - fitted) ** 2) / peer_residual - 1 if valid else np.inf

    peers = [[Peer("NumPy ADMM", exact.numpy_geodesic_pca, (counts, 2, 200))]]
    return Row(histograms(counts), "gpca", {"components": 2}, lambda: Contest(peers, excess, "residual over peer's", 3e-3))


def line_barycenter(points, times_upload):
    def error(result, want):
        return np.abs(np.ravel(json.loads(result)["barycenter"]["points"]) - want).max()

    peers = [[Peer("NumPy", exact.mean_order_statistics, (points,))]]
    return Row(samples(points), "barycenter", {}, lambda: Contest(peers, error, "absolute", 1e-9), times_upload=times_upload)


def distances(upload, prepare, data, **params):
    def error(result, want):
        return relative(np.load(io.BytesIO(result))["w2"], want)

    return Row(upload, "distances", params, lambda: Contest([[Peer("POT", prepare, (data,))]], error, "relative", 1e-9), "npz")


def cloud_distances(clouds):
    return distances(samples(clouds), exact.pot_distances, [(cloud, ot.unif(len(cloud))) for cloud in clouds])


def grid_distances(counts):
    return distances(histograms(counts), exact.pot_distances, [exact.atoms(histogram) for histogram in counts])


def sinkhorn_distance(clouds, epsilon):
    def contest():
        x, y = clouds
        pairs = [(x, y), (x, x), (y, y)]
        counts, (cross, own_x, own_y) = zip(*(cached((p.tobytes(), q.tobytes(), epsilon), entropic.transport_budget, p, q, epsilon) for p, q in pairs))
        want = np.append(cross, cross[1] - own_x[1] / 2 - own_y[1] / 2)

        def error(result, _):
            return relative([json.loads(result)[name][0][1] for name in ("transport_cost", "entropic", "divergence")], want)

        return Contest([[Peer("POT, three solves", entropic.pot_divergence, (x, y, epsilon, counts))]], error, "relative", entropic.VALUE_LIMIT)

    return Row(samples(clouds), "distances", {"method": "sinkhorn", "epsilon": epsilon}, contest)


def free_support(clouds):
    def objective(points, masses):
        return np.mean([exact.w2_squared(np.array(points), np.array(masses), cloud, ot.unif(len(cloud))) for cloud in clouds])

    def excess(result, peer_points):
        ours = json.loads(result)["barycenter"]
        return objective(ours["points"], ours["weights"]) / objective(peer_points, ot.unif(len(peer_points))) - 1

    params = {"method": "free_support", "support_size": clouds.shape[1], "max_iterations": 10, "accept_unconverged": True}
    peers = [[Peer("POT", exact.pot_free_support, (clouds, 10))]]
    return Row(samples(clouds), "barycenter", params, lambda: Contest(peers, excess, "objective over peer's", 0))


def image_gpca(images, epsilon, method):
    def error(result, _):
        result, checked = json.loads(result), slice(0, None, 10)
        base, directions = result["barycenter"], np.array([c["direction"] for c in result["components"]])
        moved = base["points"] + np.tensordot(result["scores"][checked], directions, 1)
        want = [exact.w2_squared(x, np.array(base["weights"]), *exact.atoms(image)) for x, image in zip(moved, images[checked])]
        return relative(result["residuals"][checked], np.array(want))

    def contest():
        peer = Peer("OTT and POT, log-PCA", exact.ott_and_pot_log_pca, (images, epsilon, converged_barycenter(images, epsilon)[1]))
        return Contest([[peer]], error, "relative, in residuals", 1e-9)

    return Row(histograms(images), "gpca", {"method": method, "components": 1}, contest)


def markers(inputs, measures, points, dim):
    return np.array(inputs.markers())[:measures, :points, :dim]


# Each row has its title, its target ratio, its ε, and a function of the inputs and ε.
ROWS = {
    "1": ("Sinkhorn barycenter, cytometry, 15 x 64²", 50, 2.6, lambda d, e: sinkhorn_barycenter(binned(d.gated_cells(), 64), e)),
    "2": ("Sinkhorn barycenter, cytometry, 15 x 128²", 20, 16, lambda d, e: sinkhorn_barycenter(binned(d.gated_cells(), 128), e)),
    "3": ("Sinkhorn barycenter, 1000 digits", 20, 2, lambda d, e: sinkhorn_barycenter(d.digits(), e)),
    "4": ("Sinkhorn barycenter, four 128² shapes", 20, 16, lambda d, e: sinkhorn_barycenter(d.shapes(), e)),
    "5": ("Sinkhorn barycenter, 1060 names", 5, 30, lambda d, e: sinkhorn_barycenter(d.names(), e)),
    "6": ("Geodesic PCA, names, 2 components", 15, 0, lambda d, _: line_gpca(d.names())),
    "7": ("Exact 1-D barycenter, 200 x 50,000 points", 4, 0, lambda d, _: line_barycenter(d.long_samples(), False)),
    "7b": ("The same with its 80 MB upload", 1 / 3, 0, lambda d, _: line_barycenter(d.long_samples(), True)),
    "8": ("Exact distances, all pairs of names", 30, 0, lambda d, _: distances(histograms(d.names()), exact.pot_line_distances, d.names(), within_bin="center")),
    "9": ("Exact W2, 5000 x 5000 points, 2 markers", 5, 0, lambda d, _: cloud_distances(markers(d, 2, 5000, 2))),
    "10": ("Exact W2, 5000 x 5000 points, 5 markers", 3, 0, lambda d, _: cloud_distances(markers(d, 2, 5000, 5))),
    "11": ("Exact W2, two full 64² grids", 20, 0, lambda d, _: grid_distances(d.full_grids())),
    "12": ("Exact distances, all pairs of 200 digits", 5, 0, lambda d, _: grid_distances(d.digits()[:200])),
    "13": ("Sinkhorn divergence, 5000 x 5000, 5 markers", 5, 0.2, lambda d, e: sinkhorn_distance(markers(d, 2, 5000, 5), e)),
    "14": ("Free-support barycenter, 15 x 1000, 5 markers, 10 steps", 5, 0, lambda d, _: free_support(markers(d, 15, 1000, 5))),
    "15": ("Log-PCA, 1000 digits", 5, 2, lambda d, e: image_gpca(d.digits(), e, "log")),
    "15b": ("Geodesic PCA, 1000 digits", 1, 2, lambda d, e: image_gpca(d.digits(), e, "nested")),
}


def build(number, inputs):
    title, target, epsilon, make = ROWS[number]
    epsilon *= 0.75 if inputs.other else 1
    row = make(inputs, epsilon)
    row.number, row.target = number, target
    row.title = title + (f", ε = {epsilon:g}" if "epsilon" in row.params else "")
    return row
