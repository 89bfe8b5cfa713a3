"""Nova's databases and configuration."""

import logging
import re
import tempfile
import types

from nova import context as nova_context
from nova import objects, rpc
from nova.compute import monitors
from nova.db.api import api as api_db
from nova.db.api import models as api_models
from nova.db.main import api as main_db
from nova.db.main import models as main_models
from nova.scheduler.client import report
from oslo_config import cfg
from oslo_log import log as oslo_log

from . import CONF, RELEASE
from .entries import BadInput, Entry, uuid_of
from .placement_api import InProcessPlacement

# The parts of a nova.conf that bear on placement. The rest is dropped unread,
# so that a production file cannot point this program at a production service.
CONF_KEPT = {
    "default": r"reserved_host_.*|.*_allocation_ratio|default_availability_zone|default_schedule_zone"
    r"|reserved_huge_pages|vcpu_pin_set|allow_resize_to_same_host|migrate_max_retries",
    "scheduler": r".*",
    "filter_scheduler": r".*",
    "metrics": r".*",
    "pci": r"alias",
    "compute": r"packing_host_numa_cells_allocation_strategy|image_type_exclude_list"
    r"|consecutive_build_service_disable_threshold",
    "workarounds": r"disable_fallback_pcpu_query|skip_hypervisor_version_check_on_lm|disable_group_policy_check_upcall",
}

Services = tuple[InProcessPlacement, objects.CellMapping]


def start_services() -> Services:
    """Empty databases, one cell, and a Placement. Once per process."""
    logging.disable(logging.CRITICAL)
    oslo_log.register_options(CONF)
    CONF.register_opt(cfg.StrOpt("transport_url"))
    CONF([], default_config_files=[], default_config_dirs=[])
    CONF.set_override("connection", "sqlite://", "database")
    CONF.set_override("connection", "sqlite://", "api_database")
    CONF.set_override("my_ip", "0.0.0.0")
    CONF.set_override("service_down_time", 10**8)
    # Chance would defeat the tie rule.
    CONF.set_override("host_subset_size", 1, "filter_scheduler")
    CONF.set_override("shuffle_best_same_weighed_hosts", False, "filter_scheduler")

    main_db.profiler_sqlalchemy = api_db.profiler_sqlalchemy = None
    main_db.configure(CONF)
    api_db.configure(CONF)
    main_models.BASE.metadata.create_all(main_db.get_engine())
    api_models.BASE.metadata.create_all(api_db.get_engine())

    silent = types.SimpleNamespace(info=lambda *a, **k: None, is_enabled=lambda: False)
    rpc.NOTIFIER = silent
    rpc.get_notifier = lambda *a, **k: silent
    monitors.MonitorHandler = lambda tracker: types.SimpleNamespace(monitors=[])

    cell = objects.CellMapping(
        nova_context.get_admin_context(),
        uuid=uuid_of("cell", 1),
        name="cell1",
        transport_url="none:///",
        database_connection="sqlite://",
    )
    cell.create()
    nova_context.CELL_CACHE[cell.uuid] = (main_db.context_manager, None)

    api = InProcessPlacement()
    report.PLACEMENTCLIENT = report.SchedulerReportClient(adapter=api)
    return api, cell


def check_release(inventory: Entry) -> None:
    """An inventory that states no release has the newest one's default ratios."""
    if "release" not in inventory:
        CONF.set_default("initial_cpu_allocation_ratio", 4.0)
        CONF.set_default("initial_ram_allocation_ratio", 1.0)
    elif str(inventory["release"]) != str(RELEASE):
        raise BadInput(f"the inventory has release: {inventory['release']}, and this Nova is {RELEASE}")


def load_nova_conf(path: str | None) -> None:
    sections: dict[str, dict[str, list[str]]] = {}
    if path:
        cfg.ConfigParser(path, sections).parse()
    with tempfile.NamedTemporaryFile("w", suffix=".conf") as kept:
        for section, options in sections.items():
            kept.write(f"[{section}]\n")
            for key, values in options.items():
                if re.fullmatch(CONF_KEPT.get(section.lower(), "(?!)"), key):
                    kept.writelines(f"{key} = " + v.replace("\n", "\n ") + "\n" for v in values)
        kept.flush()
        CONF([], default_config_files=[kept.name], default_config_dirs=[], use_env=False)
