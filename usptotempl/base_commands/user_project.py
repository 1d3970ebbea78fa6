"""The Scrapy project around the working folder, if it is a user's own and has the add-on."""

from __future__ import annotations

import sys
from pathlib import Path

from scrapy.settings import Settings, get_settings_priority
from scrapy.utils.conf import closest_scrapy_cfg, get_config

from usptotempl.addon.project import UserSpider, spiders_with_addon
from usptotempl.common.errors import BadArgument, UserError
from usptotempl.common.output import output_of
from usptotempl.routing.model_file import ModelFile
from usptotempl.routing.taught_file import has_model

OUR_SETTINGS = "usptotempl.settings"


def user_spider(settings: Settings, wanted: str | None, kind: str | None = None) -> UserSpider | None:
    """The spider whose model a command is about, or None outside such a project.

    Of several, it is the one that is `wanted`, that routes by the name `kind`, or that alone has a model.
    """
    is_told = settings.getpriority("USPTO_OUTPUT_DIR") == get_settings_priority("cmdline") and not wanted
    spiders = [] if is_told else _spiders(settings)
    names = ", ".join(each.name for each in spiders)
    if wanted:
        if not (spiders := [each for each in spiders if each.name == wanted]):
            hint = f"Choose from {names}." if names else "Run this in the folder of a project that has it."
            raise BadArgument(f"--spider: no spider called {wanted!r} has the add-on. {hint}")
        return spiders[0]
    routing = [each for each in spiders if kind in each.callbacks]
    for choice in (spiders, routing, [each for each in spiders if has_model(each.model)]):
        if len({each.model for each in choice}) == 1:
            return choice[0]
    if spiders:
        raise BadArgument(f"Each spider has a model of its own. Say which with --spider: {names}.")
    return None


def model_file_of(spider: UserSpider | None, settings: Settings) -> ModelFile:
    """The spider's model or, outside such a project, that of the output folder."""
    if spider:
        return ModelFile.at(spider.model, spider.settings)
    return ModelFile.from_settings(settings, output_of(settings).model)


def _spiders(given: Settings) -> list[UserSpider]:
    try:
        return spiders_with_addon(_project_settings(given))
    except UserError:
        raise
    except Exception as error:  # the user's own code
        raise BadArgument(f"The project at {closest_scrapy_cfg()} cannot be loaded: {error!r}") from None


def _project_settings(given: Settings) -> Settings:
    """The `usptotempl` script has our settings in any folder, so it must look for the user's."""
    config = closest_scrapy_cfg()
    module = get_config().get("settings", "default", fallback=OUR_SETTINGS)
    if not config or module == OUR_SETTINGS or given["BOT_NAME"] != "usptotempl":
        return given
    sys.path.append(str(Path(config).parent))
    settings = Settings()
    settings.setmodule(module)
    typed = get_settings_priority("cmdline")
    settings.update({name: given[name] for name in given if given.getpriority(name) == typed}, "cmdline")
    return settings
