"""Drives a pool through htcondor2, as a site's scripts do. Run in an empty directory."""

import time
from collections.abc import Callable
from pathlib import Path

import classad2
import htcondor2 as htcondor

COMPLETED, HELD = 4, 5


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "condition() was still false after 60 seconds"
        time.sleep(0.05)


def await_terminations(log: str, count: int) -> None:
    events = htcondor.JobEventLog(log).events(stop_after=60)
    terminations = (event for event in events if event.type == htcondor.JobEventType.JOB_TERMINATED)
    for _ in range(count):
        assert next(terminations)["ReturnValue"] == 0


def submit_with_items(schedd: htcondor.Schedd, name: str, extra: dict[str, str]) -> None:
    items = [{"word": f"two words {i}", "size": str(100 + i)} for i in range(5)]
    description = htcondor.Submit({
        "executable": "/bin/echo",
        "arguments": "$(word)",
        "request_memory": "$(size)",
        "MY.Size": "$(size)",
        "output": name + ".$(Process)",
        "log": name + ".log",
        **extra,
    })
    cluster = schedd.submit(description, itemdata=iter(items)).cluster()
    await_terminations(name + ".log", len(items))
    for i, item in enumerate(items):
        assert Path(f"{name}.{i}").read_text() == item["word"] + "\n"
    wait_until(lambda: not schedd.query(f"ClusterId == {cluster}"))
    history = schedd.history(f"ClusterId == {cluster}", ["ProcId", "RequestMemory", "Size"])
    found = sorted((job["ProcId"], job["RequestMemory"], job["Size"]) for job in history)
    assert found == [(i, 100 + i, 100 + i) for i in range(5)], found


def act_and_edit(schedd: htcondor.Schedd) -> None:
    idle = htcondor.Submit({"executable": "/bin/true", "requirements": "false"})
    cluster = schedd.submit(idle, count=3).cluster()
    constraint = f"ClusterId == {cluster}"
    assert schedd.act(htcondor.JobAction.Hold, constraint, reason="resting")["TotalSuccess"] == 3
    assert schedd.edit(constraint, "Note", classad2.quote('a "b" c')) == 3
    schedd.edit([f"{cluster}.1"], "Sum", "1 + ProcId")
    jobs = schedd.query(constraint, ["JobStatus", "Note", "Sum", "ProcId"])
    assert [(job["JobStatus"], job["Note"]) for job in jobs] == [(HELD, 'a "b" c')] * 3, jobs
    assert jobs[1].eval("Sum") == 2
    assert schedd.act(htcondor.JobAction.Remove, [f"{cluster}.0", f"{cluster}.7"])["TotalNotFound"] == 1
    assert schedd.act(htcondor.JobAction.Remove, constraint)["TotalSuccess"] == 2


def spool_and_retrieve(schedd: htcondor.Schedd) -> None:
    big = bytes(range(256)) * 4000
    Path("tree").mkdir()
    Path("tree/big").write_bytes(big)
    Path("tree/empty").touch()
    Path("copy.sh").write_text("#!/bin/sh\n/bin/cat tree/empty tree/big > copy; echo copied\n")
    Path("copy.sh").chmod(0o755)
    description = htcondor.Submit({
        "executable": "copy.sh",
        "transfer_input_files": "tree",
        "should_transfer_files": "YES",
        "output": "said",
    })
    result = schedd.submit(description, spool=True)
    schedd.spool(result)
    constraint = f"ClusterId == {result.cluster()}"
    wait_until(lambda: schedd.query(f"{constraint} && JobStatus == {COMPLETED}"))
    assert not Path("copy").exists()
    schedd.retrieve(constraint)
    assert Path("copy").read_bytes() == big
    assert Path("said").read_text() == "copied\n"


def advertise_ads(collector: htcondor.Collector) -> None:
    collector.advertise([classad2.ClassAd({"MyType": "Beacon", "Name": name}) for name in "ab"])
    wait_until(lambda: len(collector.query(htcondor.AdType.Generic)) == 2)
    assert collector.query(htcondor.AdType.Startd, projection=["TotalCpus"])[0]["TotalCpus"] == 4


def set_priority(collector: htcondor.Collector) -> None:
    negotiator = htcondor.Negotiator(collector.locate(htcondor.DaemonType.Negotiator))
    negotiator.setFactor("ann@example.org", 2000)
    factors = {user["Name"]: user["PriorityFactor"] for user in negotiator.getPriorities()}
    assert factors["ann@example.org"] == 2000, factors


def main() -> None:
    collector = htcondor.Collector()
    schedd = htcondor.Schedd(collector.locateAll(htcondor.DaemonType.Schedd)[0])
    submit_with_items(schedd, "plain", {})
    submit_with_items(schedd, "late", {"max_materialize": "2"})
    events = [event.type for event in htcondor.JobEventLog("late.log").events(stop_after=0)]
    assert events[0] == htcondor.JobEventType.CLUSTER_SUBMIT, events
    assert events[-1] == htcondor.JobEventType.CLUSTER_REMOVE, events
    act_and_edit(schedd)
    spool_and_retrieve(schedd)
    advertise_ads(collector)
    set_priority(collector)
    print("all checks passed")


main()
