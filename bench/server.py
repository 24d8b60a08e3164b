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
TIME_LIMIT = os.environ.get("BENCH_TIME_LIMIT", "2m")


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

    def call(self, method, path, body=None, headers=()):
        self.connection.request(method, path, body, dict(headers))
        reply = self.connection.getresponse()
        content = reply.read()
        if reply.status >= 400:
            raise RuntimeError(f"{method} {path}: {content.decode()}")
        return content

    def upload(self, body, query="", labels=None):
        headers = {}
        if labels is not None:
            headers["Content-Type"] = "multipart/form-data; boundary=part-boundary"
            opening = b'--part-boundary\r\nContent-Disposition: form-data; name="%s"; filename="%s"\r\n\r\n'
            body = opening % (b"file", b"data") + body + b"\r\n" + opening % (b"labels", b"labels.csv") + labels + b"\r\n--part-boundary--\r\n"
        return json.loads(self.call("POST", "/v1/datasets?" + query, body, headers))["id"]

    def run(self, dataset, job_type, params):
        """Submit a job, wait until it has succeeded, and return its id."""
        request = json.dumps({"type": job_type, "dataset_id": dataset, "params": params, "time_limit": TIME_LIMIT})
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
