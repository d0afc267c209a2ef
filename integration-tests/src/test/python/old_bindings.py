"""Drives a pool through the htcondor module of HTCondor 24, as Toil and HTMap do."""

import time
from pathlib import Path

import htcondor


def main() -> None:
    schedd = htcondor.Schedd()
    description = htcondor.Submit({
        "executable": "/bin/echo",
        "arguments": "$(word)",
        "output": "old.$(word)",
        "leave_in_queue": "JobStatus == 4",
    })
    with schedd.transaction() as transaction:
        items = iter([{"word": "one"}, {"word": "two"}])
        cluster = description.queue_with_itemdata(transaction, 1, items).cluster()
    assert not list(schedd.xquery("false", limit=0))
    constraint = f"ClusterId == {cluster}"
    deadline = time.monotonic() + 60
    while len(list(schedd.xquery(f"{constraint} && JobStatus == 4", ["ExitCode"]))) < 2:
        assert time.monotonic() < deadline, "the jobs never ended"
        time.sleep(0.05)
    assert Path("old.two").read_text() == "two\n"
    schedd.edit(constraint, "Seen", "true")
    assert [job["Seen"] for job in schedd.query(constraint, ["Seen"])] == [True, True]
    schedd.act(htcondor.JobAction.Remove, constraint)
    assert len(list(schedd.history(constraint, ["ProcId"]))) == 2
    assert htcondor.Collector().locate(htcondor.DaemonTypes.Schedd)["MyAddress"]
    print("all checks passed")


main()
