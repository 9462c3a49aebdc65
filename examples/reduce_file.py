"""The exact statistics of a .npy file of any size, in constant memory. It needs tqdm."""

import argparse
from pathlib import Path

import numpy as np
from tqdm import tqdm

import warpfold as wf

CHUNK_BYTES = 16 << 20


def reduce_file(path: Path) -> wf.Accumulator:
    whole = np.lib.format.open_memmap(path, "r")
    total = wf.Accumulator(whole.dtype)
    step = CHUNK_BYTES // whole.itemsize
    with tqdm(total=whole.nbytes, unit="B", unit_scale=True) as progress:
        for first in range(0, whole.size, step):
            # A mapping of its own, whose pages go with it.
            offset = whole.offset + first * whole.itemsize
            chunk = np.memmap(path, whole.dtype, "r", offset, min(step, whole.size - first))
            total.add(chunk)
            progress.update(chunk.nbytes)
    return total


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    file = parser.parse_args().file
    try:
        found = reduce_file(file)
        print(f"count {found.count}\nsum {found.result()!s}\nmean {found.mean()!s}\nstd {found.std()!s}")
    except (OSError, OverflowError, TypeError, ValueError) as error:
        parser.exit(1, f"{file}: {error}\n")
