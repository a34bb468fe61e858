"""Real compiler failures on real kernels: fetch them, judge a reduction, race C-Vise.

The kernels come from Debian packages at run time. The judge calls the bare
compilers and shares no code with the reducer. See README.md.
"""

from __future__ import annotations

import argparse
import json
import os
import re
import shlex
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, field, replace
from pathlib import Path

from likeness import likeness, measure, seconds_of

HERE = Path(__file__).resolve().parent
HOME = Path(os.environ.get("CORPUS_HOME", Path.home() / ".cache/kernel-corpus"))
COMPILERS = (
    "clang-14 clang-15 clang-16 clang-19 libclc-15 libclc-15-dev intel-opencl-icd "
    "pocl-opencl-icd ocl-icd-opencl-dev cvise elfutils"
).split()
TOKEN = re.compile(
    r"""//[^\n]*|/\*.*?\*/|("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'"""
    r"""|\.?\d(?:[eEpP][+-]|[\w.])*|\w+|<<=|>>=|\.\.\.|->|\+\+|--|<<|>>|&&|\|\||##|[-+*/%&|^<>=!]=|\S)""",
    re.S,
)
MIN_SLOW_SECONDS = 8
MIN_LARGE_MB = 500
MIN_LIKENESS = 0.6
PROCESS_SLACK = 0.9  # a limit counts as reached at 90%: time and memory vary from run to run


@dataclass
class Case:
    id: str
    package: str  # empty for a kernel of our own, whose path starts at this folder
    version: str
    path: str
    backend: str  # "ocloc", "pocl", "driver" or "command"
    target: str  # an ocloc device, a driver's conda-forge package, or a compiler's command line; empty for PoCL
    kind: str  # "slow" is judged by likeness, and reduced with --blow-up
    max_tokens: int  # a larger result is no reduction
    match: str = ""  # a regex on the compiler's output
    signal: str = ""
    limit_mb: int = 0
    limit_s: int = 0
    hot_frame: str = ""  # a regex on the compiler's stack as it crosses limit_mb
    cure: str = ""  # options that make the input build; they must cure a reduction of it too
    options: str = ""
    plant: dict[str, str] = field(default_factory=dict)  # text to insert before a line number
    include_dirs: list[str] = field(default_factory=list)
    env: dict[str, str] = field(default_factory=dict)
    peer: dict[str, int] = field(default_factory=dict)

    @property
    def kernel(self) -> Path:
        return HOME / "inputs" / f"{self.id}{self.extension}"

    @property
    def extension(self) -> str:
        return ".cu" if self.path.endswith(".cu") else ".cl"

    @property
    def all_options(self) -> str:
        root = HOME / "packages" / self.package
        return " ".join([f"-I{root / d}" for d in self.include_dirs] + self.options.split())

    @property
    def prefix(self) -> Path:
        return HOME / "drivers" / self.target.replace("=", "-")

    @property
    def variables(self) -> dict[str, str]:
        if self.backend != "driver":
            return self.env
        # The driver needs its own, newer C++ library.
        return {"OCL_ICD_VENDORS": f"{self.prefix}/etc/OpenCL/vendors", "LD_LIBRARY_PATH": f"{self.prefix}/runtime"}

    def compile_command(self, kernel: str, options: str) -> list[str]:
        if self.backend == "ocloc":
            ocloc = ["stdbuf", "-o0", "ocloc", "compile", "-file", kernel, "-device"]
            return [*ocloc, *self.target.split(), *(["-options", options] if options else [])]
        if self.backend in ("pocl", "driver"):
            return [str(HOME / "device_build"), "Portable" if self.backend == "pocl" else "", kernel, options]
        return [*self.target.split(), *options.split(), kernel]

    def clang_command(self, *arguments: str) -> list[str]:
        """Clang 19 as the referee of what is valid OpenCL C."""
        options = [o for o in self.options.split() if o.startswith(("-D", "-cl-std"))]
        return ["clang-19", "-x", "cl", "-cl-std=CL1.2", *options, "-w", *arguments]

    def reducer_arguments(self) -> list[str]:
        arguments = [str(self.kernel)]
        if self.all_options:
            arguments.append(f"--options={self.all_options}")
        if self.backend == "ocloc":
            arguments += ["--ocloc", self.target]
        elif self.backend == "pocl":
            arguments += ["--device", "pocl"]
        elif self.backend == "driver":
            arguments += ["--device", "0"]
        else:
            arguments += ["--command", f"{self.target} {{options}} {{}}"]
        if self.kind == "slow":
            arguments.append("--blow-up")
        if self.limit_mb:
            arguments += ["--max-memory", f"{self.limit_mb}M"]
        if self.limit_s:
            arguments += ["--timeout", f"{self.limit_s}s"]
        return arguments


def count_tokens(text: str) -> int:
    return sum(1 for token in TOKEN.findall(text) if token)


def resident_mb(pid: int) -> int:
    try:
        return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") >> 20
    except (OSError, IndexError):
        return 0


def is_in_frame(pid: int, frame: str) -> bool:
    stack = subprocess.run(["eu-stack", "-b", "-m", "-n", "0", "-p", str(pid)], capture_output=True, text=True)
    return bool(re.search(frame, stack.stdout))


def is_costly(seconds: float, megabytes: int) -> bool:
    return seconds >= MIN_SLOW_SECONDS or (seconds > 0 and megabytes >= MIN_LARGE_MB)


def reproduces(case: Case, kernel: Path, options: str, slack: float = PROCESS_SLACK) -> bool:
    """Builds `kernel` with the bare compiler and looks for the case's failure."""
    if case.kind == "slow":
        profile, megabytes = measure(case.compile_command(str(kernel.resolve()), options), case.variables)
        return is_costly(seconds_of(profile), megabytes)
    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryFile() as log:
        env = {**os.environ, **case.variables, "TMPDIR": scratch, "POCL_CACHE_DIR": scratch}
        env["LLVM_DISABLE_SYMBOLIZATION"] = "1"
        command = case.compile_command(str(kernel.resolve()), options)
        child = subprocess.Popen(command, cwd=scratch, env=env, stdout=log, stderr=log, start_new_session=True)
        deadline = time.monotonic() + (case.limit_s * slack or 300)
        while child.poll() is None:
            too_big = resident_mb(child.pid) > (case.limit_mb * slack or 8000)
            if too_big or time.monotonic() > deadline:
                in_place = not case.hot_frame or is_in_frame(child.pid, case.hot_frame)
                os.killpg(child.pid, signal.SIGKILL)
                child.wait()
                return in_place and bool(case.limit_mb if too_big else case.limit_s)
            time.sleep(0.005)
        log.seek(0)
        output = log.read().decode(errors="replace")
    if case.limit_mb or case.limit_s or child.returncode == 0:
        return False
    if case.signal and child.returncode != -signal.Signals[case.signal]:
        return False
    return bool(re.search(case.match, output))


def fault_in(case: Case, kernel: Path) -> str:
    """Why `kernel` is not an acceptable reduction of the case; empty if it is one."""
    text = kernel.read_text(errors="replace")
    if re.search(r'^\s*#\s*include\s*"' if case.extension == ".cu" else r"^\s*#\s*include", text, re.M):
        return "is not self-contained"
    if case.kind == "slow":
        original, input_mb = measure(case.compile_command(str(case.kernel), case.all_options), case.variables)
        reduced, megabytes = measure(case.compile_command(str(kernel.resolve()), case.options), case.variables)
        seconds, alike = seconds_of(reduced), likeness(original, reduced)
        print(f"{case.id:32} {count_tokens(text)} tokens build in {seconds:.0f} s and {megabytes} MB, "
              f"the input in {seconds_of(original):.0f} s and {input_mb} MB; likeness {alike:.2f}", flush=True)
        if not is_costly(seconds, megabytes):
            return "is neither slow nor large, or does not build"
        as_memory = replace(case, kind="memory", limit_mb=MIN_LARGE_MB)
        if alike < MIN_LIKENESS and not (case.hot_frame and reproduces(as_memory, kernel, case.options, slack=1)):
            return "is slow in other parts of the compiler than the input"
        if case.extension == ".cu":  # nvcc has just built it
            return ""
    elif not reproduces(case, kernel, case.options):
        return "does not reproduce the failure on its own"
    if case.cure and reproduces(case, kernel, f"{case.options} {case.cure}".strip(), slack=1):
        return f"shows another failure: {case.cure} cures the input, but not this"
    syntax = subprocess.run(case.clang_command("-fsyntax-only", str(kernel)), capture_output=True)
    return "is not valid OpenCL C" if syntax.returncode else ""


def sloppiness(case: Case, kernel: Path) -> set[str]:
    """Clang's warnings about code that a vendor would dismiss as the reporter's own bug."""
    flags = ["-Wno-everything", "-Wuninitialized", "-Wsometimes-uninitialized", "-Wreturn-type", "-fsyntax-only"]
    command = [word for word in case.clang_command(*flags, *case.all_options.split(), str(kernel)) if word != "-w"]
    return set(re.findall(r"\[-W([\w-]+)\]", subprocess.run(command, capture_output=True, text=True).stderr))


def fetch(cases: list[Case]) -> None:
    def run(*command: str | Path, cwd: str | None = None) -> None:
        subprocess.run(command, cwd=cwd, stdout=sys.stderr, check=True)

    apt = ["apt-get", "-qq", "-o", "DPkg::Lock::Timeout=300"]
    if os.geteuid():
        apt.insert(0, "sudo")
    if subprocess.run(["dpkg", "-s", *COMPILERS], capture_output=True).returncode:
        run(*apt, "update")
        run(*apt, "install", "-y", "--no-install-recommends", *COMPILERS)
    (HOME / "inputs").mkdir(parents=True, exist_ok=True)
    if not (HOME / "device_build").exists():
        run("cc", "-O1", HERE / "device_build.c", "-o", HOME / "device_build", "-lOpenCL")
    for case in cases:
        if case.backend == "driver" and not (case.prefix / "runtime").exists():
            run("micromamba", "create", "-q", "-y", "-p", case.prefix, "-c", "conda-forge", case.target)
            (case.prefix / "runtime").mkdir()
            for library in ("libstdc++.so.6", "libgcc_s.so.1"):
                (case.prefix / "runtime" / library).symlink_to(case.prefix / "lib" / library)
        root = HOME / "packages" / case.package if case.package else HERE
        if not (root / case.path).exists():
            root.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory() as scratch:
                run(*apt, "update")
                run("apt-get", "-qq", "download", f"{case.package}={case.version}", cwd=scratch)
                run("dpkg", "-x", next(Path(scratch).glob("*.deb")), root)
        lines = (root / case.path).read_bytes().splitlines(keepends=True)
        planted = (case.plant.get(str(number), "").encode() + line for number, line in enumerate(lines, 1))
        case.kernel.write_bytes(b"".join(planted))


def preprocessed(case: Case) -> str:
    built_in = "-DM_PI_F=M_PI_F"  # defined for darktable's #ifndef, yet not expanded
    flags = [*case.all_options.split(), "-cl-no-stdinc", built_in, "-E", "-P", str(case.kernel)]
    command = case.clang_command(*flags)
    if case.backend == "command":  # the target's own macros choose the #if branches
        command = [*case.target.split(), *flags, "-o", "-"]
    return subprocess.run(command, capture_output=True, text=True, errors="replace", check=True).stdout


def peer_script(case: Case, folder: Path, manifest: Path) -> str:
    """The test an expert would give C-Vise: invalid candidates are never counted as builds."""
    valid = shlex.join(case.clang_command("-fsyntax-only", "k.cl")) + " 2>/dev/null"
    settings = [f"{name}={value}" for name, value in case.variables.items()]
    build = shlex.join(["env", *settings, *case.compile_command("k.cl", case.options)])
    same = f"[ $status = {128 + signal.Signals[case.signal]} ]" if case.signal else "[ $status != 0 ]"
    same += f" && grep -qP {shlex.quote(case.match)} log"
    run = f"timeout -s KILL 60 {build} >log 2>&1; status=$?"
    count = f"echo >>{folder}/builds"
    if case.limit_mb or case.limit_s:
        probe = shlex.join([sys.executable, str(HERE / "main.py"), "--cases", str(manifest), "probe", case.id, "k.cl"])
        steps = [f"{valid} || exit 1", count, probe]
    elif case.backend == "command":  # Clang rejects invalid text as fast as a guard would
        steps = [run, f"[ $status = 1 ] && ! grep -qP {shlex.quote(case.match)} log || {count}", f"{same} && {valid}"]
    else:
        steps = [f"{valid} || exit 1", count, run, same]
    setup = "ulimit -c 0; export LLVM_DISABLE_SYMBOLIZATION=1 POCL_CACHE_DIR=$PWD TMPDIR=$PWD"
    return "\n".join(["#!/bin/bash", setup, f"echo >>{folder}/tests", *steps, ""])


def run_peer(case: Case, args: argparse.Namespace) -> dict[str, int]:
    folder = HOME / "peer" / case.id
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    (folder / "k.cl").write_text(preprocessed(case))
    (folder / "test.sh").write_text(peer_script(case, folder, args.cases.resolve()))
    (folder / "test.sh").chmod(0o755)
    command = ["timeout", "-k", "5", "-s", "INT", str(args.cap), "cvise", "--n", str(args.jobs), "--skip-key-off"]
    env = {**os.environ, "CVISE_LIBCLC_INCLUDE_PATH": "/usr/include"}
    start = time.monotonic()
    with open(folder / "cvise.log", "w") as log:
        status = subprocess.run([*command, "./test.sh", "k.cl"], cwd=folder, env=env, stdout=log, stderr=log).returncode
    seconds = time.monotonic() - start
    if (status and seconds < args.cap) or not (folder / "builds").exists():
        raise SystemExit(f"{case.id}: C-Vise failed, see {folder}/cvise.log")
    return {
        "tokens": count_tokens((folder / "k.cl").read_text(errors="replace")),
        "tests": (folder / "tests").stat().st_size,
        "builds": (folder / "builds").stat().st_size,
        "seconds": round(seconds),
        "finished": status == 0,
    }


def run_reducer(case: Case, args: argparse.Namespace) -> dict[str, float] | str:
    """The reducer's figures, or what went wrong."""
    if case.kind != "slow" and not reproduces(case, case.kernel, case.all_options):
        return "the case is stale: this machine's compiler builds it"
    folder = HOME / "runs" / case.id
    shutil.rmtree(folder, ignore_errors=True)
    folder.parent.mkdir(parents=True, exist_ok=True)
    command = [os.path.abspath(args.reducer), "reduce", *case.reducer_arguments()]
    command += ["-j", str(args.jobs), "-o", str(folder)]
    if args.budget:
        command += ["--budget", f"{args.budget}s"]
    start = time.monotonic()
    done = subprocess.run(["timeout", "-k", "5", str(args.cap), *command], env={**os.environ, **case.variables},
                          capture_output=True, text=True, errors="replace")
    seconds = time.monotonic() - start
    if done.returncode:
        return f"exit {done.returncode}: {done.stderr.strip()[-200:]}"
    with tempfile.TemporaryDirectory() as alone:
        reduced = Path(shutil.copy(folder / f"reduced{case.extension}", alone))
        if fault := fault_in(case, reduced):
            return f"{reduced.name} {fault}"
        if args.clean and (added := sloppiness(case, reduced) - sloppiness(case, case.kernel)):
            return f"reduced.cl has faults that the input had not: {', '.join(sorted(added))}"
        tokens = count_tokens(reduced.read_text(errors="replace"))
    if tokens > case.max_tokens:
        return f"{tokens} tokens are left, over {case.max_tokens}"
    result = json.loads((folder / "result.json").read_text())
    in_compiler = result["compiler_seconds"] / result["seconds"]
    return {"tokens": tokens, "builds": result["builds"], "seconds": seconds, "in_compiler": in_compiler}


def bench(cases: list[Case], args: argparse.Namespace) -> int:
    ratios: dict[str, list[float]] = {"tokens": [], "builds": [], "seconds": []}
    failed = 0
    for case in cases:
        ours = run_reducer(case, args)
        if isinstance(ours, str):
            failed += 1
            print(f"{case.id:32} FAILED {ours}", flush=True)
            continue
        peer = run_peer(case, args) if args.race else case.peer
        cells = [f"{name} {ours[name]:.0f}" + (f"/{peer[name]}" if name in peer else "") for name in ratios]
        cells.append(f"in compiler {ours['in_compiler']:.0%}")
        capped = peer and not peer["finished"]
        remark = "(C-Vise capped)" if capped else "" if peer else "(no C-Vise figure)"
        print(f"{case.id:32}", *(f"{cell:20}" for cell in cells), remark, flush=True)
        for name in ratios:
            if name in peer:
                ratios[name].append(ours[name] / peer[name])
    means = {name: statistics.geometric_mean(values) for name, values in ratios.items() if values}
    summary = ", ".join(f"{name} {mean:.3f}" for name, mean in means.items())
    print(f"{len(cases) - failed} of {len(cases)} reduced; ours/C-Vise, geometric mean: {summary or 'none'}")
    limits = {"tokens": args.max_tokens, "builds": args.max_builds, "seconds": args.max_seconds}
    missed = any(limit and means.get(name, float("inf")) > limit for name, limit in limits.items())
    return int(failed > 0 or missed)
