"""Times a peer in a process of its own."""

import multiprocessing
import os
import statistics
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from typing import Callable

from server import peak_megabytes, timed


@dataclass
class Peer:
    name: str
    # prepare(*args) warms the peer up and returns the call to time, or None if this mode cannot be right.
    prepare: Callable
    args: tuple
    right: Callable = lambda answer: True


@dataclass
class Timing:
    name: str
    seconds: float
    megabytes: float
    answer: object


def in_process(function, *args):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *args).result()


def measure(name, prepare, args):
    """Return the median of up to five runs, or of as many as fit in twenty seconds."""
    call, times = prepare(*args), []
    if call is None:
        return None
    while len(times) < 5 and sum(times) + max(times, default=0) < 20:
        seconds, answer = timed(call)
        times.append(seconds)
    return Timing(name, statistics.median(times), peak_megabytes(os.getpid()), answer)


def fastest(groups):
    """Return the fastest right answer. A later group of peers runs only if none in the one before was right."""
    for peers in groups:
        timings = [(peer, in_process(measure, peer.name, peer.prepare, peer.args)) for peer in peers]
        right = [timing for peer, timing in timings if timing and peer.right(timing.answer)]
        if right:
            return min(right, key=lambda timing: timing.seconds)
    raise RuntimeError("no peer gave the right answer")
