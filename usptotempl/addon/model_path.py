"""Where a spider's model is. One that ships in an egg cannot be written, so it is copied out."""

from __future__ import annotations

import logging
import os
import sys
import zipfile
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING

from scrapy.utils.conf import closest_scrapy_cfg

from usptotempl.common.errors import BadArgument
from usptotempl.common.files import replacing, writing_to
from usptotempl.repair.memory import memory_path
from usptotempl.routing.taught_file import has_model, taught_path

if TYPE_CHECKING:
    from scrapy import Spider
    from scrapy.settings import BaseSettings

logger = logging.getLogger(__package__)


def model_path(settings: BaseSettings, spider: type[Spider], name: str) -> Path:
    """`TEMPLATE_MODEL`, or a file for this spider in the project's `.scrapy` folder."""
    folder = Path(closest_scrapy_cfg()).parent / ".scrapy" / "templates"  # from the working folder, if no cfg
    package = _package_of(spider)
    if not settings["TEMPLATE_MODEL"]:
        path = folder / f"{name}.json"
        if package and _archive_of(package) and not has_model(path):
            logger.warning(
                "There is no template model at %s, so this job starts a fresh one. To ship yours in the egg, "
                "set TEMPLATE_MODEL to a file in your package, and list that file in package_data.",
                path.resolve(),
            )
        return path
    path = Path(str(settings["TEMPLATE_MODEL"]).replace("%(name)s", name)).expanduser()
    if package and path.parts[:1] == (package.name,) and (_archive_of(package) or not has_model(path)):
        path = package.parent / path
    archive = _archive_of(path)
    return _copied_out(archive, path, folder) if archive else path


def _package_of(spider: type[Spider]) -> Path | None:
    """The folder of the spider's outermost package, which may be inside an egg."""
    module = sys.modules.get(spider.__module__.partition(".")[0])
    return next(map(Path, getattr(module, "__path__", [])), None)


def _archive_of(path: Path) -> Path | None:
    return next((each for each in path.parents if os.path.isfile(each) and zipfile.is_zipfile(each)), None)  # noqa: PTH113


def _copied_out(archive: Path, path: Path, folder: Path) -> Path:
    """Jobs go on from the same copy, with its repairs, until an egg brings another model."""
    inner = Path(os.path.normpath(path.relative_to(archive)))
    places = (inner, taught_path(inner), memory_path(inner))
    model, taught, memory = (zipfile.Path(archive, each.as_posix()) for each in places)
    model = taught if taught.exists() else model  # a model that came along may be behind it
    if not model.exists():
        raise BadArgument(
            f"TEMPLATE_MODEL: the egg {archive} has no {inner}. List it in package_data, and deploy again."
        )
    data = model.read_bytes()
    copy = folder / f"{inner.parts[0]}-{inner.stem}-{sha256(data).hexdigest()[:12]}.json"
    if not copy.exists():
        shipped = {memory_path(copy): memory.read_bytes()} if memory.exists() else {}
        for target, content in (shipped | {copy: data}).items():
            with writing_to(target), replacing(target) as draft:
                draft.write_bytes(content)
    logger.info("The egg's template model %s is kept up to date in %s", inner, copy.resolve())
    return copy
