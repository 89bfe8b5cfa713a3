"""The least REST client that will do."""

import json
import time
import urllib.error
import urllib.parse
import urllib.request
from typing import Any, NamedTuple

from cloudlab.state import PROJECT_OF_USER, Json, Lab, LabError

MICROVERSIONS = {"nova": ("compute", "2.87"), "placement": ("placement", "1.36")}
PATIENCE_SECONDS = 600


class Reply(NamedTuple):
    status: int
    token: str | None
    body: Any


class Client:
    """A user who is signed in to one project."""

    def __init__(self, lab: Lab, user: str = "admin", project: str | None = None) -> None:
        self.lab = lab
        self.token: str | None = None
        domain = {"id": "default"}
        credentials = {"user": {"name": user, "domain": domain, "password": lab.passwords[user]}}
        auth = {
            "identity": {"methods": ["password"], "password": credentials},
            "scope": {"project": {"name": project or PROJECT_OF_USER[user], "domain": domain}},
        }
        reply = self.request("keystone", "POST", "/auth/tokens", {"auth": auth})
        if not reply.token:
            raise LabError(f"cannot sign in as {user}: {reply.body}")
        self.token = reply.token
        self.user_id: str = reply.body["token"]["user"]["id"]
        self.project_id: str = reply.body["token"]["project"]["id"]

    def request(
        self, service: str, method: str, path: str, body: Json | bytes | None = None, version: str | None = None
    ) -> Reply:
        headers = {"Accept": "application/json"}
        if body is not None:
            headers["Content-Type"] = "application/octet-stream" if isinstance(body, bytes) else "application/json"
        if self.token:
            headers["X-Auth-Token"] = self.token
        if service in MICROVERSIONS:
            kind, default = MICROVERSIONS[service]
            headers["OpenStack-API-Version"] = f"{kind} {version or default}"
        data = json.dumps(body).encode() if isinstance(body, dict) else body
        request = urllib.request.Request(self.lab.url(service) + path, data, headers, method=method)
        without_proxy = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            response = without_proxy.open(request, timeout=PATIENCE_SECONDS)
        except urllib.error.HTTPError as refusal:
            response = refusal
        except OSError as error:
            raise LabError(f"{service} does not answer ({error}); see log/{service}.log") from None
        text = response.read().decode()
        parsed = json.loads(text) if text.startswith("{") else text
        return Reply(response.status, response.headers.get("X-Subject-Token"), parsed)

    def call(self, service: str, method: str, path: str, body: Json | bytes | None = None) -> Any:
        """Make a call that must succeed, and give the reply's body."""
        reply = self.request(service, method, path, body)
        if reply.status >= 400:
            raise LabError(f"{service} {method} {path}: {reply.status} {reply.body}")
        return reply.body

    def wait(self, server_id: str, *statuses: str) -> Json:
        """Give the server once it rests in one of these statuses."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < deadline:
            server: Json = self.call("nova", "GET", f"/servers/{server_id}")["server"]
            if not server["OS-EXT-STS:task_state"]:
                if server["status"] in statuses:
                    return server
                if server["status"] != "BUILD":
                    fault = server.get("fault", {}).get("message", "see log/nova.log")
                    raise LabError(f"server {server['name']} is {server['status']}: {fault}")
            time.sleep(0.2)
        raise LabError(f"server {server_id} never became {' or '.join(statuses)}")

    def ensure_project(self, name: str) -> str:
        """Give a project's id, making the project if need be."""
        found = self.call("keystone", "GET", "/projects?name=" + urllib.parse.quote(name))["projects"]
        if found:
            return str(found[0]["id"])
        made = self.call("keystone", "POST", "/projects", {"project": {"name": name, "domain_id": "default"}})
        return str(made["project"]["id"])

    def grant(self, user_id: str, project: str, role: str) -> None:
        role_id = self.call("keystone", "GET", f"/roles?name={role}")["roles"][0]["id"]
        self.call("keystone", "PUT", f"/projects/{self.ensure_project(project)}/users/{user_id}/roles/{role_id}")

    def set_services(self, *, all_usable: bool = False) -> None:
        """Apply the hosts' `enabled` and `up`, or undo them so that guests can land anywhere."""
        services = self.call("nova", "GET", "/os-services?binary=nova-compute")["services"]
        ids = {service["host"]: service["id"] for service in services}
        for host in self.lab.hosts:
            change: Json = {}
            if not host["enabled"]:
                change = {"status": "enabled"} if all_usable else {"status": "disabled", "disabled_reason": "repair"}
            if not host["up"]:
                change["forced_down"] = not all_usable
            if change:
                self.call("nova", "PUT", "/os-services/" + ids[host["name"]], change)
