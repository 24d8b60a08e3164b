"""Races the server against POT, OTT-JAX and NumPy, checks the answers, and prints a table."""

import argparse
import statistics
import sys
from pathlib import Path

from inputs import Inputs
from race import rows
from race.peer import fastest
from server import Server, timed

REPEATS = 5


def race(row):
    """Return a row of the table, and whether the answer was right."""
    with Server() as server:
        dataset = server.upload(*row.upload)

        def attempt():
            nonlocal dataset
            uploading = 0
            if row.times_upload:
                server.call("DELETE", f"/v1/datasets/{dataset}")
                uploading, dataset = timed(server.upload, *row.upload)
            solving, result = timed(server.solve, dataset, row.job_type, row.params, row.result_format)
            return uploading + solving, result

        first, result = attempt()
        megabytes = server.peak_megabytes()
        seconds = statistics.median([first] + [attempt()[0] for _ in range(REPEATS - 1)])
    contest = row.contest()
    peer = fastest(contest.peers)
    error = contest.error(result, peer.answer)
    ratio = peer.seconds / seconds
    cells = [
        row.number,
        row.title,
        f"{seconds:.3g}",
        peer.name,
        f"{peer.seconds:.3g}",
        f"**{ratio:.3g}x**",
        f"{row.target:.2g}x" + ("" if ratio >= row.target else ", missed"),
        f"{error:.1e} {contest.measure}" + ("" if error <= contest.limit else ", WRONG"),
        f"{megabytes:.0f} / {peer.megabytes:.0f}",
    ]
    return "| " + " | ".join(cells) + " |", error <= contest.limit


def main():
    parser = argparse.ArgumentParser(prog="bench/run race", description=__doc__)
    parser.add_argument("--data", type=Path, help="a folder of the public datasets; without it, data is generated")
    parser.add_argument("--rows", type=lambda text: text.split(","), help="the rows to run, such as 1,2,7b")
    parser.add_argument("--other", action="store_true", help="use other digits, channels and values of epsilon")
    options = parser.parse_args()
    inputs = Inputs(options.data, options.other)
    print("| # | Work | Ours, s | Fastest peer | Peer, s | Ratio | Target | Our error | Peak MB, ours / peer |")
    print("|" + " --- |" * 9, flush=True)
    all_right = True
    for number in options.rows or rows.ROWS:
        line, right = race(rows.build(number, inputs))
        print(line, flush=True)
        all_right &= right
    return 0 if all_right else 1


if __name__ == "__main__":
    sys.exit(main())
