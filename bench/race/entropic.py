"""The peers for Sinkhorn barycenters and distances, stopped as soon as they are accurate enough."""

import warnings

import numpy as np

L1_LIMIT = 1e-4
VALUE_LIMIT = 1e-5


def normalized(counts):
    flat = counts.reshape(len(counts), -1)
    return flat / flat.sum(1, keepdims=True)


def _ott(counts, epsilon, logs, iterations):
    """Return a compiled function from potentials to the next potentials and the barycenter."""
    import jax

    jax.config.update("jax_enable_x64", True)
    from ott.geometry.grid import Grid
    from ott.problems.linear.barycenter_problem import FixedBarycenterProblem
    from ott.solvers.linear.discrete_barycenter import FixedBarycenter

    grid = Grid(x=[np.arange(n, dtype=float) for n in counts.shape[1:]], epsilon=epsilon)
    # In log mode, OTT's grid diverges if a bin is exactly empty.
    masses = jax.numpy.asarray(normalized(counts) + (1e-300 if logs else 0))
    # One block of iterations, so that it spends nothing on checking its error.
    solver = FixedBarycenter(threshold=0.0, inner_iterations=iterations, max_iterations=iterations, lse_mode=logs)

    def advance(masses, potentials):
        out = solver(FixedBarycenterProblem(grid, masses), potentials)
        return out.g if logs else grid.potential_from_scaling(out.g), out.histogram

    compiled = jax.jit(advance).lower(masses, masses).compile()
    return lambda potentials: jax.block_until_ready(compiled(masses, potentials))


def iterations_needed(counts, epsilon, reference):
    """Return the iterations that Bregman projections need, which are the same in POT and OTT.

    The count goes on until OTT is ten times closer than it must be, which confirms the reference.
    """
    step = 5
    for logs in (False, True):
        advance, potentials, needed = _ott(counts, epsilon, logs, step), np.zeros_like(normalized(counts)), None
        for done in range(step, 6000, step):
            potentials, barycenter = advance(potentials)
            error = np.abs(barycenter - reference).sum()
            if needed is None and error <= L1_LIMIT:
                needed = done
            if error <= L1_LIMIT / 10:
                return needed
            if not np.isfinite(error):
                break
    raise RuntimeError("OTT does not converge to the server's barycenter")


def ott_barycenter(counts, epsilon, iterations, logs):
    advance, start = _ott(counts, epsilon, logs, iterations), np.zeros_like(normalized(counts))
    return lambda: np.asarray(advance(start)[1])


def pot_barycenter(counts, epsilon, iterations):
    import ot

    warnings.simplefilter("ignore")
    masses, size = normalized(counts), counts.shape[1]
    limits = {"numItermax": iterations + 1, "stopThr": 0}
    if counts.ndim == 2:
        return lambda: ot.bregman.barycenter(masses.T, ot.dist(np.arange(size, dtype=float)[:, None]), epsilon, **limits)
    images, reg = masses.reshape(counts.shape), epsilon / (size - 1) ** 2
    return lambda: ot.bregman.convolutional_barycenter2d(images, reg, stabThr=1e-300, **limits).ravel()


def _values(u, v, kernel, weighted, epsilon):
    """Return the transport cost and, from the dual, the entropic value."""
    return np.array([u @ weighted @ v, epsilon * (np.log(u).mean() + np.log(v).mean() + 1 - u @ kernel @ v)])


def transport_budget(x, y, epsilon):
    """Return the iterations that Sinkhorn needs for the values of a pair, and the converged values."""
    import ot

    costs = ot.dist(x, y)
    kernel = np.exp(-costs / epsilon)
    weighted, u, history = kernel * costs, np.full(len(x), 1 / len(x)), []
    same, error = x is y, 1
    while error > 1e-8 and not (same and len(history) == 300):
        v = 1 / len(y) / (u @ kernel)
        blurred = kernel @ v
        error, u = np.abs(u * blurred - 1 / len(x)).sum(), 1 / len(x) / blurred
        history.append(_values(u, v, kernel, weighted, epsilon))
    reference = history[-1]
    if same:
        for _ in range(60):  # averaged steps converge far sooner on a symmetric problem
            u = np.sqrt(u / len(x) / (kernel @ u))
        reference = _values(u, u, kernel, weighted, epsilon)
    errors = np.abs(np.array(history) / reference - 1)
    # Of a cloud against itself, only the entropic value is wanted.
    accurate = errors[:, 1] <= VALUE_LIMIT if same else errors.max(1) <= VALUE_LIMIT
    return 1 + int(np.argmax(accurate)), reference


def pot_divergence(x, y, epsilon, iterations):
    import ot

    warnings.simplefilter("ignore")

    def solve(p, q, count):
        costs = ot.dist(p, q)
        return np.vdot(ot.sinkhorn(ot.unif(len(p)), ot.unif(len(q)), costs, epsilon, numItermax=count, stopThr=0), costs)

    return lambda: [solve(p, q, count) for (p, q), count in zip([(x, y), (x, x), (y, y)], iterations)]
