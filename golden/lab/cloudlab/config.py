"""Write the services' configuration, and the users' credentials."""

import base64
import configparser
import contextlib
import os
import sqlite3
from typing import NamedTuple

import yaml  # type: ignore[import-untyped]

from cloudlab.inventory import NOVA_DEFAULTS
from cloudlab.state import PROJECT_OF_USER, Json, Lab, write_private

Sections = dict[str, Json]


class Setting(NamedTuple):
    """One value of nova.conf."""

    section: str
    option: str
    value: str


def write_all(lab: Lab, settings: list[Setting]) -> None:
    _write_keystone(lab)
    placement_database = {**_database(lab, "placement"), "sync_on_startup": True}
    _write_ini(lab, "placement.conf", {**_common(lab), "placement_database": placement_database})
    _write_glance(lab)
    _write_nova(lab, settings)
    _write_credentials(lab)


def _write_ini(lab: Lab, name: str, sections: Sections) -> None:
    ini = configparser.RawConfigParser()
    ini.read_dict(sections)
    with (lab.root / "etc" / name).open("w") as file:
        ini.write(file)


def _database(lab: Lab, name: str) -> Json:
    """Make an empty database, and give the section that names it."""
    path = lab.root / "db" / f"{name}.db"
    with contextlib.closing(sqlite3.connect(path)) as connection:
        connection.execute("PRAGMA journal_mode=WAL")
    return {"connection": f"sqlite:///{path}", "sqlite_synchronous": False}


def _service_login(lab: Lab) -> Json:
    return {
        "auth_type": "password",
        "auth_url": lab.url("keystone"),
        "username": "service",
        "password": lab.passwords["service"],
        "project_name": "service",
        "user_domain_id": "default",
        "project_domain_id": "default",
    }


def _common(lab: Lab) -> Sections:
    return {
        "oslo_concurrency": {"lock_path": lab.root / "run"},
        "oslo_messaging_notifications": {"driver": "noop"},
        "keystone_authtoken": {**_service_login(lab), "www_authenticate_uri": lab.url("keystone")},
    }


def _write_keystone(lab: Lab) -> None:
    repository = lab.root / "etc" / "fernet"
    repository.mkdir(0o700)
    for key in ("0", "1"):
        write_private(repository / key, base64.urlsafe_b64encode(os.urandom(32)).decode())
    keys = {"key_repository": repository}
    sections: Sections = {
        **_common(lab),
        "DEFAULT": {"transport_url": "fake:/"},
        "database": _database(lab, "keystone"),
        "cache": {"enabled": True, "backend": "oslo_cache.dict"},
        "identity": {"password_hash_rounds": 4},
        "token": {"expiration": 86400},
        "fernet_tokens": keys,
        "fernet_receipts": keys,
        "credential": keys,
    }
    _write_ini(lab, "keystone.conf", sections)


def _write_glance(lab: Lab) -> None:
    root = lab.root
    sections: Sections = {
        **_common(lab),
        "DEFAULT": {
            "transport_url": "fake:/",
            "bind_host": "127.0.0.1",
            "image_cache_dir": root / "run/cache",
            "node_staging_uri": f"file://{root}/run/staging",
        },
        "database": _database(lab, "glance"),
        "glance_store": {"stores": "file", "default_store": "file", "filesystem_store_datadir": root / "db/images"},
        "paste_deploy": {"config_file": root / "etc/glance-api-paste.ini"},
    }
    _write_ini(lab, "glance-api.conf", sections)
    factory = "paste.filter_factory"
    pipeline: Sections = {
        "pipeline:glance-api": {"pipeline": "negotiate token context root"},
        "filter:negotiate": {factory: "glance.api.middleware.version_negotiation:VersionNegotiationFilter.factory"},
        "filter:token": {factory: "keystonemiddleware.auth_token:filter_factory", "delay_auth_decision": "true"},
        "filter:context": {factory: "glance.api.middleware.context:ContextMiddleware.factory"},
        "composite:root": {"paste.composite_factory": "glance.api:root_app_factory", "/": "versions", "/v2": "v2"},
        "app:versions": {"paste.app_factory": "glance.api.versions:create_resource"},
        "app:v2": {"paste.app_factory": "glance.api.v2.router:API.factory"},
    }
    _write_ini(lab, "glance-api-paste.ini", pipeline)


def _write_nova(lab: Lab, settings: list[Setting]) -> None:
    _database(lab, "cell0")
    sections: Sections = {
        **_common(lab),
        "DEFAULT": {
            "transport_url": "fake:/",
            "host": "controller",
            "my_ip": "127.0.0.1",
            "state_path": lab.root / "run",
            "compute_driver": "fake.LabDriver",
            "sync_power_state_interval": -1,
            "heal_instance_info_cache_interval": 0,
            "service_down_time": 300,
            "rpc_response_timeout": 300,
            # Current Nova's defaults. Nova 26 still had 16.0 and 1.5.
            "initial_cpu_allocation_ratio": 4.0,
            "initial_ram_allocation_ratio": 1.0,
        },
        "database": _database(lab, "cell1"),
        "api_database": _database(lab, "nova_api"),
        "placement": _service_login(lab),
        "oslo_limit": {  # Keystone shows other projects' limits only to a token for the system
            **{key: value for key, value in _service_login(lab).items() if not key.startswith("project")},
            "system_scope": "all",
        },
        "api": {"max_limit": 20},
        "vnc": {"enabled": False},
        "image_cache": {"manager_interval": -1},
        "compute": {"provider_config_location": lab.root / "etc/provider_config"},
        "notifications": {"notification_format": "unversioned"},
        "quota": dict.fromkeys(["instances", "cores", "ram", "server_groups", "server_group_members"], -1),
    }
    for setting in settings:
        sections.setdefault(setting.section, {})[setting.option] = setting.value
    _write_ini(lab, "nova.conf", sections)

    shared = sections["DEFAULT"]
    for host in lab.hosts:
        own = {option: host[option] for option in NOVA_DEFAULTS if option in host}
        _write_ini(lab, f"hosts/{host['name']}.conf", {"DEFAULT": own})
        for option, default in NOVA_DEFAULTS.items():  # for expected.yaml
            host.setdefault(option, type(default)(shared.get(option, shared.get(f"initial_{option}", default))))


def _write_credentials(lab: Lab) -> None:
    clouds = {}
    for user, project in PROJECT_OF_USER.items():
        auth = {
            "auth_url": lab.url("keystone"),
            "username": user,
            "password": lab.passwords[user],
            "project_name": project,
            "user_domain_name": "Default",
            "project_domain_name": "Default",
        }
        endpoint = {"region_name": "RegionOne", "interface": "public", "identity_api_version": "3"}
        clouds[f"lab-{user}"] = {"auth": auth, **endpoint}
        lines = ["unset OS_CLOUD", 'export no_proxy="127.0.0.1${no_proxy:+,$no_proxy}"']
        lines += [f"export OS_{key.upper()}={value}" for key, value in (auth | endpoint).items()]
        write_private(lab.root / ("openrc" if user == "admin" else f"openrc-{user}"), "\n".join(lines) + "\n")
    write_private(lab.root / "clouds.yaml", yaml.safe_dump({"clouds": clouds}, sort_keys=False))
