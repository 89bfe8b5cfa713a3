"""The real Placement application, called without a socket."""

import functools
import json
from typing import Any

import placement.conf
import webob
from oslo_config import cfg
from oslo_policy import opts as policy_opts
from placement import db_api as placement_db
from placement import deploy as placement_deploy
from placement.db.sqlalchemy import models as placement_models

from .entries import BadInput, Entry


class Reply:
    def __init__(self, response: webob.Response) -> None:
        self.status_code = response.status_int
        self.headers = response.headers
        self.text = response.body.decode()

    def json(self) -> Any:
        return json.loads(self.text)

    def __bool__(self) -> bool:
        return self.status_code < 400


class InProcessPlacement:
    """Stands where Nova expects an HTTP client, and calls the WSGI app."""

    def __init__(self) -> None:
        conf = cfg.ConfigOpts()
        placement.conf.register_opts(conf)
        policy_opts.set_defaults(conf)
        conf.set_override("connection", "sqlite://", "placement_database")
        conf.set_override("auth_strategy", "noauth2", "api")
        conf([], default_config_files=[], default_config_dirs=[])
        placement_db.configure(conf)
        placement_models.BASE.metadata.create_all(placement_db.get_placement_engine())
        self.app = placement_deploy.loadapp(conf)
        for verb in ("get", "put", "post", "delete"):
            setattr(self, verb, functools.partial(self.call, verb.upper()))

    def call(self, verb: str, url: str, microversion: str | None = None, **kw: Any) -> Reply:
        request = webob.Request.blank(
            url,
            method=verb,
            headers={
                "X-Auth-Token": "admin",
                "Accept": "application/json",
                "OpenStack-API-Version": f"placement {microversion or '1.0'}",
            },
        )
        if kw.get("json") is not None:
            request.content_type = "application/json"
            request.body = json.dumps(kw["json"]).encode()
        return Reply(request.get_response(self.app))

    def must(self, verb: str, url: str, body: Entry | None = None) -> Reply:
        reply = self.call(verb, url, microversion="1.36", json=body)
        if not reply:
            raise BadInput(f"Placement refused {verb} {url}: {reply.text}")
        return reply
