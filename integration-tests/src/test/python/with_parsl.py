"""Adds up squares on workers that Parsl submits as jobs."""

import sys
from pathlib import Path

import parsl
from parsl.config import Config
from parsl.executors import HighThroughputExecutor
from parsl.providers import CondorProvider


@parsl.python_app
def square(number: int) -> int:
    return number * number


def main() -> None:
    provider = CondorProvider(
        mem_per_slot=1,
        cores_per_slot=1,
        max_blocks=1,
        worker_init=f"export PATH={Path(sys.executable).parent}:/usr/bin:/bin",
    )
    executor = HighThroughputExecutor(address="127.0.0.1", max_workers_per_node=1, provider=provider)
    with parsl.load(Config(executors=[executor])):
        print(sum(future.result() for future in [square(number) for number in range(100)]))


if __name__ == "__main__":
    main()
