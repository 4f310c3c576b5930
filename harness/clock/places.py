"""The time zone of a place, by the name that people use."""

import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone, tzinfo
from functools import cache, lru_cache
from importlib import resources
from zoneinfo import ZoneInfo

# People say "EST" all year round, so these follow the clocks of the place.
_ZONES = {
    "America/New_York": "Eastern Time, eastern, est, edt, et, east coast",
    "America/Chicago": "Central Time, central, cst, cdt, ct",
    "America/Denver": "Mountain Time, mountain, mst, mdt",
    "America/Los_Angeles": "Pacific Time, pacific, pst, pdt, pt, west coast",
    "America/Halifax": "Atlantic Time, atlantic",
    "Europe/Paris": "Central European Time, central european, central europe, cet, cest",
    "Europe/Athens": "Eastern European Time, eastern european, eet",
    "UTC": "UTC, gmt, greenwich, greenwich mean, universal, coordinated universal, zulu",
}
_OTHER_NAMES = {
    "united states": "us, usa, america, states, united states of america",
    "united kingdom": "uk, britain, great britain, british, bst",
    "united arab emirates": "uae, emirates",
    "new york city": "nyc, new york",
    "los angeles": "la, hollywood",
    "san francisco": "sf, bay area, silicon valley",
    "las vegas": "vegas",
    "philadelphia": "philly",
    "washington dc": "washington, dc",
    "seattle": "washington state",
    "hawaii": "hst, hawaiian, maui",
    "india": "ist, indian, goa",
    "japan": "jst, japanese",
    "sydney": "aest, aedt",
    "south korea": "korea",
    "netherlands": "holland",
    "czechia": "czech republic",
    "turkey": "turkiye",
    "vietnam": "viet nam",
    "myanmar": "burma",
    "palestinian territory": "palestine",
    "bosnia and herzegovina": "bosnia",
    "trinidad and tobago": "trinidad",
    "ho chi minh city": "saigon, ho chi minh",
    "mumbai": "bombay",
    "kolkata": "calcutta",
    "bengaluru": "bangalore",
    "kyiv": "kiev",
    "koln": "cologne",
    "frankfurt am main": "frankfurt",
    "rio de janeiro": "rio",
    "denpasar": "bali",
    "sevilla": "seville",
    "macao": "macau",
    "marrakesh": "marrakech",
    "quebec": "quebec city",
    "newcastle upon tyne": "newcastle",
}
_MEANT = {other: name for name, others in _OTHER_NAMES.items() for other in others.split(", ")}
_TRIMMINGS = re.compile(r"^the | (?:(?:standard|daylight|summer)(?: savings?)? ?)?(?:time ?zone|time|zone)?$")
_OFFSET = re.compile(r"(?:utc|gmt) ?(\+|plus|-|minus) ?(1[0-4]|0?\d)(?::?([0-5]\d))?")


@dataclass(frozen=True)
class Place:
    name: str
    zone: tzinfo
    within: str = ""
    """The country or state that was asked for, where its clocks differ and this city stands for it."""


@dataclass(frozen=True)
class _City:
    name: str
    zone: str
    areas: tuple[str, ...]
    """Its state, that state's short name, and its country."""


def find_place(words: str) -> Place | None:
    """A city, a country, a state, a zone, or a city and where it is: "Paris, Texas"."""
    if offset := _OFFSET.fullmatch(words.lower().strip()):
        ahead = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
        return Place(words.upper(), timezone(-ahead if offset[1] in ("-", "minus") else ahead))
    cities, areas = _gazetteer()
    for key in dict.fromkeys([_key(words), _TRIMMINGS.sub("", _key(words))]):
        for zone, names in _ZONES.items():
            if key in names.lower().split(", "):
                return Place(names.partition(",")[0], ZoneInfo(zone))
        key = _MEANT.get(key, key)
        if key in areas and len(key) > 2:  # "Me", "in" and "or" are states only after a city.
            return _area(key, areas[key])
        if key in cities:
            first, *others = cities[key]
            is_plain = "/" in words or all(city.zone == first.zone for city in others)
            return Place(first.name if is_plain else f"{first.name}, {first.areas[0]}", ZoneInfo(first.zone))
        if place := _city_in_area(key):
            return place
    return None


def _city_in_area(key: str) -> Place | None:
    cities, _ = _gazetteer()
    for gap in re.finditer(" (?:in )?(?:the )?", key):
        name, area = key[: gap.start()], key[gap.end() :]
        for city in cities.get(name) or cities.get(_MEANT.get(name, ""), []):
            if {area, _MEANT.get(area)} & set(map(_key, city.areas)):
                return Place(f"{city.name}, {city.areas[0]}", ZoneInfo(city.zone))
    return None


def _area(key: str, cities: list[_City]) -> Place:
    largest = cities[0]
    name = next(area for area in largest.areas if _key(area) == key)
    offsets = {datetime.now(ZoneInfo(zone)).utcoffset() for zone in {city.zone for city in cities}}
    zone = ZoneInfo(largest.zone)
    return Place(name, zone) if len(offsets) == 1 else Place(largest.name, zone, within=name)


@cache
def _gazetteer() -> tuple[dict[str, list[_City]], dict[str, list[_City]]]:
    """The cities of each name and of each area, largest first."""
    sized = []
    for line in (resources.files(__package__) / "places.tsv").read_text("utf-8").splitlines():
        if not line.startswith("#"):
            zone, country, region, *entries = line.split("\t")
            within = (*filter(None, region.split("/")), country)
            sized += [
                (int(size), _City(name, zone, within)) for name, size in (e.split("=") for e in entries)
            ]
    cities, areas = defaultdict(list), defaultdict(list)
    for _, city in sorted(sized, key=lambda entry: -entry[0]):
        cities[_key(city.name)].append(city)
        cities[_key(city.zone)].append(city)
        for area in city.areas:
            areas[_key(area)].append(city)
    return dict(cities), dict(areas)


@lru_cache(maxsize=1024)
def _key(name: str) -> str:
    letters = unicodedata.normalize("NFKD", name.casefold()).encode("ascii", "ignore").decode()
    words = re.sub(r"[\W_]+", " ", re.sub(r"[.']", "", letters)).strip()
    return re.sub(r"\bsaint\b", "st", words.removeprefix("the "))
