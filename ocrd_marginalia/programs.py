"""The entry points of the installed programs."""

from functools import partial

from ocrd_htrcore.runtime.launching import launch

detect = partial(launch, "ocrd_marginalia.processors.detect", "cli")
segment = partial(launch, "ocrd_marginalia.processors.segment", "cli")
recognize = partial(launch, "ocrd_htrmix.processor", "cli")
marginalia = partial(launch, "ocrd_marginalia.cli", "main")
htrmix = partial(launch, "ocrd_htrmix.cli", "main")
