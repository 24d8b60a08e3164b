"""A fresh server on the disk store, and a client that times it."""

import http.client
import io
import json
import os
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np

CACHE = Path(os.environ["BENCH_CACHE"])


def npy(array):
    buffer = io.BytesIO()
    np.save(buffer, array)
    return buffer.getvalue()


def timed(function, *args):
    """Return the seconds that a call takes, and its value."""
    start = time.perf_counter()
    value = function(*args)
    return time.perf_counter() - start, value


def peak_megabytes(pid):
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) / 1024


class Server:
    def __enter__(self):
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        self.folder = tempfile.TemporaryDirectory(dir=CACHE)
        command = [CACHE / "server", "--addr", f"127.0.0.1:{port}", "--data", self.folder.name]
        self.process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        for _ in range(500):
            self.connection = http.client.HTTPConnection("127.0.0.1", port, timeout=900)
            try:
                self.call("GET", "/readyz")
                return self
            except (OSError, RuntimeError):
                time.sleep(0.02)
        self.__exit__()
        raise RuntimeError("the server did not start")

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        self.folder.cleanup()

    def call(self, method, path, body=None):
        self.connection.request(method, path, body)
        reply = self.connection.getresponse()
        content = reply.read()
        if reply.status >= 400:
            raise RuntimeError(f"{method} {path}: {content.decode()}")
        return content

    def upload(self, body, query=""):
        return json.loads(self.call("POST", "/v1/datasets?" + query, body))["id"]

    def run(self, dataset, job_type, params):
        """Submit a job, wait until it has succeeded, and return its id."""
        request = json.dumps({"type": job_type, "dataset_id": dataset, "params": params})
        job = json.loads(self.call("POST", "/v1/jobs?wait=30s", request))
        while job["status"] in ("queued", "running"):
            job = json.loads(self.call("GET", f"/v1/jobs/{job['id']}?wait=30s"))
        if job["status"] != "succeeded":
            raise RuntimeError(f"{job_type} {params}: {job['error']}")
        return job["id"]

    def solve(self, dataset, job_type, params, result_format="json"):
        """Run a job and return its result's bytes."""
        return self.call("GET", f"/v1/jobs/{self.run(dataset, job_type, params)}/result?format={result_format}")

    def peak_megabytes(self):
        return peak_megabytes(self.process.pid)
