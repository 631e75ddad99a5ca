"""Column names that speak of IDs, counters, clocks and dates."""

import re
from functools import lru_cache

# Names are matched as lower-case words with single spaces between them.
ID_NAME = re.compile(r"(.* )?(id|uid|uuid|idx|index)|id .*|row|no|nr|#|unnamed 0( \d+)?|(row|user|patient|customer)id")
NUMBER_NAME = re.compile(r"(.* )?(no|nr|num|number|code|key|serial)")
COUNTER_NAME = re.compile(r"(.* )?(sample|seq|sequence|frame|step|counter|packet|record|line|obs)|[ikn]|count|level 0")
MEMBER_NAME = re.compile(r"subject|patient|participant|user|person|speaker|volunteer|session|recording")
STAMP_NAME = re.compile(r"(.* )?(timestamp|stamp|datetime|date|unix|unixtime|epoch|millis|micros|uptime)( .*)?")
CLOCK_NAME = re.compile(r"(.* )?(time|clock|elapsed|ticks?|ms|us|secs?|seconds)( .*)?|ts?( \w{1,3})?")
DAY_NAME = re.compile(r"(.* )?(day|date|datum|fecha|when)( .*)?")
CALENDAR_NAME = re.compile(r"(.* )?(hour|hr|minute|day|week|month|year|age)s?( .*)?")


@lru_cache(maxsize=8)
def words(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))


def is_named(name: str, *patterns: re.Pattern[str]) -> bool:
    return any(pattern.fullmatch(words(name)) for pattern in patterns)


def has_bookkeeping_name(name: str) -> bool:
    return is_named(name, ID_NAME, STAMP_NAME, CLOCK_NAME)
