"""Boot guests until Nova refuses: the truth that `fit` and `place` predict."""

import time

from cloudlab.rest import Client
from cloudlab.state import Json, Lab, LabError


def fill(lab: Lab, flavor: str, user: str) -> Json:
    """Boot one guest at a time, and give their hosts in order."""
    admin, owner = Client(lab), Client(lab, user)
    images = admin.call("glance", "GET", "/v2/images?visibility=public")["images"]
    if not images:
        raise LabError("there is no image; has the lab been seeded?")
    request = {"flavorRef": _flavor_id(admin, flavor), "imageRef": images[0]["id"], "networks": "none"}
    began = time.monotonic()
    hosts: list[str] = []
    refusal = ""
    while not refusal:
        booting = owner.request("nova", "POST", "/servers", {"server": {**request, "name": f"fill-{len(hosts) + 1}"}})
        if booting.status >= 400:  # a quota, or a private flavor
            refusal = str(booting.body)
            if user == "admin":
                raise LabError(f"the API refused guest {len(hosts) + 1}: {refusal}")
            continue
        server = admin.wait(booting.body["server"]["id"], "ACTIVE", "ERROR")
        if server["status"] == "ACTIVE":
            hosts.append(server["OS-EXT-SRV-ATTR:host"])
            continue
        admin.call("nova", "DELETE", "/servers/" + server["id"])
        refusal = server["fault"]["message"].strip()
        if "No valid host" not in refusal:
            raise LabError(f"guest {len(hosts) + 1} failed, and not for lack of room: {refusal}")
    return {"accepted": len(hosts), "refusal": refusal, "seconds": round(time.monotonic() - began, 1), "hosts": hosts}


def _flavor_id(admin: Client, name: str) -> str:
    query = "is_public=none"
    while True:
        page = admin.call("nova", "GET", "/flavors?" + query)
        for flavor in page["flavors"]:
            if flavor["name"] == name:
                return str(flavor["id"])
        if "flavors_links" not in page:
            raise LabError(f"there is no flavor {name}")
        query = page["flavors_links"][0]["href"].partition("?")[2]
