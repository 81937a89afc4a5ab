import argparse
import asyncio
import tempfile
from pathlib import Path

from benchmarks import chart_question, crowd
from benchmarks.stage import PEOPLE, Stage, report

parser = argparse.ArgumentParser(prog="python -m benchmarks")
parser.add_argument("--vanna", metavar="PYTHON", help="the Python of an environment with peers/vanna.txt installed")
parser.add_argument("--rows", type=int, default=1_000_000)
options = parser.parse_args()

with tempfile.TemporaryDirectory() as scratch:
    stage = Stage.build(Path(scratch), options.rows)
    print(f"{options.rows:,} rows. Medians; the scripted model answers at once.\n")
    if options.vanna:
        asyncio.run(chart_question.measure(stage, options.vanna))
    asyncio.run(crowd.measure(stage))
    sql = ("sql", "--as", f"{PEOPLE[0]}@example.com", "SELECT region, sum(revenue) FROM orders GROUP BY 1")
    for command in (("--help",), sql):
        report(f"sayso {command[0]}", (stage.time_command(*command) for _ in range(11)))
