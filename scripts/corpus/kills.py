"""Sends SIGKILL to real reductions at random moments.

After each kill no process may be left, every JSON file must be whole, and reduced.cl must fail on the bare compiler.
Each reduction is killed up to three times, and must then resume to its end.
"""

import argparse
import ctypes
import itertools
import json
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import corpus
import scale

PR_SET_CHILD_SUBREAPER = 36
SECONDS_TO_DIE = 3


class Fault(Exception):
    pass


def prepare_cases() -> list[corpus.Case]:
    """Quick failures, on a command and on the worker."""
    command = scale.TARGET.removesuffix(" {options} {}")
    generated = corpus.Case("kill-nvptx", "", "", "", "command", command, "internal-error", 200, match="Cannot select")
    example = corpus.Case("kill-intel", "", "", "", "ocloc", "skl", "crash", 200, match="libigc", signal="SIGABRT")
    generated.kernel.parent.mkdir(parents=True, exist_ok=True)
    generated.kernel.write_text(scale.failing_kernel(scale.USUAL_LINES))
    example.kernel.write_bytes((corpus.HERE.parent.parent / "examples/intel-crash.cl").read_bytes())
    return [generated, example]


def check_no_process_is_left() -> None:
    """Orphans become this process's children, so it sees all of them and no others."""
    deadline = time.monotonic() + SECONDS_TO_DIE
    try:
        while time.monotonic() < deadline:
            if os.waitpid(-1, os.WNOHANG)[0] == 0:
                time.sleep(0.02)
    except ChildProcessError:
        return
    orphans = Path(f"/proc/self/task/{os.getpid()}/children").read_text().split()
    names = [Path(f"/proc/{pid}/comm").read_text().strip() for pid in orphans]
    for pid in orphans:
        os.kill(int(pid), signal.SIGKILL)
    raise Fault(f"processes are left: {', '.join(names)}")


def check_files(case: corpus.Case, folder: Path) -> None:
    for file in folder.rglob("*.json"):
        try:
            json.loads(file.read_bytes())
        except ValueError as error:
            raise Fault(f"{file.relative_to(folder)} is broken: {error}") from error
    if (folder / "reduced.cl").exists() and not corpus.reproduces(case, folder / "reduced.cl", ""):
        raise Fault("reduced.cl does not reproduce")


def reduce(reducer: str, case: corpus.Case, scratch: Path, kill_after: float | None) -> bool:
    """Starts or resumes the reduction in `scratch`, and tells whether it was killed."""
    folder = scratch / "result"
    had_kernel = (folder / "reduced.cl").exists()
    command = [reducer, "reduce", *case.reducer_arguments(), "-j", "2", "-o", str(folder)]
    with open(scratch / "log", "w") as log:
        child = subprocess.Popen(command, stdout=log, stderr=log, env={**os.environ, "TMPDIR": str(scratch)})
    try:
        child.wait(900 if kill_after is None else kill_after)
    except subprocess.TimeoutExpired:
        child.kill()
    killed = child.wait() == -signal.SIGKILL and kill_after is not None
    check_no_process_is_left()
    if not killed and child.returncode:
        raise Fault(f"exit {child.returncode}: {(scratch / 'log').read_text(errors='replace')[-400:]}")
    if (had_kernel or not killed) and not (folder / "reduced.cl").exists():
        raise Fault("reduced.cl is missing")
    check_files(case, folder)
    if not killed and corpus.count_tokens((folder / "reduced.cl").read_text()) > case.max_tokens:
        raise Fault("the reduction ended early")
    return killed


def usual_seconds(reducer: str, case: corpus.Case) -> float:
    with tempfile.TemporaryDirectory() as scratch:
        reduce(reducer, case, Path(scratch), None)
        return float(json.loads(Path(scratch, "result/result.json").read_text())["seconds"])


def main() -> int:
    parser = argparse.ArgumentParser("scripts/kill-test", description=__doc__)
    parser.add_argument("--reducer", default="build/clshrink")
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)

    rng = random.Random(args.seed)
    timed_cases = itertools.cycle([(case, usual_seconds(args.reducer, case)) for case in prepare_cases()])
    kills = reductions = faults = 0
    while kills < args.kills and faults < 10:
        case, seconds = next(timed_cases)
        cuts = sorted(rng.uniform(0, seconds) for _ in range(min(3, args.kills - kills)))
        delays = [cut - before for before, cut in zip([0.0, *cuts], cuts)]
        verdict = "resumed to the end"
        with tempfile.TemporaryDirectory() as scratch:
            try:
                for delay in (*delays, None):
                    kills += reduce(args.reducer, case, Path(scratch), delay)
            except Fault as fault:
                faults += 1
                verdict = f"FAULT: {fault}"
        reductions += 1
        print(f"{case.id}, run for {', '.join(f'{delay:.2f} s' for delay in delays)}: {verdict}", flush=True)
    print(f"{kills} kills in {reductions} reductions, {faults} faults")
    return int(faults > 0)


if __name__ == "__main__":
    sys.exit(main())
