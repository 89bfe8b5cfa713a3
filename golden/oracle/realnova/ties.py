"""The one change to Nova: ties go to the first host of the inventory."""

import collections

from nova.scheduler.weights import WeighedHost

TIE = 1e-9


def break_ties(weighed: list[WeighedHost], rank: dict[str, int]) -> list[WeighedHost]:
    """Of the hosts within TIE of the best, the first in the inventory; then likewise for the rest."""
    left = sorted(weighed, key=lambda w: (-w.weight, rank[w.obj.host]))
    # Runs of exactly equal weight are in inventory order already.
    runs: dict[float, collections.deque[WeighedHost]] = {}
    for w in left:
        runs.setdefault(w.weight, collections.deque()).append(w)
    ordered = []
    while runs:
        tied: list[float] = []
        for weight in runs:
            if tied and tied[0] - weight > TIE:
                break
            tied.append(weight)
        winner = min(tied, key=lambda weight: rank[runs[weight][0].obj.host])
        ordered.append(runs[winner].popleft())
        if not runs[winner]:
            del runs[winner]
    return ordered
