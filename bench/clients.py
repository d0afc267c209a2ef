"""The Python clients of bench/clients. The figure for one job is the median of 21 runs."""

import json
import os
import statistics
import sys
import time
import urllib.parse
import urllib.request
from typing import Any

DESCRIPTION = "executable = /bin/true\narguments = --part $(Process)\nqueue %d"
PROJECTION = ["ClusterId", "ProcId", "JobStatus"]


class BindingsClient:
    def __init__(self) -> None:
        import htcondor2

        self.submit_class = htcondor2.Submit
        self.schedd = htcondor2.Schedd()

    def submit_jobs(self, job_count: int) -> int:
        return self.schedd.submit(self.submit_class(DESCRIPTION % job_count)).cluster()

    def count_jobs(self, cluster: int, attributes: list[str]) -> int:
        return len(self.schedd.query(f"ClusterId == {cluster}", attributes))


class RestClient:
    def __init__(self, url: str) -> None:
        self.base_url, self.token = url.split("?token=")

    def send_request(self, path: str, body: bytes | None = None) -> Any:
        request = urllib.request.Request(f"{self.base_url}api/v1/{path}", body, {"Authorization": f"Bearer {self.token}"})
        with urllib.request.urlopen(request) as response:
            return json.load(response)

    def submit_jobs(self, job_count: int) -> int:
        body = {"description": DESCRIPTION % job_count, "folder": os.getcwd()}
        return self.send_request("jobs", json.dumps(body).encode())["clusters"][0]["cluster"]

    def count_jobs(self, cluster: int, attributes: list[str]) -> int:
        parameters = {"constraint": f"ClusterId == {cluster}", "attributes": ",".join(attributes), "limit": 10_000, "after": ""}
        job_count = 0
        while parameters["after"] is not None:
            page = self.send_request("jobs?" + urllib.parse.urlencode({name: value for name, value in parameters.items() if value}))
            job_count += len(page["jobs"])
            parameters["after"] = page["next"]
        return job_count


def measure_steps(client: BindingsClient | RestClient, job_count: int) -> list[float]:
    timestamps = [time.perf_counter()]
    cluster = client.submit_jobs(job_count)
    timestamps.append(time.perf_counter())
    for attributes in [], PROJECTION:
        assert client.count_jobs(cluster, attributes) == job_count
        timestamps.append(time.perf_counter())
    return [end - start for start, end in zip(timestamps, timestamps[1:])]


if __name__ == "__main__":
    client = BindingsClient() if sys.argv[1] == "bindings" else RestClient(sys.argv[2])
    for job_count, run_count in (1, 21), (100_000, 1):
        runs = [measure_steps(client, job_count) for _ in range(run_count)]
        print(sys.argv[1], job_count, *(f"{statistics.median(step):.4f}" for step in zip(*runs)), flush=True)
