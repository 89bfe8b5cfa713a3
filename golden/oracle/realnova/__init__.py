"""Runs the installed Nova and Placement in this process, on in-memory SQLite."""

import warnings

# Nova's libraries warn as they load, and some turn warnings back on.
warnings.simplefilter("ignore")
warnings.showwarning = lambda *args, **kwargs: None

import nova.conf
from nova import objects

objects.register_all()

CONF = nova.conf.CONF
