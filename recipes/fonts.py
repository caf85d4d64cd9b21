"""Collects the fonts that fonts.tsv lists. It needs npm, and Debian's apt-get and dpkg-deb.

usage: fonts.py FONTS
"""

import io
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path
from urllib.request import urlopen

from corpus import HERE, table


def font_file(source: str, name: str) -> bytes:
    registry, _, place = source.partition(":")
    if registry == "github":
        with urlopen(f"https://raw.githubusercontent.com/{place.replace('@', '/').replace(':', '/')}") as response:
            return response.read()
    with tempfile.TemporaryDirectory() as folder:
        command = ["npm", "pack", "--silent"] if registry == "npm" else ["apt-get", "-qq", "download"]
        subprocess.run([*command, place], cwd=folder, check=True, stdout=subprocess.DEVNULL)
        (package,) = Path(folder).iterdir()
        content = (
            package.read_bytes()
            if registry == "npm"
            else subprocess.check_output(["dpkg-deb", "--fsys-tarfile", package])
        )
    with tarfile.open(fileobj=io.BytesIO(content)) as archive:
        return archive.extractfile(next(entry for entry in archive if Path(entry.name).name == name)).read()


if __name__ == "__main__":
    (fonts := Path(sys.argv[1])).mkdir(parents=True, exist_ok=True)
    for row in table(HERE / "fonts.tsv"):
        if not (fonts / row["file"]).exists():
            (fonts / row["file"]).write_bytes(font_file(row["source"], row["file"]))
