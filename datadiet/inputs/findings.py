"""What readers find out while an engine runs them, perhaps on another machine.

They leave it in a private folder, which every node shares.
"""

import json
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from datadiet.inputs import lines
from datadiet.inputs.files import InputFile, Unfinished, Unreadable
from python_udfs.errors import DietError


@dataclass(frozen=True)
class Findings:
    folder: Path

    @contextmanager
    def catch(self, file: InputFile) -> Iterator[None]:
        """An error that passed through the engine would fail every file, and lose its wording."""
        try:
            with file.naming_errors():
                yield
        except Unreadable as error:
            self.unreadable(error)
        except DietError as error:
            self.write("stop", file.name, str(error))

    def unreadable(self, error: Unreadable) -> None:
        self.write("unreadable", error.name, [str(error), isinstance(error, Unfinished)])

    def misfit(self, piece: lines.Piece, number: int, why: str) -> None:
        """`number` counts the lines from the start of the piece."""
        self.write("misfit", piece.file.name, [piece.start, number, why])

    def write(self, kind: str, name: str, finding: object) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        (self.folder / f"{uuid.uuid4()}.{kind}").write_text(json.dumps([name, finding]))

    def read(self, kind: str) -> dict[str, Any]:
        """The first finding of a kind for each file, by the file's name."""
        found = (json.loads(path.read_bytes()) for path in self.folder.glob(f"*.{kind}"))
        return dict(sorted(found, reverse=True))
