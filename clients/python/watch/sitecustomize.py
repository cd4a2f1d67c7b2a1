"""Tells Razz Arena which files a Python bot opens, and leads it to the stored or committed ones.

Python imports this as it starts, from PYTHONPATH. RAZZ_WATCH names a file whose first line is the arena's plan (`Plan`
in src/hosts/command/watch.ts). Every process of the bot appends a line to that file for each file that it opens.
"""

from __future__ import annotations

import builtins
import io
import json
import os
import random
import sys
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import spec_from_file_location
from types import CodeType, ModuleType

TYPE_CHECKING = False  # Importing `typing` would slow every start.
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

_LOG = os.environ.get("RAZZ_WATCH", "")
_HERE = os.path.dirname(os.path.abspath(__file__))
_LIBRARIES = (os.path.dirname(os.__file__) + os.sep, os.path.dirname(_HERE) + os.sep)
_PACKAGES = frozenset(("site-packages", "dist-packages", "__pycache__"))
_OUTAGE = 75
_noted: set[tuple[str, str]] = set()
_plan: dict[str, Any] = {}


def _is_library(path: str) -> bool:
    return path.startswith(_LIBRARIES) or not _PACKAGES.isdisjoint(path.split(os.sep))


def _within(path: str, folder: str) -> bool:
    return os.path.join(path, "").startswith(os.path.join(folder, ""))


def _package_of(path: str) -> str | None:
    """The folder of the installed package that holds a path. A module of one file is its own."""
    steps = path.split(os.sep)
    at = max((at for at, step in enumerate(steps[:-1]) if step in ("site-packages", "dist-packages")), default=None)
    return None if at is None else os.sep.join(steps[: at + 2])


def _note(name: Any, use: str = "read") -> None:
    try:
        path = os.path.abspath(os.fsdecode(name))
    except (TypeError, OSError):
        return  # It is a file descriptor, or the working folder is gone.
    package = _package_of(path)
    path = package or path
    if (path, use) in _noted or path == _LOG or (not package and _is_library(path)):
        return
    _noted.add((path, use))
    try:
        with _open(_LOG, "ab", buffering=0) as log:
            log.write(json.dumps({"path": path, "use": use}).encode() + b"\n")
    except OSError as error:
        if os.path.exists(_LOG):  # Otherwise the run is over.
            print(f"cannot write {_LOG}: {error}", file=sys.stderr, flush=True)
            os._exit(_OUTAGE)


def _audit(event: str, args: tuple[Any, ...]) -> None:
    if event == "open":
        writes = args[2] & (os.O_WRONLY | os.O_TRUNC | os.O_EXCL) or str(args[1]).startswith(("w", "a"))
        _note(args[0], "write" if writes else "read")
    elif event == "import":
        _note(args[1])  # Only a compiled module has a path here.
    elif event in ("sqlite3.connect", "ctypes.dlopen"):
        _note(args[0])


def _moved(path: str) -> str:
    """Where the bot should meet this path."""
    for old, new in _plan["moves"]:
        real = os.path.realpath(path)
        if _within(real, old) and not _within(os.path.abspath(path), new) and not _is_library(real):
            there = os.path.join(new, os.path.relpath(real, old))
            path = os.path.normpath(there) if os.path.exists(there) else path
    return path


def _open_moved(file: Any, mode: str = "r", *args: Any, **options: Any) -> Any:
    if isinstance(file, (str, bytes, os.PathLike)) and "r" in mode:
        path = os.fsdecode(file)
        there = _moved(path)
        file = file if there == path else there
    return _open(file, mode, *args, **options)


class _Open:
    """Like the built-in, and unlike a function, this does not become a method when a class keeps it."""

    __call__ = staticmethod(_open_moved)


def _compile_afresh(loader: SourceFileLoader, fullname: str) -> CodeType | None:
    """A cached .pyc would hide its source, and may be of another version that has the same size and second."""
    _note(loader.path)
    if _is_library(loader.path):
        return _get_code(loader, fullname)
    return loader.source_to_code(loader.get_data(loader.path), loader.path)


def _installed_from(work_tree: str) -> dict[str, str]:
    """The folder of each module that `pip install .` has copied out of the work tree, by the module's name."""
    from glob import escape, glob
    from urllib.parse import unquote, urlparse

    homes = {}
    for record in (each for folder in sys.path for each in glob(escape(folder) + "/*.dist-info/direct_url.json")):
        with open(record, encoding="utf-8") as file:
            url = urlparse(json.load(file)["url"])
        home = os.path.realpath(unquote(url.path).lstrip("/" if os.name == "nt" else ""))
        if url.scheme == "file" and os.path.isdir(home) and _within(home, work_tree):
            with open(os.path.join(os.path.dirname(record), "RECORD"), encoding="utf-8") as file:
                homes.update({line.split("/")[0].split(".")[0]: home for line in file})
    return homes


class _Finder:
    """Finds a module as Python would, and then takes the stored or committed version of it."""

    def __init__(self) -> None:
        self._checkout = _plan["checkout"]
        self._installed = _installed_from(self._checkout["workTree"]) if self._checkout else {}

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        folders = [each for each in (sys.path if path is None else path) if isinstance(each, str)]
        spec = None
        for finder in sys.meta_path:
            if spec is None and finder is not self and hasattr(finder, "find_spec"):
                where = [_moved(each) for each in folders] if finder is PathFinder else path
                spec = finder.find_spec(name, where, target)
        origin = spec.origin if spec and spec.has_location else None
        if origin and name in self._installed and _is_library(origin):
            return self._committed(name, self._installed[name])
        if origin and _moved(origin) != origin:
            return spec_from_file_location(name, _moved(origin))
        # The editable install or the PYTHONPATH that led to a stored module may be gone, or lead elsewhere now.
        is_astray = origin and not _is_library(origin) and os.path.abspath(origin) not in _plan["stored"]
        if path is None and (spec is None or is_astray):
            spec = self._stored(name) or spec
        if spec is None and _plan["moves"]:
            self._note_missing(name, folders)
        return spec

    @staticmethod
    def _stored(name: str) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, _plan["importFolders"])
        places = (spec.submodule_search_locations or [spec.origin or ""]) if spec else []
        return spec if any(_within(file, place) for place in places for file in _plan["stored"]) else None

    def _committed(self, name: str, home: str) -> ModuleSpec:
        spec = PathFinder.find_spec(name, [_moved(os.path.join(home, each)) for each in ("src", "")])
        if spec:
            return spec
        problem = f"it imports {name}, which was installed from the work tree. Install that with pip install -e"
        with open(_LOG, "a", encoding="utf-8") as log:
            log.write(json.dumps({"problem": problem}) + "\n")
        raise ImportError(problem)

    @staticmethod
    def _note_missing(name: str, folders: list[str]) -> None:
        """Where a module would have been, so that the arena can say what a copy of the bot lacks."""
        for folder in folders:
            if not _is_library(os.path.join(folder, "")):
                for ending in (".py", os.sep + "__init__.py"):
                    _note(os.path.join(folder, name.rpartition(".")[2] + ending), "look")


def _watch() -> None:
    with open(_LOG, encoding="utf-8") as log:
        _plan.update(json.loads(log.readline()))
    random.seed(0)  # A table that a bot fills as it loads is then the same in every process.
    for module in list(sys.modules.values()):
        _note(getattr(module, "__dict__", {}).get("__file__"))
    if _plan["moves"] or _plan["importFolders"]:
        sys.meta_path.insert(0, _Finder())
    if _plan["moves"]:
        builtins.open = io.open = _Open()
    SourceFileLoader.get_code = _compile_afresh  # type: ignore[assignment, method-assign]
    sys.addaudithook(_audit)


def _run_hidden_sitecustomize() -> None:
    """Imports the module of this name that Python would have found without the arena."""
    sys.path[:] = [each for each in sys.path if os.path.abspath(each) != _HERE]
    own = sys.modules.pop(__name__)
    try:
        import_module(__name__)
    except ModuleNotFoundError as error:
        if error.name != __name__:
            raise
    finally:
        sys.modules.setdefault(__name__, own)


_open, _get_code = io.open, SourceFileLoader.get_code
if os.path.exists(_LOG):
    sys.modules["_razz_watch"] = sys.modules[__name__]
    _watch()
if __name__ == "sitecustomize":
    _run_hidden_sitecustomize()
