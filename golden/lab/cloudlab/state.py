"""What a lab keeps in its directory between commands."""

from __future__ import annotations

import dataclasses
import json
import os
import sys
from pathlib import Path
from typing import Any

Json = dict[str, Any]

SERVICES = ("keystone", "nova", "placement", "glance")
PROJECT_OF_USER = {"admin": "admin", "demo": "shop"}


class LabError(Exception):
    """A failure whose message is all that the user needs."""


def say(text: str) -> None:
    print("lab:", text, file=sys.stderr, flush=True)


def write_private(path: Path, text: str) -> None:
    path.touch(mode=0o600)
    path.write_text(text)


def started_at(pid: int) -> str | None:
    """Give a process's start time, which tells it from a later one with the same id."""
    try:
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    except OSError:
        return None
    return None if fields[0] == "Z" else fields[19]


@dataclasses.dataclass
class Lab:
    """One lab: its directory, and the contents of lab.json there."""

    root: Path
    ports: dict[str, int]
    passwords: dict[str, str]
    inventory: Json
    hosts: list[Json]
    processes: dict[str, tuple[int, str | None]] = dataclasses.field(default_factory=dict)
    seeded: bool = False

    @classmethod
    def load(cls, root: Path) -> Lab:
        try:
            return cls(root=root, **json.loads((root / "lab.json").read_text()))
        except FileNotFoundError:
            raise LabError(f"{root} holds no lab") from None

    @classmethod
    def load_running(cls, root: Path) -> Lab:
        lab = cls.load(root)
        if len(lab.running()) < len(SERVICES):
            raise LabError(f"the lab in {root} is not running")
        return lab

    def save(self) -> None:
        fields = {name: value for name, value in vars(self).items() if name != "root"}
        write_private(self.root / "lab.json.new", json.dumps(fields, indent=1))
        os.replace(self.root / "lab.json.new", self.root / "lab.json")

    def running(self) -> list[int]:
        """Give the ids of the processes that `up` started and that still run."""
        return [pid for pid, since in self.processes.values() if since and started_at(pid) == since]

    def url(self, service: str) -> str:
        prefix = {"keystone": "/v3", "nova": "/v2.1"}.get(service, "")
        return f"http://127.0.0.1:{self.ports[service]}{prefix}"
