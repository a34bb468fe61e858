"""Benchmarks of clshrink on real compiler failures, for Debian 12.

  bench [ID...]    reduce each case, judge the result, and compare with C-Vise (--race runs C-Vise now)
  scale            the reducer's own time and memory at 1, 10 and 100 times 400 lines
  long             the tests that take too long for scripts/test; further arguments go to CTest
  verify [ID...]   does each case still fail here?
  show ID          the clshrink command for a case
  judge ID FILE    is FILE an acceptable reduction?
  peer [ID...]     measure C-Vise
"""

import argparse
import json
import shlex
import sys
from pathlib import Path

import corpus
import scale


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("scripts/bench", description=__doc__)
    parser.formatter_class = argparse.RawTextHelpFormatter
    parser.add_argument("--cases", type=Path, default=corpus.HERE / "cases.json")
    parser.add_argument("action", choices=["fetch", "verify", "show", "judge", "probe", "peer", "bench", "scale"])
    parser.add_argument("ids", nargs="*", help="case ids (default: all); judge and probe take ID FILE")
    parser.add_argument("--reducer", default="build/clshrink")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--cap", type=int, default=1800, help="seconds for one reduction")
    parser.add_argument("--budget", type=int, help="seconds after which the reducer is to stop with what it has")
    parser.add_argument("--race", action="store_true", help="run C-Vise now, instead of using its stored figures")
    parser.add_argument("--clean", action="store_true", help="fail on a new uninitialised read or missing return")
    for name in ("tokens", "builds", "seconds"):
        parser.add_argument(f"--max-{name}", type=float, help="fail if the mean ratio to C-Vise is higher")
    return parser.parse_intermixed_args()


def main() -> int:
    args = parse_arguments()
    if args.action == "scale":
        return scale.measure(args.reducer, args.cap)
    known = {entry["id"]: corpus.Case(**entry) for entry in json.loads(args.cases.read_text())}
    one_file = args.action in ("judge", "probe")
    if one_file and len(args.ids) != 2:
        raise SystemExit(f"{args.action} takes a case id and a file")
    if unknown := set(args.ids[:1] if one_file else args.ids) - set(known):
        raise SystemExit(f"no such case: {', '.join(sorted(unknown))}. The cases are: {', '.join(known)}")

    if one_file:
        case, kernel = known[args.ids[0]], Path(args.ids[1])
        if args.action == "probe":
            return int(not corpus.reproduces(case, kernel, case.options, slack=1))
        corpus.fetch([case])
        fault = corpus.fault_in(case, kernel)
        print(fault or f"reproduces, {corpus.count_tokens(kernel.read_text(errors='replace'))} tokens")
        return int(bool(fault))

    cases = [known[name] for name in args.ids or known]
    corpus.fetch(cases)
    if args.action == "bench":
        return corpus.bench(cases, args)
    stale = 0
    for case in cases:
        if args.action == "show":
            settings = [f"{name}={value}" for name, value in case.variables.items()]
            print(shlex.join([*settings, args.reducer, "reduce", *case.reducer_arguments()]))
        elif args.action == "peer":
            print(json.dumps({case.id: corpus.run_peer(case, args)}), flush=True)
        elif args.action == "verify":
            fails = corpus.reproduces(case, case.kernel, case.all_options)
            stale += not fails
            is_cuda = case.extension == ".cu"
            tokens = corpus.count_tokens(case.kernel.read_text() if is_cuda else corpus.preprocessed(case))
            print(f"{case.id:32} {tokens:7} tokens", "fails as recorded" if fails else "STALE")
    return int(stale > 0)


if __name__ == "__main__":
    sys.exit(main())
