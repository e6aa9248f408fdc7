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
from itertools import count
from pathlib import Path

from autograder import UserError

MANIFEST = ".hingekit.json"  # a checksum for each file that we wrote
STAGING = ".hingekit-new"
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
        with suppress(OSError, ValueError, TypeError):
            self.earlier = dict(json.loads((folder / MANIFEST).read_bytes()))
        taken = [name for name in ours if (folder / name).exists()]
        if taken and not (folder / MANIFEST).exists():
            raise UserError(
                f"{folder / taken[0]} was not written by hingekit. Choose another output folder."
            )

    def add(self, files: Mapping[str, bytes]) -> None:
        self.written |= write(self.new, files)

    def commit(self, entries: list[str]) -> None:
        """Replaces these files and folders by their new versions, or removes those with none."""
        for entry in entries:
            self._keep_others_files(entry)
        replaced = tuple(f"{entry}/" for entry in entries)
        kept = {k: v for k, v in self.earlier.items() if not f"{k}/".startswith(replaced)}
        write(self.new, {MANIFEST: json.dumps(kept | self.written, sort_keys=True).encode()})
        (old := self.new / ".old").mkdir()
        mask = signal.pthread_sigmask(
            signal.SIG_BLOCK, {signal.SIGINT, signal.SIGTERM, signal.SIGHUP}
        )
        try:
            for number, entry in enumerate([MANIFEST, *entries]):
                with suppress(FileNotFoundError):
                    (self.folder / entry).rename(old / str(number))
                with suppress(FileNotFoundError):
                    (self.new / entry).rename(self.folder / entry)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)

    def _keep_others_files(self, entry: str) -> None:
        """Carries over whatever someone else has put there, or has edited since we wrote it."""
        top = self.folder / entry
        inside = (Path(folder, name) for folder, _, names in os.walk(top) for name in names)
        for path in [top] if top.is_file() else inside:
            name = path.relative_to(self.folder).as_posix()
            known = self.earlier.get(name), self.written.get(name)
            if known != (None, None) and zlib.crc32(path.read_bytes()) in known:
                continue
            target = self.new / name
            if name in self.written:
                spares = (path.with_suffix(f".kept-{n}{path.suffix}") for n in count(1))
                spare = next(spare for spare in spares if not spare.exists())
                target = spare if path == top else target.with_name(spare.name)
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(path, target, follow_symlinks=False)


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
        output = Output(folder, ours)
        shutil.rmtree(output.new, ignore_errors=True)  # from a run that was killed
        try:
            yield output
        finally:
            shutil.rmtree(output.new, ignore_errors=True)
    finally:
        os.close(lock)
