"""Repacks the command of a wheel as the archive that a release offers and the action downloads.

    archive.py WHEEL TARGET FOLDER
"""

import io
import sys
import tarfile
import time
import zipfile
from pathlib import Path, PurePosixPath

MODES = {"celadmit": 0o755, "celadmit.exe": 0o755, "LICENSE": 0o644}


def main(wheel: str, target: str, folder: str) -> None:
    path = Path(folder, f"celadmit-{target}.tar.gz")
    with zipfile.ZipFile(wheel) as source, tarfile.open(path, "w:gz") as archive:
        for member in source.namelist():
            name = PurePosixPath(member).name
            if name in MODES:
                content = source.read(member)
                entry = tarfile.TarInfo(name)
                entry.size, entry.mode, entry.mtime = len(content), MODES[name], int(time.time())
                archive.addfile(entry, io.BytesIO(content))
        if len(archive.getnames()) != 2:
            sys.exit(f"error: {wheel} should hold the command and its licence, and holds {archive.getnames()}")


if __name__ == "__main__":
    main(*sys.argv[1:])
