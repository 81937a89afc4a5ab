import argparse
import asyncio
import functools
import tempfile
from pathlib import Path

from benchmarks import change_preview, crowd, large_file, policies, scale, side_by_side, ways_in, weekly_review
from benchmarks.stage import PEOPLE, Stage, report


@functools.cache
def stage(rows: int) -> Stage:
    return Stage.build(Path(scratch, str(rows)), rows)


async def commands() -> None:
    sql = ("sql", "--as", f"{PEOPLE[0]}@example.com", "SELECT region, sum(revenue) FROM orders GROUP BY 1")
    for command in (("--help",), sql):
        report(f"sayso {command[0]}", (stage(1_000_000).time_command(*command) for _ in range(11)))


PARTS = {
    "peers": lambda: side_by_side.measure(stage(1_000_000), options.vanna, options.langchain),
    "start": lambda: side_by_side.start_up(stage(1_000_000)),
    "policies": lambda: policies.measure(Path(scratch)),
    "ways": lambda: ways_in.measure(stage(1_000_000)),
    "crowd": lambda: crowd.measure(stage(1_000_000)),
    "change": lambda: change_preview.measure(Path(scratch)),
    "review": lambda: weekly_review.measure(stage(10_000_000)),
    "file": lambda: large_file.measure(Path(scratch)),
    "commands": commands,
    "scale": lambda: scale.measure(Path(scratch), options.grow),
}

parser = argparse.ArgumentParser(prog="python -m benchmarks")
for peer in ("vanna", "langchain"):
    python = f".venv-{peer}/bin/python"
    parser.add_argument(f"--{peer}", metavar="PYTHON", default=python, help=f"with peers/{peer}.txt installed")
parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
parser.add_argument("--grow", nargs="+", choices=scale.LARGEST, default=list(scale.LARGEST), help="in the part scale")
options = parser.parse_args()

with tempfile.TemporaryDirectory() as scratch:
    for name in options.only:
        asyncio.run(PARTS[name]())
