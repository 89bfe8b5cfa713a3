"""Runs the installed Nova and Placement in this process, on in-memory SQLite."""

import gc
import importlib.metadata
import warnings

# Each process is short, and Nova's many objects make the collector slow.
gc.set_threshold(500_000)

# Nova's libraries warn as they load, and some turn warnings back on.
warnings.simplefilter("ignore")
warnings.showwarning = lambda *args, **kwargs: None

import nova.conf
from nova import objects

objects.register_all()

CONF = nova.conf.CONF
RELEASE = int(importlib.metadata.version("nova").split(".")[0])
