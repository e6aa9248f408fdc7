"""Lists and reads files in folders and zips alike. Nothing is ever unpacked to disk."""

import io
import lzma
import os
import re
import stat
import zipfile
import zlib
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import IO, NamedTuple

# What tools leave behind. None of it is anyone's work, and a .venv alone has thousands of files.
# A dot and then a space is no tool's: a student with one name may be ". Name" in an LMS.
LITTER = re.compile(
    r"\.(?! ).*|__MACOSX|__pycache__|site-packages|node_modules|Thumbs\.db|desktop\.ini",
    re.IGNORECASE | re.DOTALL,
)
DAMAGED_ZIP = (
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    OSError,
    RuntimeError,
    ValueError,
)


class File(NamedTuple):
    path: str  # with slashes; an empty folder's ends in one
    size: int
    origin: Path | zipfile.ZipFile  # the file itself, or the zip that holds it
    member: int | None = None  # its place in the zip, where one name can occur twice
    link: bool = False

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    def open(self) -> IO[bytes]:
        if self.link:
            raise ValueError("it is a link")
        if isinstance(self.origin, Path) and self.member is None:
            return self.origin.open("rb")
        archive = self.origin
        if isinstance(archive, Path):
            archive = _opened(archive, os.getpid(), archive.stat().st_mtime_ns)
        info = archive.infolist()[self.member or 0]
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            # The other methods unpack without regard to how much is asked for.
            raise ValueError("it is packed with an unusual method; zip it again")
        return archive.open(info)

    def read(self) -> bytes:
        """Never more than `size` bytes, even if a zip has lied about that."""
        with self.open() as stream:
            return stream.read(self.size)

    def first_line(self) -> str:
        """Empty if the file cannot be read."""
        with suppress(*DAMAGED_ZIP), self.open() as stream:
            return stream.readline(500).decode("utf-8-sig", errors="replace").strip()
        return ""


@lru_cache(1)
def _opened(path: Path, process: int, version: int) -> zipfile.ZipFile:
    """One for each process, since forked workers would otherwise share a position in the file."""
    return zipfile.ZipFile(path)


def in_folder(top: Path, skip: Path | None = None) -> list[File]:
    files, folders = [], [(top, "")]
    while folders:  # no recursion, as a student decides how deep this goes
        folder, prefix = folders.pop()
        try:
            entries = [entry for entry in os.scandir(folder) if not LITTER.fullmatch(entry.name)]
            if prefix and not entries:
                files.append(File(prefix, 0, folder))
            for entry in entries:
                path, name = folder / entry.name, prefix + _text(entry.name)
                if not entry.is_dir(follow_symlinks=False):
                    ordinary = entry.is_file(follow_symlinks=False)
                    size = entry.stat().st_size if ordinary else 0
                    files.append(File(name, size, path, link=not ordinary))
                elif path != skip:
                    folders.append((path, name + "/"))
        except OSError:
            if not prefix:
                raise
            files.append(File(prefix + "*.py", 0, folder))  # reading it will say what is wrong
    return sorted(files, key=lambda file: file.path)


def in_zip(source: Path | bytes, prefix: str = "") -> list[File]:
    archive = zipfile.ZipFile(io.BytesIO(source) if isinstance(source, bytes) else source)
    origin = archive if isinstance(source, bytes) else source
    files, folders = [], set()
    for member, info in enumerate(archive.infolist()):
        parts = [part for part in re.split(r"[/\\]", _name(info)) if part not in ("", ".", "..")]
        litter = next((i for i, part in enumerate(parts) if LITTER.fullmatch(part)), None)
        if info.filename.endswith(("/", "\\")) or litter is not None:
            folders.add("/".join(parts[:litter]))
        elif parts:
            link = stat.S_ISLNK(info.external_attr >> 16)
            files.append(File(prefix + "/".join(parts), info.file_size, origin, member, link))
    if not prefix:
        paths = [*(file.path for file in files), *folders]
        parents = {path[: at.start()] for path in paths for at in re.finditer("/", path)}
        files += [File(f"{path}/", 0, origin) for path in folders - parents - {""}]
    if isinstance(source, Path):
        archive.close()
    return sorted(files, key=lambda file: file.path)


def _name(info: zipfile.ZipInfo) -> str:
    """macOS and some LMSs write UTF-8 names without marking them so."""
    marked = info.flag_bits & 0x800
    return info.filename if marked else _text(os.fsdecode(info.filename.encode("cp437", "replace")))


def _text(name: str) -> str:
    return os.fsencode(name).decode(errors="backslashreplace").replace("\\x", "%")
