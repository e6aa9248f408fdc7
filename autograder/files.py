"""Lists and reads files in folders and zips alike. Nothing is ever unpacked to disk."""

import io
import lzma
import os
import re
import stat
import zipfile
import zlib
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

# What tools leave behind. None of it is anyone's work, and a .venv alone has thousands of files.
LITTER = re.compile(
    r"\..*|__MACOSX|__pycache__|site-packages|node_modules|Thumbs\.db|desktop\.ini|.*-checkpoint\.\w+",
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
    member: str | None = None
    link: bool = False

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    def read(self) -> bytes:
        """Never more than `size` bytes, even if a zip has lied about that."""
        if isinstance(self.origin, Path) and self.member is None:
            with self.origin.open("rb") as file:
                return file.read(self.size)
        archive = self.origin
        if isinstance(archive, Path):
            archive = _opened(archive, os.getpid(), archive.stat().st_mtime_ns)
        info = archive.getinfo(self.member or "")
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            # The other methods unpack without regard to how much is asked for.
            raise ValueError("it is packed with an unusual method; zip it again")
        with archive.open(info) as member:
            return member.read(self.size)


@lru_cache(1)
def _opened(path: Path, process: int, version: int) -> zipfile.ZipFile:
    """One for each process, since forked workers would otherwise share a position in the file."""
    return zipfile.ZipFile(path)


def in_folder(folder: Path, skip: Path | None = None, prefix: str = "") -> Iterator[File]:
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except PermissionError:
        yield File(prefix + "*.py", 0, folder)  # reading it will say what is wrong
        return
    entries = [entry for entry in entries if not LITTER.fullmatch(entry.name)]
    if prefix and not entries:
        yield File(prefix, 0, folder)
    for entry in entries:
        path, name = Path(entry.path), prefix + _text(entry.name)
        if not entry.is_dir(follow_symlinks=False):
            ordinary = entry.is_file(follow_symlinks=False)
            yield File(name, entry.stat().st_size if ordinary else 0, path, link=not ordinary)
        elif path != skip:
            yield from in_folder(path, skip, name + "/")


def in_zip(source: Path | bytes, prefix: str = "") -> list[File]:
    archive = zipfile.ZipFile(io.BytesIO(source) if isinstance(source, bytes) else source)
    origin = archive if isinstance(source, bytes) else source
    files, folders = {}, set()
    for info in archive.infolist():
        parts = [part for part in re.split(r"[/\\]", _name(info)) if part not in ("", ".", "..")]
        litter = next((i for i, part in enumerate(parts) if LITTER.fullmatch(part)), None)
        if info.is_dir() or litter is not None:
            folders.add("/".join(parts[:litter]))
        elif parts:
            path, link = prefix + "/".join(parts), stat.S_ISLNK(info.external_attr >> 16)
            files[path] = File(path, info.file_size, origin, info.filename, link)
    if not prefix:
        parents = {
            path[: at.start()] for path in (*files, *folders) for at in re.finditer("/", path)
        }
        files |= {f"{path}/": File(f"{path}/", 0, origin) for path in folders - parents - {""}}
    if isinstance(source, Path):
        archive.close()
    return [files[path] for path in sorted(files)]


def _name(info: zipfile.ZipInfo) -> str:
    """macOS and some LMSs write UTF-8 names without marking them so."""
    marked = info.flag_bits & 0x800
    return info.filename if marked else _text(os.fsdecode(info.filename.encode("cp437", "replace")))


def _text(name: str) -> str:
    return os.fsencode(name).decode(errors="backslashreplace").replace("\\x", "%")
