"""Benchmarks of `clshrink batch`.

  scale     its time and memory for 2,000 and 20,000 small kernels
  night     the kernels of darktable and ufo-filters on r600; each finding is tried on the bare compiler
  kills     that night again, killed three times: the findings must be the same
  slurm     and on Slurm, with one task cancelled: scripts/local-slurm scripts/bench-batch slurm

kills and slurm compare with the folder that night has left.
"""

import argparse
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import corpus

CASES = {entry["id"]: corpus.Case(**entry) for entry in json.loads((corpus.HERE / "cases.json").read_text())}
R600 = CASES["r600-cmpxchg-bilateral"]
KERNELS = {"darktable": "usr/share/darktable/kernels", "ufo-filters-data": "usr/share/ufo"}
NIGHTS = corpus.HOME / "nights"
# The quickest real compiler at hand, so that the batch's own cost shows.
CHEAP_COMPILER = "gcc -x c -Dkernel= -Dglobal= -fsyntax-only {}"


def own_peak_mb(pid: int) -> float:
    peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    return int(peak[1]) / 1024 if peak else 0


def cost_of(batch: list[str], count: int) -> tuple[float, float, float, float]:
    """Seconds, CPU seconds, the batch's own CPU seconds, and its own peak in MB."""
    with tempfile.TemporaryDirectory() as scratch:
        for number in range(count):
            value = number if number % 10 else "undeclared"
            Path(scratch, f"{number}.cl").write_text(f"kernel void k(global int *out) {{ *out = {value}; }}\n")
        start, peak, ticks = time.monotonic(), 0.0, 0
        cpu_before = sum(os.times()[2:4])
        command = [*batch, scratch, "--command", CHEAP_COMPILER, "-o", f"{scratch}/out"]
        child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        while child.poll() is None:
            peak = max(peak, own_peak_mb(child.pid))
            ticks = sum(map(int, Path(f"/proc/{child.pid}/stat").read_text().split()[13:15]))
            time.sleep(0.02)
        seconds, cpu = time.monotonic() - start, sum(os.times()[2:4]) - cpu_before
        if child.returncode or len(summary_in(Path(scratch, "out"))["builds"]) != count * 0.9:
            raise SystemExit(f"the batch of {count} went wrong")
    return seconds, cpu, ticks / os.sysconf("SC_CLK_TCK"), peak


def scale(batch: list[str]) -> bool:
    # A machine's speed drifts, so the short runs surround the long one.
    counts = [2000, 20000, 2000]
    costs = [(count, cost_of(batch, count)) for count in counts]
    print(f"{'inputs':>7} {'seconds':>8} {'CPU seconds':>12} {'own CPU seconds':>16} {'own MB':>7}")
    for size in (2000, 20000):
        seconds, cpu, own, peak = map(statistics.fmean, zip(*(cost for count, cost in costs if count == size)))
        print(f"{size:7} {seconds:8.1f} {cpu:12.1f} {own:16.2f} {peak:7.1f}")
    return True


def summary_in(folder: Path) -> Any:
    return json.loads((folder / "summary.json").read_text())


def night_command(batch: list[str], name: str) -> list[str]:
    corpus.fetch([next(case for case in CASES.values() if case.package == package) for package in KERNELS])
    shutil.rmtree(NIGHTS / name, ignore_errors=True)
    folders = [str(corpus.HOME / "packages" / package / folder) for package, folder in KERNELS.items()]
    return [*batch, *folders, "--command", R600.target + " {options} {}", "-o", str(NIGHTS / name)]


def bare_failure(kernel: Path) -> str:
    """The line on which the compiler itself gives up, without addresses and node numbers."""
    with tempfile.TemporaryDirectory() as alone:
        command = R600.compile_command(shutil.copy(kernel, alone), "")
        done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    for pattern in (r"error in backend: (.*)", r"(Running pass .*) on function", r"error: (.*)"):
        if done.returncode and (said := re.findall(pattern, done.stderr)):
            return re.sub(r"0x\w+|\bt\d+|<.*", "", said[-1 if "pass" in pattern else 0])
    return ""


def night(batch: list[str]) -> bool:
    command = night_command(batch, "night")
    start = time.monotonic()
    subprocess.run(command, check=True)
    print(f"{time.monotonic() - start:.0f} seconds. The bare compiler says:")
    failures = [bare_failure(NIGHTS / "night" / each["kernel"]) for each in summary_in(NIGHTS / "night")["findings"]]
    print(*(failure or "NO FAILURE" for failure in failures), sep="\n")
    return all(failures) and len(set(failures)) == len(failures)


def wait_until(condition: Callable[[], bool], child: subprocess.Popen[bytes]) -> None:
    while not condition():
        if child.poll() is not None:
            raise SystemExit("the batch ended before it could be disturbed")
        time.sleep(0.1)


def begun(name: str) -> int:
    return len(list((NIGHTS / name).glob("results/*/reduced.cl")))


def equals_the_night(name: str) -> bool:
    def findings(of: str) -> list[Any]:
        return [(each["signature"], each["inputs"], each["code"]) for each in summary_in(NIGHTS / of)["findings"]]

    same = findings(name) == findings("night")
    print(f"{name}: {len(findings(name))} findings,", "the same as the night's" if same else "NOT THE SAME")
    return same


def kills(batch: list[str]) -> bool:
    command = night_command(batch, "kills")
    moments: list[Callable[[], bool]] = [
        lambda: sum(len(log.read_bytes().splitlines()) for log in (NIGHTS / "kills").glob("records/*")) >= 40,
        lambda: begun("kills") >= 3,
        lambda: begun("kills") >= begun("night") * 2 / 3,
    ]
    for moment in moments:
        with subprocess.Popen(command) as child:
            wait_until(moment, child)
            child.kill()
    subprocess.run(command, check=True)
    return equals_the_night("kills")


def slurm(batch: list[str]) -> bool:
    with subprocess.Popen([*night_command(batch, "slurm"), "--slurm"]) as child:
        wait_until(lambda: begun("slurm") >= 3, child)
        script = max((NIGHTS / "slurm").glob("slurm/*/job.sh"))
        running = subprocess.check_output(["squeue", "--noheader", "--states=running", "--format=%i %o"], text=True)
        task = [line.split()[0] for line in running.splitlines() if line.endswith(str(script))][-1]
        print("Cancelling", task, flush=True)
        subprocess.run(["scancel", task], check=True)
    return child.returncode == 0 and equals_the_night("slurm")


def main() -> int:
    actions = {action.__name__: action for action in (scale, night, kills, slurm)}
    parser = argparse.ArgumentParser("scripts/bench-batch", description=__doc__)
    parser.formatter_class = argparse.RawTextHelpFormatter
    parser.add_argument("action", choices=actions)
    parser.add_argument("--reducer", default="build/clshrink")
    parser.add_argument("--jobs", help="passed on as -j")
    args = parser.parse_args()
    return int(not actions[args.action]([args.reducer, "batch", *(["-j", args.jobs] if args.jobs else [])]))


if __name__ == "__main__":
    sys.exit(main())
