#!/usr/bin/python3
"""Write a random scheduling case: generate.py SEED FAMILY DIR

Writes inventory.yaml, workload.yaml and nova.conf; `oracle.py --record DIR` adds
expected.json. A family is a list of features. The seed picks which ones a case
has, so that seven seeds in a row use all of them. The moves- families have steps.json
in place of a workload, for moves.py.
"""

import sys

from generator.case import Case
from generator.families import FAMILIES, choose
from generator.fill import fill
from generator.moves import MOVE_FAMILIES, MovesCase
from generator.write import write


def main() -> int:
    families = [*FAMILIES, "mixed", *MOVE_FAMILIES]
    if len(sys.argv) != 4 or not sys.argv[1].isdigit() or sys.argv[2] not in families:
        print(f"{__doc__}\nFamilies: {' '.join(families)}", file=sys.stderr)
        return 2
    seed, family, folder = int(sys.argv[1]), sys.argv[2], sys.argv[3]
    if family in MOVE_FAMILIES:
        small = MovesCase(seed, family)
        MOVE_FAMILIES[family](small)
        small.fill_up()
        small.write(folder, f"generate {seed} {family}")
        return 0
    case = Case(seed, family)
    features = choose(case, seed, family)
    for feature in features:
        feature(case)
    fill(case)
    write(case, folder, f"generate {seed} {family}: " + ", ".join(f.__name__ for f in features))
    return 0


if __name__ == "__main__":
    sys.exit(main())
