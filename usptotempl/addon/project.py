"""The spiders of a Scrapy project that have the add-on."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from scrapy.settings import BaseSettings, Settings
from scrapy.spiderloader import get_spider_loader
from scrapy.utils.python import global_object_name

from usptotempl.addon.model_path import model_path

ADDON = "usptotempl.addon.TemplateAddon"


@dataclass
class UserSpider:
    """A spider that has the add-on, with its settings and the place of its model."""

    name: str
    settings: Settings
    model: Path
    callbacks: dict[str, str]


def spiders_with_addon(project: Settings) -> list[UserSpider]:
    found, loader = [], get_spider_loader(project)
    for name in sorted(loader.list()):
        spider, settings = loader.load(name), project.copy()
        if spider.__module__.startswith("usptotempl."):
            continue
        settings.frozen = False
        spider.update_settings(settings)
        if _has_addon(settings):
            callbacks = getattr(spider, "template_callbacks", None)
            path = model_path(settings, spider, name)
            found.append(UserSpider(name, settings, path, callbacks if isinstance(callbacks, dict) else {}))
    return found


def _has_addon(settings: BaseSettings) -> bool:
    enabled = (addon for addon, order in settings.getdict("ADDONS").items() if order is not None)
    return any((each if isinstance(each, str) else global_object_name(each)) == ADDON for each in enabled)
