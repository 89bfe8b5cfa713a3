"""The entries of inventories and workloads, as YAML gives them."""

import sys
import uuid
from typing import Any, TypeVar

import yaml

Entry = dict[str, Any]
Value = TypeVar("Value")

STOCK_FLAVORS = [
    {"name": "m1.tiny", "vcpus": 1, "ram_mb": 512, "disk_gb": 1},
    {"name": "m1.small", "vcpus": 1, "ram_mb": 2048, "disk_gb": 20},
    {"name": "m1.medium", "vcpus": 2, "ram_mb": 4096, "disk_gb": 40},
    {"name": "m1.large", "vcpus": 4, "ram_mb": 8192, "disk_gb": 80},
    {"name": "m1.xlarge", "vcpus": 8, "ram_mb": 16384, "disk_gb": 160},
]


class BadInput(Exception):
    """Input that the format or Nova does not allow."""


def note(message: object) -> None:
    print("oracle:", message, file=sys.stderr)


def uuid_of(kind: str, name: object) -> str:
    return str(uuid.uuid5(uuid.NAMESPACE_OID, f"{kind}/{name}"))


def text(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def texts(mapping: Entry | None) -> dict[str, str]:
    return {text(k): text(v) for k, v in (mapping or {}).items()}


def guest_names(entry: Entry) -> list[str]:
    name: str = entry.get("name") or entry["flavor"]
    count = entry.get("count", 1)
    return [name] if count == 1 else [f"{name}-{i + 1}" for i in range(count)]


def look_up(table: dict[str, Value], kind: str, name: str) -> Value:
    if name not in table:
        raise BadInput(f"unknown {kind} {name!r}")
    return table[name]


def read_yaml(path: str) -> Entry:
    with open(path) as f:
        return yaml.load(f, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
