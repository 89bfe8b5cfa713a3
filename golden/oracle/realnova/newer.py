"""Lends the installed Nova the NUMA cell rules of a newer one."""

import ast

from nova.virt import hardware

CELL_RULES = {"_pack_instance_onto_cores", "_numa_fit_instance_cell", "numa_usage_from_instance_numa"}


def use_newer_cell_rules(path: str) -> None:
    """The path is nova/virt/hardware.py in a checkout of Nova."""
    with open(path) as source:
        module = ast.parse(source.read())
    module.body = [node for node in module.body if isinstance(node, ast.FunctionDef) and node.name in CELL_RULES]
    exec(compile(module, path, "exec"), vars(hardware))  # noqa: S102 - running that source is the point
