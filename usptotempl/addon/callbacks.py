"""The spider's `template_callbacks`: which method gets a response of each template."""

from __future__ import annotations

import logging
from collections.abc import Callable, Mapping
from typing import Any

from scrapy import Spider
from scrapy.http import Request, Response
from scrapy.spiders import CrawlSpider, Rule

from usptotempl.addon.inspection import PARSE_CALLBACK, callback_under_parse, is_of_parse
from usptotempl.common.errors import BadArgument
from usptotempl.routing.router import Router
from usptotempl.templates import Match

logger = logging.getLogger(__package__)

Callback = Callable[..., Any]


class Callbacks:
    """Raises BadArgument for a method that the spider lacks, and warns of a key that no template has."""

    def __init__(self, spider: Spider, router: Router[Any]) -> None:
        self._spider, self._router = spider, router
        given = getattr(spider, "template_callbacks", None) or {}
        if not isinstance(given, Mapping):
            raise BadArgument('template_callbacks must be a dict, such as {"book": "parse_book"}.')
        self._methods = {key: _method(spider, name) for key, name in given.items()}
        model = router.model
        known = [*dict.fromkeys(filter(None, map(model.name_of, router.taught))), *model.templates]
        for key in (key for key in given if key not in known):
            logger.warning(
                "template_callbacks: %r matches no template in %s, which has %s. "
                "`usptotempl learn EXAMPLES --name NAME` names one.",
                key,
                router.file.path,
                ", ".join(known) or "none yet",
            )

    def route(self, request: Request, match: Match, kind: str | None) -> None:
        """Give the request its template's method. A callback that it or its rule names for itself wins."""
        if not (method := self._method_for(match, kind)):
            return
        if is_of_parse(request):
            own = callback_under_parse(request)
            if own or not self._has_rule_with_callback(request.url):
                request.meta[PARSE_CALLBACK] = self._instead_of(own, method, request)
        else:
            request.callback = self._instead_of(request.callback, method, request)

    def _instead_of(self, own: Callback | None, method: Callback, request: Request) -> Callback | None:
        spider = self._spider
        if not isinstance(spider, CrawlSpider) or own == spider.parse:
            return method if own in (None, spider.parse) else own
        if own is None:
            return _following(spider, None, method, {}, follow=True)
        if own == spider._callback:  # nothing public tells a rule's request from one that copied its meta
            rule = spider.rules[request.meta["rule"]]
            if not self._has_callback(rule):
                return _following(spider, own, method, rule.cb_kwargs, follow=rule.follow)
        return own

    def _has_rule_with_callback(self, url: str) -> bool:
        rules = self._spider.rules if isinstance(self._spider, CrawlSpider) else ()
        rule = next((rule for rule in rules if rule.link_extractor.matches(url)), None)
        return bool(rule and self._has_callback(rule))

    def _has_callback(self, rule: Rule) -> bool:
        return rule.callback not in (None, "parse", self._spider.parse)

    def _method_for(self, match: Match, kind: str | None) -> Callback | None:
        """By id, by name, or by the id that this kind of page had before a redesign."""
        if method := self._methods.get(match.template) or self._methods.get(match.name):
            return method
        model = self._router.model
        for key, method in self._methods.items() if kind else ():
            template = model.templates.get(key)
            if template and template.taught and model.kind_of(template.taught) == kind:
                return method
        return None


def _method(spider: Spider, name: object) -> Callback:
    method = getattr(spider, name, None) if isinstance(name, str) else None
    if not callable(method):
        raise BadArgument(f"template_callbacks: the spider has no method {name!r}.")
    return method  # type: ignore[no-any-return]


def _following(
    spider: CrawlSpider, own: Callback | None, method: Callback, given: dict[str, Any], *, follow: bool
) -> Callback:
    """The method, followed by the spider's rules for links. It stands in for the request's `own` callback."""

    def callback(response: Response, **kwargs: Any) -> Any:
        assert response.request
        # A copy of the request, as for a retry, must not carry this function.
        response.request.callback = own
        return spider.parse_with_rules(response, method, given | kwargs, follow)

    return callback
