"""The built-in lessons and a lecturer's own. The folder is read afresh each time, so edits show at once."""

import os
import re
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from kpca_lab.lessons.lesson import MAX_BYTES, Lesson, LessonError, read_lesson

BUILT_IN = Path(__file__).with_name("built_in")
MAX_FILES = 100


@dataclass
class Catalogue:
    """Lessons, and the mistakes in files that gave none, by the name in a link: the file's, less `.toml`."""

    lessons: dict[str, Lesson] = field(default_factory=dict)
    mistakes: dict[str, str] = field(default_factory=dict)

    def add(self, name: str, found: Lesson | str) -> None:
        if isinstance(found, Lesson):
            self.lessons[name] = found
        else:
            self.lessons.pop(name, None)  # The class must not get a built-in one in its place.
            self.mistakes[name] = found


def read_catalogue(folder: Path | None) -> Catalogue:
    """A lesson in `folder` takes the place of a built-in one of the same name."""
    catalogue = Catalogue()
    for path in sorted(BUILT_IN.glob("*.toml")):
        catalogue.add(path.stem, _parsed(path.name, path.read_bytes()))
    if folder is None:
        return catalogue
    try:
        paths = sorted(p for p in folder.iterdir() if p.suffix.lower() == ".toml" and p.name[0] != ".")
    except OSError as error:
        catalogue.mistakes["/"] = f"The lessons folder cannot be read: {error.strerror}"
        return catalogue
    if len(paths) > MAX_FILES:
        catalogue.mistakes["/"] = f"Only the first {MAX_FILES} of the {len(paths)} lesson files are read"
    for path in paths[:MAX_FILES]:
        catalogue.add(path.stem, _from_folder(path, folder))
    return catalogue


def find_lesson(name: str, folder: Path | None) -> Lesson:
    """The lesson in the file of that `name`, or else that of the catalogue.

    Any mistake raises `ValueError`.
    """
    if (path := Path(name)).is_file():
        with path.open("rb") as file:
            return read_lesson(path.name, file.read(MAX_BYTES + 1))
    catalogue = read_catalogue(folder)
    if name not in catalogue.lessons:
        known = ", ".join(catalogue.lessons)
        raise LessonError(
            catalogue.mistakes.get(name, f"there is no file or lesson “{name}”: the lessons are {known}")
        )
    return catalogue.lessons[name]


def _from_folder(path: Path, folder: Path) -> Lesson | str:
    if not re.fullmatch(r"[\w .-]+", path.name):
        return f"{path.name!a}: a lesson's name may hold only letters, digits, spaces, dots, - and _"
    try:
        real = Path(os.path.realpath(path))
        if not real.is_relative_to(folder.resolve()):
            return f"{path.name}: this is a link to somewhere outside the lessons folder, so it is not read"
        if not real.is_file():
            return f"{path.name}: this is not an ordinary file"
        with real.open("rb") as file:
            return _parsed(path.name, file.read(MAX_BYTES + 1))
    except OSError as error:
        return f"{path.name}: this cannot be read: {error.strerror}"


@lru_cache(maxsize=MAX_FILES + 20)
def _parsed(file: str, content: bytes) -> Lesson | str:
    try:
        return read_lesson(file, content)
    except LessonError as error:
        return str(error)
