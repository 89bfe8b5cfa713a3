"""The lab's command line."""

import argparse
import json
import re
import signal
import sys
from pathlib import Path

from cloudlab import lifecycle
from cloudlab.config import Setting
from cloudlab.fill import fill
from cloudlab.rest import Client
from cloudlab.seed import seed
from cloudlab.state import PROJECT_OF_USER, SERVICES, Lab, LabError, say

SMALL_CLOUD = Path(__file__).resolve().parents[1] / "small.yaml"


def main() -> int:
    args = _parser().parse_args()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(2))  # so that an interrupted `up` cleans up
    try:
        return _run(args)
    except LabError as error:
        say(str(error))
        return 2


def _run(args: argparse.Namespace) -> int:
    root = args.dir.absolute()
    match args.command:
        case "up":
            lifecycle.up(root, args.inventory, args.set)
        case "down":
            lifecycle.down(Lab.load(root))
        case "seed":
            seed(Lab.load_running(root))
        case "fill":
            print(json.dumps(fill(Lab.load_running(root), args.flavor, args.user)))
        case "api":
            client = Client(Lab.load_running(root), args.user)
            body = json.loads(args.body) if args.body else None
            reply = client.request(args.service, args.method, args.path, body, args.version)
            say(f"HTTP {reply.status}")
            print(reply.body if isinstance(reply.body, str) else json.dumps(reply.body, indent=1))
            return int(reply.status >= 400)
    return 0


def _setting(text: str) -> Setting:
    parts = re.fullmatch(r"(?:(\w+)\.)?(\w+)=(.*)", text)
    if not parts:
        raise argparse.ArgumentTypeError("give [SECTION.]OPTION=VALUE")
    return Setting(*parts.groups("DEFAULT"))


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="lab", description="A real OpenStack on loopback. See README.md.")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str) -> argparse.ArgumentParser:
        subparser = commands.add_parser(name, help=summary, description=summary)
        subparser.add_argument("dir", metavar="DIR", type=Path)
        return subparser

    up = command("up", "start an empty cloud with the hosts of an inventory")
    up.add_argument("-i", dest="inventory", type=Path, default=SMALL_CLOUD, help="default: small.yaml")
    up.add_argument("--set", type=_setting, action="append", default=[], help="nova.conf's [SECTION.]OPTION=VALUE")
    command("seed", "create the rest of that inventory: aggregates, flavors, images, groups, servers")
    command("down", "end the processes that `up` started")
    filling = command("fill", "boot guests one by one until Nova refuses")
    filling.add_argument("flavor")
    filling.add_argument("-u", dest="user", choices=PROJECT_OF_USER, default="admin")
    api = command("api", "make one REST call and print the reply")
    api.add_argument("service", choices=SERVICES)
    api.add_argument("method")
    api.add_argument("path")
    api.add_argument("body", nargs="?", help="JSON")
    api.add_argument("-v", dest="version", help="microversion; default: nova 2.87, placement 1.36")
    api.add_argument("-u", dest="user", choices=PROJECT_OF_USER, default="admin")
    return parser
