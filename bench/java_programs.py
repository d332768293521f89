"""The Java programs that are measured, and the libraries from Maven Central that they need."""

import os
import re
import subprocess
import time
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from measure import Command, cpu_of

ROOT = Path(__file__).resolve().parents[1]
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "unspool-dev"
H2 = "com.h2database:h2:2.2.224"
TOMCAT = [
    "org.apache.tomcat.embed:tomcat-embed-core:9.0.98",
    "org.apache.tomcat:tomcat-annotations-api:9.0.98",
]


def jar(artifact: str) -> Path:
    folder = CACHE / "maven" / artifact.replace(":", "-")
    if not folder.exists():
        where = [f"-Dartifact={artifact}", f"-DoutputDirectory={folder}"]
        subprocess.run(["mvn", "--quiet", "--batch-mode", "dependency:copy", *where], check=True)
    return next(folder.glob("*.jar"))


def async_profiler() -> Path:
    with zipfile.ZipFile(jar("tools.profiler:async-profiler:4.6")) as archive:
        machine = "x64" if os.uname().machine == "x86_64" else "arm64"
        return Path(archive.extract(f"linux-{machine}/libasyncProfiler.so")).resolve()


def javac_arguments(pattern: str = "*.java") -> list[str]:
    """To compile Commons Math: 990 files, or those that match."""
    with zipfile.ZipFile(jar("org.apache.commons:commons-math3:3.6.1:jar:sources")) as archive:
        archive.extractall("sources")
    Path("files").write_text("\n".join(map(str, sorted(Path("sources").rglob(pattern)))))
    return ["-nowarn", "-encoding", "UTF-8", "-sourcepath", "sources", "-d", "classes", "@files"]


@dataclass
class Outcome:
    seconds: float  # For a fixed amount of work.
    jvm_cpu: float  # Seconds that the JVM was on a CPU for that work.


class Javac:
    name = "javac"

    def __init__(self, home: Path) -> None:
        self.home = home
        self.arguments = javac_arguments()

    def run(self, wrapper: Command, options: Sequence[str]) -> Outcome:
        timed: Command = ["/usr/bin/time", "-f", "%e %U %S", "-o", "times"]
        javac: Command = [self.home / "bin/javac", *(f"-J{option}" for option in options)]
        subprocess.run([*wrapper, *timed, *javac, *self.arguments], check=True, capture_output=True)
        wall, user, system = map(float, Path("times").read_text().split())
        return Outcome(wall, user + system)


class Server:
    """The work is 10,000 requests, once the JVM has warmed up."""

    name = "Tomcat with H2"
    WARM_UP, MEASURED = 10, 6  # Seconds.

    def __init__(self, home: Path) -> None:
        self.home = home
        self.path = ":".join([".", *(str(jar(each)) for each in (H2, *TOMCAT))])
        source = ROOT / "bench/programs/Shop.java"
        subprocess.run([home / "bin/javac", "-cp", self.path, "-d", ".", source], check=True)

    @staticmethod
    def load(port: int, seconds: int) -> int:
        command = ["wrk", "-t1", "-c4", f"-d{seconds}s", f"http://127.0.0.1:{port}/"]
        report = subprocess.run(command, check=True, capture_output=True, text=True).stdout
        if "Non-2xx" in report:
            raise SystemExit(f"the server failed:\n{report}")
        return int(re.findall(r"(\d+) requests in", report)[0])

    def run(self, wrapper: Command, options: Sequence[str]) -> Outcome:
        command: Command = [*wrapper, self.home / "bin/java", *options, "-cp", self.path, "Shop"]
        pipe = subprocess.PIPE
        with subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL
        ) as server:
            lines = (line.split() for line in server.stdout or [])
            port, pid = map(int, next(words for words in lines if words[0].isdigit()))
            self.load(port, self.WARM_UP)
            start, cpu = time.monotonic(), cpu_of(pid)
            scale = 10_000 / self.load(port, self.MEASURED)
            outcome = Outcome((time.monotonic() - start) * scale, (cpu_of(pid) - cpu) * scale)
            server.communicate(b"\n")
        return outcome
