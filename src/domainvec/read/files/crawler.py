"""Crawl a list of sites politely: one request at a time on each, breadth first, many sites at once."""

import asyncio
import itertools
import json
import logging
import math
import re
import time
from collections import deque
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any
from urllib.parse import urljoin

import scrapy
import trafilatura
from protego import Protego
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.http import HtmlResponse, Response
from scrapy.linkextractors import LinkExtractor

from domainvec.errors import InputError, without_secrets, without_secrets_in
from domainvec.progress import Progress
from domainvec.read.files.crawl_log import REDIRECTS, CrawlLog, as_requested, host, is_busy, is_final, read_sites
from domainvec.read.files.download import AGENT, MAX_WAIT_SECONDS, retry_after, user_agent
from domainvec.settings import CrawlSettings

log = logging.getLogger(__name__)

SITES_AT_ONCE = 32
ATTEMPTS = 3
MAX_ROBOTS_REDIRECTS = 5
MAX_MISSED_PAGES = 5  # after this many in a row, the site or our network may be down
MAX_REFRESH_SECONDS = 10  # a page that stays longer is meant to be read
TOO_LARGE = 413
AGAIN = "`fetch --forcerun crawl` tries again"


class Unavailable(Exception):
    """The site cannot be crawled now. What it gave so far is kept."""


def _orders(response: HtmlResponse) -> set[str]:
    """What a page's robots tags and X-Robots-Tag headers ask of every crawler, or of ours."""
    tags = [tag.attrib for tag in response.xpath("//meta[@name]")]
    orders = [tag.get("content", "") for tag in tags if tag["name"].strip().lower() in ("robots", AGENT)]
    for header in response.headers.getlist("X-Robots-Tag"):
        addressee = AGENT
        for order in header.decode("latin-1").lower().split(","):
            # "otherbot: noindex" names a crawler, unlike "max-snippet: 20" or the time in a date.
            if named := re.match(r"\s*(?!max-|unavailable_after)([a-z][\w-]*)\s*:(.*)", order):
                addressee, order = named.groups()
            if addressee == AGENT:
                orders.append(order)
    words = set(re.split(r"[\s,;]+", re.sub(r"\s*:\s*", ":", ",".join(orders).lower())))
    return words | {"noindex", "nofollow"} if "none" in words else words


def _target(response: Response, link: str) -> str | None:
    try:
        return as_requested(response.urljoin(link))
    except ValueError:
        return None


def _redirect(response: Response) -> str | None:
    location = response.headers.get("Location")
    if location and response.status in REDIRECTS:
        return _target(response, location.decode("utf-8", "replace"))
    return None


def _refresh(response: HtmlResponse) -> tuple[float, str] | None:
    """After how many seconds a meta tag or a Refresh header leads to another page, and to which."""
    tags = [tag.attrib for tag in response.xpath("//meta[@http-equiv]")]
    orders = [tag.get("content", "") for tag in tags if tag["http-equiv"].strip().lower() == "refresh"]
    # One in <noscript> mostly leads away from a whole page, to a plea for JavaScript.
    orders = [order for order in orders if order not in response.xpath("//noscript//meta/@content").getall()]
    for order in [(response.headers.get("Refresh") or b"").decode("utf-8", "replace"), *orders]:
        parts = re.fullmatch(r"(\d+)[\d.]*[\s;,]+(?:url\s*=\s*)?(.+)", order.strip(), re.IGNORECASE)
        if parts and (target := _target(response, parts[2].strip("'\""))) and target != response.url:
            return float(parts[1]), target
    return None


def _is_overloaded(response: Response) -> bool:
    return response.status == 429 or response.status >= 500


class Site:
    """The crawl of one host. It follows redirects itself, so that each hop obeys the same rules as a link."""

    def __init__(self, spider: "Spider", crawl_log: CrawlLog) -> None:
        self.engine: Any = spider.crawler.engine
        self.limits, self.progress, self.crawl_log = spider.limits, spider.progress, crawl_log
        self.delay, self.not_before = self.limits.delay, 0.0
        self.robots: dict[str, Protego] = {}

    async def crawl(self) -> None:
        found = dict.fromkeys(self.crawl_log.starts, 0)  # url: depth
        done = set()
        for record in self.crawl_log:
            done.add(record["url"])
            found.update(record["links"])
        queue = deque(url for url in found if url not in done)
        requested = sum(record["status"] != "forbidden" for record in self.crawl_log)
        missed = in_a_row = 0

        while queue and requested < self.limits.pages_per_site:
            url = queue.popleft()
            if found[url] > self.limits.depth:
                continue
            start = found[url] == 0
            if not (await self.rules(url)).can_fetch(url, AGENT):
                if start:
                    log.warning(f"The start page {without_secrets(url)} is forbidden by robots.txt.")
                else:
                    self.crawl_log.add(url=url, status="forbidden", text="", links={})
                continue
            requested += 1
            self.progress.add()
            response = await self.fetch(url)
            if response is None or not is_final(response.status, start):  # no log has it, so the next crawl retries
                if start:
                    answer = "gives no answer" if response is None else f"answers HTTP {response.status}"
                    log.warning(f"The start page {without_secrets(url)} {answer}. {AGAIN}.")
                missed, in_a_row = missed + (not start), in_a_row + 1
                if in_a_row % MAX_MISSED_PAGES == 0:
                    probe = await self.fetch(urljoin(url, "/robots.txt"))
                    if probe is None or is_busy(probe.status):
                        raise Unavailable("it stopped answering")
                continue
            in_a_row = 0
            text, links = self.read(response, found[url])
            if start and not (text or links):
                log.warning(f"The start page {without_secrets(url)} gives neither text nor links. {AGAIN}.")
                continue
            links = {to: depth for to, depth in links.items() if to not in found and host(to) == self.crawl_log.name}
            found.update(links)
            queue.extend(links)
            self.crawl_log.add(url=url, status=response.status, text=text, links=links)
        if missed:
            log.warning(f"{self.crawl_log.name} refused, or was busy or silent for {missed:,} of its pages. {AGAIN}.")

    def read(self, response: Response, depth: int) -> tuple[str, dict[str, int]]:
        """A page's main text, and the depth of each URL that it leads to."""
        if target := _redirect(response):
            return "", self.moved(response, target, depth)
        if response.status != 200 or not isinstance(response, HtmlResponse):
            return "", {}
        orders = _orders(response)
        seconds, target = _refresh(response) or (math.inf, None)
        leaves = seconds <= MAX_REFRESH_SECONDS
        text = "" if leaves or "noindex" in orders else trafilatura.extract(response.text, include_comments=False)
        if "nofollow" in orders:
            return text or "", {}
        targets = [*(_target(response, link.url) for link in LinkExtractor().extract_links(response)), target]
        links = {to: depth + 1 for to in targets if to}
        return text or "", links | (self.moved(response, target, depth) if leaves and target else {})

    def moved(self, response: Response, target: str, depth: int) -> dict[str, int]:
        """A redirect is no step deeper."""
        if host(target) != self.crawl_log.name:
            level = logging.INFO if depth else logging.WARNING
            source, destination = map(without_secrets, (response.url, target))
            log.log(level, f"{source} redirects off the site, to {destination}. List that site to crawl it.")
        return {target: depth}

    async def rules(self, url: str) -> Protego:
        """Read robots.txt as RFC 9309 says: a missing one allows everything, an unreachable one nothing.

        It may redirect to any host, and then still holds this site's rules.
        """
        address = urljoin(url, "/robots.txt")
        if address not in self.robots:
            response = await self.fetch(address)
            for _ in range(MAX_ROBOTS_REDIRECTS):
                if response is None or not (target := _redirect(response)):
                    break
                if not host(target):
                    raise Unavailable(
                        f"its robots.txt redirects to {without_secrets(target)}, which is not a web address"
                    )
                response = await self.fetch(target)
            if response is None or _is_overloaded(response) or response.status == TOO_LARGE:
                raise Unavailable("its robots.txt cannot be reached")
            rules = Protego.parse(response.body.decode("utf-8-sig", "replace") if response.status == 200 else "")
            self.robots[address] = rules
            self.delay = max(self.delay, rules.crawl_delay(AGENT) or 0)
            self.not_before = time.monotonic() + self.delay
        return self.robots[address]

    async def fetch(self, url: str) -> Response | None:
        response = None
        for attempt in range(ATTEMPTS):
            if (wait := self.not_before - time.monotonic()) > MAX_WAIT_SECONDS:
                raise Unavailable(f"it asks us to wait {wait:.0f} seconds")
            await asyncio.sleep(wait)
            try:
                response = await self.engine.download_async(scrapy.Request(url))
            except Exception as error:  # Scrapy and Twisted share no base class for their network errors
                log.info(without_secrets_in(f"{url} fails with {error!r}"))
                self.not_before = time.monotonic() + self.delay
                # Scrapy cancels a page over the size limit, with a class that differs between its versions.
                return Response(url, status=TOO_LARGE) if type(error).__name__.endswith("CancelledError") else None
            log.info(f"{without_secrets(url)}: {response.status}")
            busy = _is_overloaded(response)
            asked = retry_after((response.headers.get("Retry-After") or b"").decode("latin-1"))
            patience = (asked or self.delay * 2 ** (attempt + 1)) if busy else 0
            self.not_before = time.monotonic() + max(self.delay, patience)
            if not busy:
                break
        return response


class Spider(scrapy.Spider):
    name = "domainvec"
    crawl_logs: list[CrawlLog]
    limits: CrawlSettings
    progress: Progress
    outcomes: list[BaseException | None]

    async def start(self) -> AsyncIterator[Any]:
        slots = asyncio.Semaphore(SITES_AT_ONCE)

        async def visit(crawl_log: CrawlLog) -> None:
            async with slots:
                try:
                    await Site(self, crawl_log).crawl()
                except Unavailable as reason:
                    log.warning(f"Leaving {crawl_log.name}: {reason}. {AGAIN}.")

        self.outcomes += await asyncio.gather(*map(visit, self.crawl_logs), return_exceptions=True)
        yield {}


def crawl(sites: str, limits: CrawlSettings, state: Path, target: Path) -> None:
    """Finish each site's log in `state`, and write every page's url and text to `target`."""
    crawl_logs = [CrawlLog(state, name, starts) for name, starts in read_sites(sites).items()]
    process = AsyncCrawlerProcess(
        {
            "USER_AGENT": user_agent("research crawler", limits.contact),
            "DOWNLOAD_MAXSIZE": limits.page_bytes,
            "DOWNLOAD_TIMEOUT": 30,
            "LOG_ENABLED": False,
            "LOG_INSTALL_ROOT_HANDLER": False,
            **{f"{part}_ENABLED": False for part in ("REDIRECT", "METAREFRESH", "RETRY", "COOKIES")},
            **{f"{part}_ENABLED": False for part in ("TELNETCONSOLE", "REMOTE_CONTROL")},
        },
    )
    logging.getLogger("scrapy").setLevel(logging.WARNING)  # its other lines have whole addresses
    outcomes: list[BaseException | None] = []
    progress = Progress("pages at most", len(crawl_logs) * limits.pages_per_site)
    process.crawl(Spider, crawl_logs=crawl_logs, limits=limits, progress=progress, outcomes=outcomes)
    process.start(install_signal_handlers=False)
    if len(outcomes) != len(crawl_logs):
        raise RuntimeError("The crawler stopped early.")
    if failure := next(filter(None, outcomes), None):
        raise failure

    with target.open("w", encoding="utf-8") as stream:
        for crawl_log in crawl_logs:
            requests = itertools.islice((r for r in crawl_log if r["status"] != "forbidden"), limits.pages_per_site)
            pages = [{"url": record["url"], "text": record["text"]} for record in requests if record["text"]]
            log.info(f"{crawl_log.name}: {len(pages):,} pages with text")
            stream.writelines(json.dumps(page) + "\n" for page in pages)
    if not target.stat().st_size:
        raise InputError(f"No site in {sites} gave a page with text. Check the list and the network.")
