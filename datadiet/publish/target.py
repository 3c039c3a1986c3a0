"""The folder or bucket that holds the site, and the ledger of the files that are ours there."""

import json
import re
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO, NamedTuple

from pyarrow import fs

from datadiet.inputs import buckets
from datadiet.store.home import home_path
from python_udfs.errors import DietError

LEDGER, DRAFT = ".datadiet-files.json", ".datadiet-draft"
FOLDERS = ("data", "dumps")
# Whoever can write to the site can change the ledger. It must not lead anywhere else.
OWN_PATH = re.compile(rf"(({'|'.join(FOLDERS)})/(\d{{4}}/\d{{4}}-\d\d/)?)?\w[\w.-]*")
MEDIA_TYPES = {
    ".csv": "text/csv",
    ".gz": "application/gzip",
    ".html": "text/html",
    ".json": "application/json",
    ".parquet": "application/vnd.apache.parquet",
    "": "text/plain",
}


class Entry(NamedTuple):
    """`source` is a digest of the rows that the file was made from, if it has any."""

    sha256: str
    size: int
    source: str


# A file that is being written or removed is ours, and its content is in doubt.
type Ledger = dict[str, Entry | None]


class Target:
    def __init__(self, place: str) -> None:
        if buckets.is_url(place):
            self.files, root = buckets.filesystem_and_path(place)
        elif re.match(r"[a-zA-Z][\w+]+://", place):
            raise DietError(
                f"{place.partition(':')[0]}:// is not supported. Give a folder or s3://."
            )
        else:
            folder, home = Path(place).expanduser().resolve(), home_path()
            if folder.is_relative_to(home) or home.is_relative_to(folder):
                raise DietError(f"The site and the home {home} must not lie inside one another.")
            if folder.is_file():
                raise DietError(f"{place} is a file. Give a folder.")
            self.files, root = fs.LocalFileSystem(), str(folder)
        self.place, self.root = place, root.rstrip("/")

    def sizes(self) -> dict[str, int]:
        """Of the files that are there now, wherever one of ours could be."""
        found = self.files.get_file_info(fs.FileSelector(self.root, allow_not_found=True))
        for folder in [info for info in found if info.base_name in FOLDERS]:
            found += self.files.get_file_info(fs.FileSelector(folder.path, recursive=True))
        return {info.path.removeprefix(f"{self.root}/"): info.size for info in found}

    def read_ledger(self) -> Ledger:
        with self.files.open_input_stream(f"{self.root}/{LEDGER}") as stream:
            text = stream.read()
        try:
            ledger = {path: entry and Entry(*entry) for path, entry in json.loads(text).items()}
            if all(map(OWN_PATH.fullmatch, ledger)):
                return ledger
        except ValueError, TypeError, AttributeError:
            pass
        raise DietError(
            f"{LEDGER} in {self.place} is damaged. Delete it and the site, and publish again."
        )

    def write(self, path: str, content: BinaryIO) -> None:
        """A reader sees the old file or the new one. A bucket would keep a cut-off upload too."""
        draft, final = f"{self.root}/{DRAFT}", f"{self.root}/{path}"
        if isinstance(self.files, fs.LocalFileSystem):
            Path(final).parent.mkdir(parents=True, exist_ok=True)
        headers = {"Content-Type": MEDIA_TYPES[Path(path).suffix]}
        with self.files.open_output_stream(draft, compression=None, metadata=headers) as stream:
            shutil.copyfileobj(content, stream)
        self.files.move(draft, final)

    def remove(self, paths: Iterable[str]) -> None:
        for path in paths:
            self.files.delete_file(f"{self.root}/{path}")
