"""How the reducer's own time and memory grow with its input."""

import json
import random
import subprocess
import tempfile
from pathlib import Path

import corpus

USUAL_LINES = 400
# The real back end is quick to refuse this instruction of another GPU, so most of the time is the reducer's.
TARGET = "clang-19 -x cl -target nvptx64-nvidia-nvcl -O0 -fno-crash-diagnostics -w -S -o /dev/null {options} {}"
TRIGGER = 'int lane(void) __asm__("llvm.amdgcn.workitem.id.x");\n'


def function(number: int, guilty: bool, rng: random.Random) -> str:
    """One function of a binary call tree, whose root is function 1."""
    return f"""
float stage{number}(global const float *in, int n, float gain) {{
  float sum = {rng.randrange(100)}.0f;
  int stride = {"lane()" if guilty else rng.randrange(1, 9)};
  for (int i = 0; i < n; i += stride) {{
    const float value = in[i] * gain + {rng.randrange(100)}.5f;
    if (value > {rng.randrange(100)}.0f) {{
      sum += value * in[i + {rng.randrange(1, 9)}];
    }} else {{
      sum -= value / {rng.randrange(2, 9)}.0f;
    }}
  }}
  if (sum < 0.0f) {{
    return gain;
  }}
  gain *= sum;
"""


def failing_kernel(lines: int) -> str:
    rng = random.Random(lines)
    count = lines // 19
    guilty = rng.randrange(count // 2, count) + 1
    text = [TRIGGER]
    for number in range(count, 0, -1):
        text.append(function(number, number == guilty, rng))
        callees = [callee for callee in (2 * number, 2 * number + 1) if callee <= count]
        text += [f"  sum += stage{callee}(in, n / 2, gain);\n" for callee in callees]
        text.append("  return sum;\n}\n")
    text.append("kernel void run(global float *data, int n) { data[get_global_id(0)] = stage1(data, n, 2.0f); }\n")
    return "".join(text)


def measure(reducer: str, cap: int) -> int:
    print(f"{'lines':>7} {'tokens':>8} {'left':>5} {'builds':>7} {'seconds':>8} {'own seconds':>12} {'own MB':>7}")
    for factor in (1, 10, 100):
        text = failing_kernel(USUAL_LINES * factor)
        with tempfile.TemporaryDirectory() as scratch:
            kernel, folder = Path(scratch, "kernel.cl"), Path(scratch, "result")
            kernel.write_text(text)
            command = [reducer, "reduce", str(kernel), "--command", TARGET, "-j", "1", "-o", str(folder)]
            done = subprocess.run(["timeout", "-k", "5", str(cap), *command], capture_output=True, text=True)
            if done.returncode:
                print(f"{factor} times: exit {done.returncode}: {done.stderr.strip()[-400:]}")
                return 1
            result = json.loads((folder / "result.json").read_text())
            left = corpus.count_tokens((folder / "reduced.cl").read_text())
        own_seconds = result["seconds"] - result["compiler_seconds"]
        print(f"{len(text.splitlines()):7} {corpus.count_tokens(text):8} {left:5} {result['builds']:7}",
              f"{result['seconds']:8.1f} {own_seconds:12.1f} {result['own_peak_memory_bytes'] >> 20:7}", flush=True)
    return 0
