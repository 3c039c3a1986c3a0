"""`datadiet dummy`: make coherent fake data from a workbook."""

import argparse
import shlex
from pathlib import Path

from python_udfs.dummy import output
from python_udfs.dummy.draw import WouldStayReal, draw
from python_udfs.dummy.summary import summarize


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("workbook", type=Path, metavar="IN.xlsx", help="the data and its pools")
    parser.add_argument("output", type=Path, metavar="OUT", help=".xlsx, .csv or .parquet")
    parser.add_argument(
        "--keep", nargs="+", action="extend", metavar="COLUMN", help="columns that may stay real"
    )
    parser.add_argument("--seed", type=int, metavar="N", help="repeat a draw")


def execute(args: argparse.Namespace) -> None:
    output.check_destination(args.output, args.workbook)
    seed = args.vars.get("dummy_seed") if args.seed is None else args.seed
    try:
        dataset = draw(args.workbook, args.keep or args.vars.get("dummy_keep") or [], seed)
    except WouldStayReal as error:
        words = ["datadiet", "dummy", str(args.workbook), str(args.output)]
        for name in error.keep:
            words += [f"--keep={name}"] if name.startswith("-") else ["--keep", name]
        words += [] if seed is None else [f"--seed={seed}"]
        raise WouldStayReal(error.cause, error.keep, shlex.join(words)) from None
    output.write(dataset.columns, args.output)
    print(*summarize(dataset), f"Wrote {args.output}", sep="\n")
