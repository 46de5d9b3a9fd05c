"""Four processes that `add` to one home at once, beside one alone; and writers killed at random moments."""

import argparse
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from sets import verdict

from memoranda import Memory

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.histories import exported_turns, filler, unreachable_by_meaning
from support.writers import add_each, lost_to_kills, run_together


def write(writers: int, turns: int) -> tuple[float, int]:
    """Turns a second, and how many are missing from the record or the index."""
    with TemporaryDirectory() as home:
        started = time.perf_counter()
        run_together(add_each, *((home, range(first, turns, writers)) for first in range(writers)))
        rate = turns / (time.perf_counter() - started)
        with Memory(home) as memory:
            missing = set(map(filler, range(turns))) - {turn["text"] for turn in exported_turns(memory)}
            lost = len(missing) + len(unreachable_by_meaning(memory))
    print(f"{writers} writing {turns:,} turns: {rate:.0f} a second, {lost} lost", flush=True)
    return rate, lost


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, default=10_000)
    parser.add_argument("--kills", type=int, default=500)
    options = parser.parse_args()
    held = []
    if options.turns:
        (alone, lost_alone), (together, lost) = write(1, options.turns), write(4, options.turns)
        held.append(verdict("Turns lost", lost + lost_alone, most=0))
        held.append(verdict("Speed of four over one", together / alone, least=0.5))
    if options.kills:
        with TemporaryDirectory() as home:
            acknowledged, gone = lost_to_kills(home, options.kills, seed=2)
            with Memory(home) as memory:
                memory.catch_up()
                lost = len(gone) + len(unreachable_by_meaning(memory))
        held.append(verdict(f"Lost of {acknowledged:,} writes acknowledged over {options.kills} kills", lost, most=0))
    sys.exit(not all(held))


if __name__ == "__main__":
    main()
