"""Run the benchmarks, all or those named, and print one table. Use an idle machine."""

import argparse
import importlib
from pathlib import Path

AREAS = (
    "real_log",
    "sanitizer",
    "logs",
    "history",
    "noise",
    "small_inputs",
    "scheduling",
    "events",
    "device_quality",
    "dummy",
    "purge",
    "report",
    "spark",
)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("areas", nargs="*", help=", ".join(AREAS))
    parser.add_argument(
        "--work", type=Path, default=Path("benchmarks/work"), help="for inputs and homes"
    )
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    print("| Work | datadiet | Peer | Ratio | Note |\n|---|---|---|---|---|")
    for area in args.areas or AREAS:
        for result in importlib.import_module(f"benchmarks.{area}").measure(args.work.resolve()):
            print(result, flush=True)


if __name__ == "__main__":
    main()
