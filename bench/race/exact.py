"""The peers for exact transport and for principal components."""

import numpy as np
import ot
from scipy.optimize import isotonic_regression

from race import entropic

PIVOTS = 10**9


def atoms(histogram):
    """Return the occupied nodes of a histogram on unit axes, and their masses."""
    return np.argwhere(histogram > 0).astype(float), histogram[histogram > 0] / histogram.sum()


def w2_squared(x, a, y, b):
    return ot.emd2(a, b, ot.dist(x, y), numItermax=PIVOTS)


def mean_order_statistics(samples):
    return lambda: np.sort(samples, axis=1).mean(0)


def pot_line_distances(counts):
    masses, nodes = entropic.normalized(counts).T, np.arange(counts.shape[1], dtype=float)[:, None]

    def solve():
        squares = np.zeros((len(counts), len(counts)))
        for i in range(len(counts) - 1):
            later = masses[:, i + 1 :]
            values, own = np.broadcast_to(nodes, later.shape), np.broadcast_to(masses[:, [i]], later.shape)
            squares[i, i + 1 :] = ot.wasserstein_1d(values, values, own, later, p=2, require_sort=False)
        return np.sqrt(squares + squares.T)

    return solve


def pot_distances(measures):
    def solve():
        squares = np.zeros((len(measures), len(measures)))
        for i, j in zip(*np.triu_indices(len(measures), 1)):
            squares[i, j] = w2_squared(*measures[i], *measures[j])
        return np.sqrt(squares + squares.T)

    return solve


def pot_free_support(clouds, steps):
    masses = [ot.unif(len(cloud)) for cloud in clouds]
    return lambda: ot.lp.free_support_barycenter(list(clouds), masses, clouds[0], numItermax=steps, stopThr=0)


def ott_and_pot_log_pca(images, epsilon, iterations):
    barycenter = entropic.ott_barycenter(images, epsilon, iterations, logs=False)

    def solve():
        center = barycenter().reshape(images.shape[1:])
        base, masses = atoms(np.where(center > 1e-3 * center.max(), center, 0))
        maps = np.array([ot.emd(masses, b, ot.dist(base, y)) @ y / masses[:, None] for y, b in map(atoms, images)])
        vectors = (np.sqrt(masses)[:, None] * (maps - maps.mean(0))).reshape(len(images), -1)
        return np.linalg.svd(vectors, full_matrices=False)[1]

    return solve


def cell_means(counts, levels):
    """Return each histogram's mean quantile over equal probability cells, with mass spread over unit bins."""
    cuts, edges, means = np.linspace(0, 1, levels + 1), np.arange(counts.shape[1] + 1) - 0.5, []
    for masses in entropic.normalized(counts):
        ends = np.concatenate([[0], np.cumsum(masses)])
        breaks = np.union1d(cuts, ends[ends < 1])
        middles = (breaks[1:] + breaks[:-1]) / 2
        cells = np.minimum((middles * levels).astype(int), levels - 1)
        means.append(levels * np.bincount(cells, np.diff(breaks) * np.interp(middles, ends, edges), levels))
    return np.array(means)


def numpy_geodesic_pca(counts, components, levels):
    """ADMM between the nearest subspace and the nearest quantile functions, one component after another."""
    low, high = -0.5, counts.shape[1] - 0.5

    def solve():
        quantiles = cell_means(counts, levels)
        mean = quantiles.mean(0)
        data, basis = quantiles - mean, np.empty((0, levels))
        for _ in range(components):
            direction = np.linalg.svd(data - data @ basis.T @ basis, full_matrices=False)[2][0]
            valid, multiplier = data, np.zeros_like(data)
            for penalty in np.geomspace(2, 300, 300):
                target = (data + penalty * valid - multiplier) / (1 + penalty)
                direction = target @ direction @ target
                direction -= basis @ direction @ basis
                direction /= np.linalg.norm(direction)
                span = np.vstack([basis, direction])
                fitted = target @ span.T @ span
                valid = np.clip([isotonic_regression(row).x for row in mean + fitted + multiplier / penalty], low, high) - mean
                multiplier += penalty * (fitted - valid)
            basis = span
        return np.mean((data - fitted) ** 2)

    return solve
