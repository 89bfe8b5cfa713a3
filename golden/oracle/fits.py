#!/usr/bin/python3
"""Record how Nova fits random guests to random hosts' NUMA cells and PCI pools.

Prints a JSON line for each seed: a host, and guests booted on it in turn.
"""

import argparse
import json
import logging
import random

from generator.hardware import random_aliases, random_guest, random_host
from realnova import CONF
from realnova.entries import Entry
from realnova.fitting import Machine, demand, request_spec

# isort: split
# After realnova, which sets Nova up before any of it loads.
from nova import exception

GUESTS_PER_HOST = 16


def record(seed: int) -> Entry:
    rng = random.Random(seed)
    host, aliases = random_host(rng), random_aliases(rng)
    pack, filtered = rng.random() < 0.4, rng.random() < 0.85
    CONF.set_override("alias", aliases, "pci")
    CONF.set_override("packing_host_numa_cells_allocation_strategy", pack, "compute")
    machine, guests = Machine(host, filtered), []
    for _ in range(GUESTS_PER_HOST):
        guest = random_guest(rng)
        together = filtered and rng.random() < 0.2
        if spec := request_spec(guest):
            guest["demand"] = demand(spec)
            try:
                guest["multi_create" if together else "boot"] = (
                    machine.multi_create(spec, 3) if together else machine.boot(spec)
                )
            except (exception.CPUPinningUnknown, exception.CPUPinningInvalid):
                break  # Nova gave the guest CPUs of another cell, and its build fails
        guests.append(guest)
    return {"seed": seed, **host, "aliases": aliases, "pack": pack, "filtered": filtered, "guests": guests}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("first_seed", type=int)
    parser.add_argument("count", type=int)
    args = parser.parse_args()
    logging.disable(logging.CRITICAL)
    CONF([], default_config_files=[], default_config_dirs=[], use_env=False)
    for seed in range(args.first_seed, args.first_seed + args.count):
        print(json.dumps(record(seed), separators=(",", ":")))


if __name__ == "__main__":
    main()
