"""Measures the agent's memory on a large JVM that unloads classes. Run it through bench/run."""

import argparse
import contextlib
import os
import subprocess
import tempfile
import time
from pathlib import Path

from agent import MEGABYTE, Agent
from java_programs import CACHE, H2, ROOT, jar, javac_arguments
from measure import Command, markdown_table

READINGS = 9


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run java_soak", description=__doc__)
    parser.add_argument("--seconds", type=int, default=360)
    parser.add_argument("--rate", default="99", help="samples a second")
    parser.add_argument("--java", default="21", help="the version of the JDK")
    arguments = parser.parse_args()
    with contextlib.ExitStack() as stack:
        os.chdir(stack.enter_context(tempfile.TemporaryDirectory()))
        java = CACHE / f"runtimes/openjdk-{arguments.java}/bin/java"
        source = ROOT / "bench/programs/Redeploys.java"
        command: Command = [java, source, jar(H2), *javac_arguments("*Matrix.java")]
        jvm = subprocess.Popen(command, stdout=stack.enter_context(Path("unloaded").open("w")))
        stack.callback(jvm.kill)
        agents = [
            Agent(stack, "-F", arguments.rate, *flags) for flags in ([], ["--runtimes", "none"])
        ]

        rows = [["Seconds", "Classes unloaded", "Agent, MB", "Without runtimes, MB", "More, MB"]]
        extra = []
        for index in range(1, READINGS + 1):
            time.sleep(arguments.seconds / READINGS)
            readings = [agent.read() for agent in agents]
            sizes = [(reading.anonymous + reading.bpf) / MEGABYTE for reading in readings]
            extra.append(sizes[0] - sizes[1])
            unloaded = int(["0", *Path("unloaded").read_text().split()][-1])
            elapsed = index * arguments.seconds // READINGS
            rows.append([str(elapsed), f"{unloaded:,}", *(f"{n:.1f}" for n in (*sizes, extra[-1]))])
        print(markdown_table(rows))
        whole, taken = (
            agents[0].metric(f"unspool_samples_total{{{which}}}")
            for which in ('.*"complete".*', ".*")
        )
        cpu = " and ".join(f"{reading.cpu / arguments.seconds:.2%}" for reading in readings)
        print(f"\n{whole:,.0f} of {taken:,.0f} samples are whole. The agents used {cpu} of a core.")
    if max(extra) > 30 or max(extra[-3:]) > max(extra[-6:-3]) + 3:
        raise SystemExit("the memory for the JVM is over 30 MB, or did not level off")


if __name__ == "__main__":
    main()
