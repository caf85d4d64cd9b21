"""The `marginalia` command."""

import click

from ocrd_htrcore.commandline import Commands

from .commands import publishing, reading, training, viewing


@click.group(cls=Commands, context_settings={"show_default": True, "help_option_names": ["-h", "--help"]})
@click.version_option(package_name="ocrd_marginalia")
def main() -> None:
    """Find and read the handwritten notes in scanned books."""


for command in *reading.COMMANDS, *viewing.COMMANDS, *publishing.COMMANDS, *training.COMMANDS:
    main.add_command(command)
