"""Times every upload format, job type, export and figure through HTTP, on generated data of three sizes."""

import argparse
import json
import re

from server import Server, npy, timed
from sweep import jobs, uploads


def row(*cells):
    print("| " + " | ".join(f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in cells) + " |", flush=True)


def heading(*names):
    print()
    row(*names)
    row(*["---"] * len(names))


def sweep_uploads(wanted):
    heading("Upload", "MB", "Seconds", "MB/s", "Peak MB")
    for name, make, query in uploads.FORMATS:
        for scale in (1, 10):
            if wanted.search(f"upload {name} x{scale}"):
                body = make(scale)
                with Server() as server:
                    seconds = timed(server.upload, body, query)[0]
                    megabytes = round(server.peak_megabytes())
                    seconds = sorted([seconds] + [timed(server.upload, body, query)[0] for _ in range(2)])[1]
                row(f"{name} x{scale}", len(body) / 1e6, seconds, round(len(body) / 1e6 / seconds), megabytes)


def slowest_figure(server, job):
    figures = json.loads(server.call("GET", f"/v1/jobs/{job}/figures"))["figures"]
    paths = [f"/v1/jobs/{job}/figures/{figure['name']}.{kind}" for figure in figures for kind in ("svg", "png")]
    return max((timed(server.call, "GET", path)[0] for path in paths), default=0.0)


def time_job(data, job_type, params):
    with Server() as server:
        dataset = server.upload(npy(data.values), "kind=" + data.kind, data.labels())
        if job_type == "project":
            params = {"model": server.run(dataset, "gpca", params)}
        seconds, job = timed(server.run, dataset, job_type, params)
        path = f"/v1/jobs/{job}/result"
        download, result = timed(server.call, "GET", path)
        megabytes = round(server.peak_megabytes())
        export = max(timed(server.call, "GET", f"{path}?format={kind}")[0] for kind in ("csv", "npz"))
        iterations = json.loads(result)["diagnostics"]["iterations"]
        return seconds + download, iterations, megabytes, round(100 + 20 * data.values.size * 8e-6), export, slowest_figure(server, job)


def sweep_jobs(wanted):
    heading("Data", "Job", "Seconds", "Iterations", "Peak MB", "Allowed MB", "Slowest export, s", "Slowest figure, s")
    for data, requests in jobs.SUITES:
        for job_type, params in requests:
            title = f"{job_type} {json.dumps(params, separators=(',', ':')) if params else ''}".strip()
            if wanted.search(f"{data.name}: {title}"):
                try:
                    row(data.name, title, *time_job(data, job_type, params))
                except RuntimeError as refusal:
                    row(data.name, title, refusal)


def main():
    parser = argparse.ArgumentParser(prog="bench/run sweep", description=__doc__)
    parser.add_argument("--only", type=re.compile, default="", help="run the rows that match, such as 'upload' or 'images.*gpca'")
    wanted = parser.parse_args().only
    sweep_uploads(wanted)
    sweep_jobs(wanted)


if __name__ == "__main__":
    main()
