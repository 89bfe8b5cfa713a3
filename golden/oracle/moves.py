#!/usr/bin/python3
"""Say what real Nova does with each step of a list: moves, resizes, deletes and boots.

  moves.py INVENTORY STEPS [NOVA_CONF]
  moves.py --record CASE_DIR...     write each case's expected.json
  moves.py --check CASE_DIR...      compare with each case's expected.json

STEPS may hold several JSON lists, one to a line. Each starts from the inventory
and gets one line of answers. See README.md for the steps.
"""

import argparse
import functools
import json
import os
import sys

from oracle import guarded, in_child
from realnova.entries import BadInput, Entry, read_yaml
from realnova.moving import HOST_OPS, MovingCloud
from realnova.services import load_nova_conf, start_services

# isort: split
from oslo_db.sqlalchemy import engines

NEEDS = {"boot": ["flavor"], "resize": ["guest", "flavor"], **{op: ["host"] for op in HOST_OPS}}


def read_steps(path: str) -> list[list[Entry]]:
    with open(path) as f:
        text = f.read().strip()
    lists = []
    while text:
        try:
            steps, end = json.JSONDecoder().raw_decode(text)
        except ValueError as e:
            raise BadInput(f"{path}: {e}") from e
        if not isinstance(steps, list) or not all(isinstance(s, dict) for s in steps):
            raise BadInput(f"{path}: the steps must be a JSON list of objects")
        for number, step in enumerate(steps, 1):
            for key in ["op", *NEEDS.get(step.get("op"), ["guest"])]:
                if key not in step:
                    raise BadInput(f"{path}: step {number} has no {key}")
        lists.append(steps)
        text = text[end:].lstrip()
    return lists


def load(inventory: str, conf: str | None) -> MovingCloud:
    engines._add_process_guards = lambda engine: None  # a forked child keeps its own copy of the databases
    services = start_services()
    load_nova_conf(conf)
    return MovingCloud(services, read_yaml(inventory))


def answer(inventory: str, steps: str, conf: str | None) -> int:
    lists, cloud = read_steps(steps), load(inventory, conf)

    def replay(steps: list[Entry]) -> None:
        print(json.dumps([cloud.apply(step) for step in steps]))

    return max((in_child(functools.partial(replay, steps)) for steps in lists), default=0)


def run_case(folder: str, record: bool) -> int:
    files = [os.path.join(folder, f) for f in ("inventory.yaml", "steps.json", "nova.conf", "expected.json")]
    cloud = load(files[0], files[2])
    results = [cloud.apply(step) for steps in read_steps(files[1]) for step in steps]
    if record:
        with open(files[3], "w") as f:
            f.write("[\n" + ",\n".join(map(json.dumps, results)) + "\n]\n")
    with open(files[3]) as f:
        same = json.load(f) == results
    refused = sum(bool(r["error"]) for r in results)
    print(folder, f"done {len(results) - refused}, refused {refused}" if same else "DIFFERS")
    return 0 if same else 1


def main() -> int:
    parser = argparse.ArgumentParser(usage=__doc__)
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--record", action="store_true")
    mode.add_argument("--check", action="store_true")
    parser.add_argument("paths", nargs="+")
    args = parser.parse_intermixed_args()
    if args.record or args.check:
        return max(in_child(functools.partial(run_case, folder, args.record)) for folder in args.paths)
    if len(args.paths) not in (2, 3):
        parser.error("expected INVENTORY STEPS [NOVA_CONF]")
    inventory, steps, conf = (args.paths + [None])[:3]
    return guarded(lambda: answer(inventory, steps, conf))


if __name__ == "__main__":
    sys.exit(main())
