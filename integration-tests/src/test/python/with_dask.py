"""Adds up squares on workers that dask-jobqueue submits as jobs."""

from dask.distributed import Client
from dask_jobqueue import HTCondorCluster


def main() -> None:
    with (
        HTCondorCluster(
            cores=1,
            memory="512MB",
            disk="10MB",
            log_directory=".",
            scheduler_options={"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"},
            worker_extra_args=["--host", "127.0.0.1", "--no-dashboard"],
        ) as cluster,
        Client(cluster) as client,
    ):
        cluster.scale(2)
        client.wait_for_workers(2, timeout=120)
        print(client.submit(sum, client.map(pow, range(100), [2] * 100)).result())


if __name__ == "__main__":
    main()
