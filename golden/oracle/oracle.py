#!/usr/bin/python3
"""Say where real Nova puts each guest of a workload.

  oracle.py [--timing] [--reasons] INVENTORY WORKLOAD [NOVA_CONF]
  oracle.py --record CASE_DIR...     write each case's expected.json
  oracle.py --check CASE_DIR...      compare with each case's expected.json

Runs the installed Nova scheduler, resource tracker and Placement in this
process, on in-memory SQLite. See README.md for what is real and what is not.
"""

import argparse
import functools
import json
import os
import sys
import traceback
from collections.abc import Callable

from realnova.cloud import Cloud
from realnova.entries import BadInput, Entry, note, read_yaml
from realnova.services import load_nova_conf, start_services

# isort: split
# After realnova, which sets Nova up before any of it loads.
import yaml
from nova import exception
from oslo_config import cfg


def answer(inventory: str, workload: str, conf: str | None, timing: bool = False, reasons: bool = False) -> Entry:
    services = start_services()
    load_nova_conf(conf)
    wanted = read_yaml(workload)
    cloud = Cloud(services, read_yaml(inventory), wanted)
    guests = list(cloud.place(wanted["requests"]))
    if not reasons:
        for guest in guests:
            del guest["reason"]
    if timing and guests:
        n = len(guests)
        note(
            f"{len(cloud.nodes)} hosts, {n} boots: {n / cloud.wall:.2f} boots/s by the clock "
            f"({cloud.wall:.2f} s), {n / cloud.cpu:.2f} boots/s by CPU time ({cloud.cpu:.2f} s)"
        )
    placed = sum(g["host"] is not None for g in guests)
    return {"placed": placed, "unplaced": len(guests) - placed, "guests": guests}


def as_json(result: Entry) -> str:
    rows = ",\n".join(json.dumps(g) for g in result["guests"])
    return f'{{"placed": {result["placed"]}, "unplaced": {result["unplaced"]}, "guests": [\n{rows}\n]}}\n'


def run_case(folder: str, record: bool) -> int:
    files = [os.path.join(folder, f) for f in ("inventory.yaml", "workload.yaml", "nova.conf", "expected.json")]
    result = answer(files[0], files[1], files[2])
    if record:
        with open(files[3], "w") as f:
            f.write(as_json(result))
    with open(files[3]) as f:
        same = json.load(f) == result
    print(folder, f"placed {result['placed']}, unplaced {result['unplaced']}" if same else "DIFFERS")
    return 0 if same else 1


def guarded(action: Callable[[], int | None]) -> int:
    try:
        return action() or 0
    except (BadInput, OSError, yaml.YAMLError, cfg.Error, exception.NovaException) as e:
        note(e)
    except Exception:  # noqa: BLE001 - a forked child must reach its exit
        traceback.print_exc()
    return 2


def in_child(action: Callable[[], int | None]) -> int:
    """Runs it in a process of its own, without importing Nova again."""
    child = os.fork()
    if not child:
        status = guarded(action)
        sys.stdout.flush()
        os._exit(status)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    return status if status >= 0 else 2


def main() -> int:
    parser = argparse.ArgumentParser(usage=__doc__)
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--record", action="store_true")
    mode.add_argument("--check", action="store_true")
    parser.add_argument("--timing", action="store_true", help="boots per second of the scheduling, on stderr")
    parser.add_argument("--reasons", action="store_true", help="add Nova's error to each guest")
    parser.add_argument("paths", nargs="+")
    args = parser.parse_intermixed_args()
    if not (args.record or args.check) and len(args.paths) not in (2, 3):
        parser.error("expected INVENTORY WORKLOAD [NOVA_CONF]")
    if not (args.record or args.check):
        inventory, workload, conf = (args.paths + [None])[:3]
        return guarded(lambda: print(as_json(answer(inventory, workload, conf, args.timing, args.reasons)), end=""))
    return max(in_child(functools.partial(run_case, folder, args.record)) for folder in args.paths)


if __name__ == "__main__":
    sys.exit(main())
