"""Times warpfold from Python beside its peers, in every job whose name matches a regular expression."""

import argparse
import json
import re
import statistics
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import cpu_jobs
import gpu_jobs
import row_jobs
import torch
from timing import LADDER, measure


def import_milliseconds() -> float:
    script = "import numpy, time; start = time.perf_counter(); import warpfold; print(time.perf_counter() - start)"
    return 1e3 * statistics.median(float(subprocess.check_output([sys.executable, "-c", script])) for _ in range(9))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("filter", nargs="?", default="", help="names look like dot/float32/numpy/4096")
    parser.add_argument("json", nargs="?", type=Path)
    arguments = parser.parse_args()

    subprocess.run([sys.executable, "-m", "warpfold"], check=True)
    results: dict[str, dict[str, float]] = {"import": {"warpfold": 1e3 * import_milliseconds()}}
    print(f"import warpfold, after NumPy: {results['import']['warpfold'] / 1e3:.1f} ms")
    if not torch.cuda.is_available():
        print("There is no GPU, so its jobs are skipped.")

    ladders: dict[str, list[float]] = defaultdict(list)
    on_gpu = [*gpu_jobs.jobs(), *row_jobs.gpu_jobs()] if torch.cuda.is_available() else []
    for job in [*on_gpu, *cpu_jobs.jobs(), *row_jobs.cpu_jobs()]:
        if not re.search(arguments.filter, job.name):
            continue
        times = results[job.name] = measure(job)
        ratios = {who: time / times["warpfold"] for who, time in times.items() if who != "warpfold"}
        peers = "".join(f"  {who} {times[who]:.2f} ({ratio:.2f}x)" for who, ratio in ratios.items())
        print(f"{job.name:52}{times['warpfold']:10.2f} us{peers}", flush=True)
        for who in ratios if job.size in LADDER else ():
            ladders[f"{job.group} against {who}"].append(ratios[who])

    for name, each in ladders.items():
        if len(each) == len(LADDER):
            print(f"{name:52}{statistics.geometric_mean(each):6.2f}x over the ladder, at worst {min(each):.2f}x")
    if arguments.json:
        arguments.json.write_text(json.dumps({"microseconds": results}, indent=1), encoding="utf-8")


if __name__ == "__main__":
    main()
