"""Each area on the demo's small inputs, where starting up is most of the cost."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import BIN, PROGRAMS, Result, fresh, timed, timed_run
from datadiet.demo.inputs import write_all

AREAS = {
    "traffic and unique devices": ["webrequest_path"],
    "events": ["events_path", "allowlist_path"],
    "device quality": ["device_visits_path"],
    "dummy data": ["dummy_workbook"],
}


def measure(work: Path) -> Iterator[Result]:
    home, everything = work / "home", write_all(fresh(work / "demo"))
    no_input = everything | {name: None for names in AREAS.values() for name in names}
    for area, names in AREAS.items():
        settings = no_input | {name: everything[name] for name in names}
        for program in PROGRAMS:
            yield Result(f"Demo, {area}, `{program}`", timed_run(program, settings, fresh(home)))
    for program in PROGRAMS:
        yield Result(f"Demo, all areas, `{program}`", timed_run(program, everything, fresh(home)))
        yield Result(f"Demo, the gate, `{program}`", timed_run(program, everything, home, "test"))
    report = timed(BIN / "datadiet", "report", "--out", work / "report.html", home=home)
    yield Result("Demo, the report", report)
