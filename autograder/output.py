"""Builds output aside and swaps it in, so a failed run loses nothing and none leaves leftovers."""

import fcntl
import io
import json
import os
import shutil
import signal
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import accumulate, count
from pathlib import Path

from autograder import UserError

MANIFEST = ".hingekit.json"  # a checksum for each file that we wrote
STAGING = ".hingekit-new"
JOURNAL = ".swap.json"  # in STAGING, once all is ready: what is left to do if we are cut off
Checksums = dict[str, int]


def write(root: Path, files: Mapping[str, bytes]) -> Checksums:
    for folder in {(root / name).parent for name in files}:
        folder.mkdir(parents=True, exist_ok=True)
    for name, data in files.items():
        (root / name).write_bytes(data)
    return {name: zlib.crc32(data) for name, data in files.items()}


def zipped(files: Mapping[str, bytes]) -> bytes:
    """The same bytes for the same files: no clock, owner or folder order gets in."""
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, data in sorted(files.items()):
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (0o100755 if data.startswith(b"#!") else 0o100644) << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


class Output:
    def __init__(self, folder: Path, ours: list[str]) -> None:
        """`ours` are the names directly inside `folder` that this command may write."""
        self.folder, self.new = folder, folder / STAGING
        self.written: Checksums = {}
        self.earlier: Checksums = {}
        self.renamed: list[str] = []  # the new names of edited files that were in our way
        with suppress(OSError, ValueError, TypeError):
            self.earlier = dict(json.loads((folder / MANIFEST).read_bytes()))
        taken = [name for name in ours if (folder / name).exists()]
        if taken and not self.earlier:
            raise UserError(
                f"There is no record that hingekit wrote {folder / taken[0]}. "
                "Move it away, or choose another output folder."
            )

    def add(self, files: Mapping[str, bytes]) -> None:
        self.written |= write(self.new, files)

    def as_written(self, name: str) -> bytes | None:
        """A file of the last run, unless it has since been edited or removed."""
        with suppress(OSError):
            data = (self.folder / name).read_bytes()
            return data if zlib.crc32(data) == self.earlier.get(name) else None
        return None

    def commit(self, entries: list[str]) -> None:
        """Replaces these files and folders by their new versions, or removes those with none."""
        for entry in entries:
            self._keep_others_files(entry)
        replaced = set(entries)
        kept = {
            name: checksum
            for name, checksum in self.earlier.items()
            if replaced.isdisjoint(accumulate(name.split("/"), "{}/{}".format))
        }
        write(self.new, {MANIFEST: json.dumps(kept | self.written, sort_keys=True).encode()})
        plan = {entry: os.path.lexists(self.new / entry) for entry in [MANIFEST, *entries]}
        write(self.new, {".plan": json.dumps(plan).encode()})
        (self.new / ".old").mkdir()
        mask = signal.pthread_sigmask(
            signal.SIG_BLOCK, {signal.SIGINT, signal.SIGTERM, signal.SIGHUP}
        )
        try:
            (self.new / ".plan").rename(self.new / JOURNAL)
            _swap(self.folder)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)

    def _keep_others_files(self, entry: str) -> None:
        """Carries over whatever someone else has put there, or has edited since we wrote it."""
        for name in _inside(self.folder, entry):
            path, target = self.folder / name, self.new / name
            if path.is_dir() and not path.is_symlink():
                target.mkdir(parents=True, exist_ok=True)
                continue
            known = self.earlier.get(name), self.written.get(name)
            if known != (None, None) and path.is_file() and zlib.crc32(path.read_bytes()) in known:
                continue
            if os.path.lexists(target):
                spares = (path.with_suffix(f".kept-{n}{path.suffix}") for n in count(1))
                spare = next(spare for spare in spares if not os.path.lexists(spare))
                target = spare if name == entry else target.with_name(spare.name)
                self.renamed.append(spare.relative_to(self.folder).as_posix())
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(path, target, follow_symlinks=False)


def _inside(root: Path, name: str) -> Iterator[str]:
    """Every file, link and empty folder at or below `name`."""
    path = root / name
    if path.is_dir() and not path.is_symlink() and (children := list(path.iterdir())):
        for child in children:
            yield from _inside(root, f"{name}/{child.name}")
    elif os.path.lexists(path):
        yield name


def _swap(folder: Path) -> None:
    """Does what the journal says. It can be cut off anywhere, and run again to finish."""
    new = folder / STAGING
    for number, (entry, replaced) in enumerate(json.loads((new / JOURNAL).read_bytes()).items()):
        if replaced and not os.path.lexists(new / entry):
            continue
        with suppress(FileNotFoundError):
            (folder / entry).rename(new / ".old" / str(number))
        if replaced:
            (new / entry).rename(folder / entry)
    (new / JOURNAL).unlink()


@contextmanager
def output_to(folder: Path, ours: list[str]) -> Iterator[Output]:
    folder.mkdir(parents=True, exist_ok=True)
    lock = os.open(folder, os.O_RDONLY)
    try:
        with suppress(OSError):  # some network drives have no locks
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise UserError(f"Another hingekit is writing to {folder}.") from None
        new = folder / STAGING
        if (new / JOURNAL).exists():
            _swap(folder)
        shutil.rmtree(new, ignore_errors=True)  # from a run that was killed
        try:
            yield Output(folder, ours)
        finally:
            if not (new / JOURNAL).exists():
                shutil.rmtree(new, ignore_errors=True)
    finally:
        os.close(lock)
