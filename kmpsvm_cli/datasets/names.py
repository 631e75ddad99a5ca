"""What a column's name says about it. Names are matched as lower-case words with single spaces between them."""

import re
from functools import lru_cache

# The label. The first kind decides, the second may also name a feature, and the third only backs or doubts a place.
LABEL = re.compile(r"labels?|target|survived|churn|(class|target) (label|name|id|class|variable)")
OUTCOME = re.compile(r"class(es)?|y|outcome|diagnosis|species|response|result")
STATE = re.compile(r"(.* )?(class|label|target|status|state|condition|category|activity|gesture|fault|failure)")
OFTEN_A_FEATURE = re.compile(r"class|diagnosis")
CLASSES = re.compile(r"(.* )?(class(es)?|labels?|category|species)( .*)?")

# What several rows may belong to.
_NUMBERED = r" ?(id|no|nr|num|number|code|name|index|#)?"
PERSON = re.compile(rf"(subject|subj|patient|participant|user|person|speaker|volunteer|customer|animal){_NUMBERED}")
UNIT = re.compile(rf"(session|recording|trial|run|take|batch|specimen|machine|device|unit){_NUMBERED}")
ID = re.compile(r"(.* )?(id|uid|uuid|guid)|id .*|(row|user|patient|customer|subject)id")
ROW = re.compile(r"index|idx|row ?(id|no|number|names?)?|no|nr|#|sample|record|obs|serial( no| number)?")
NUMBER = re.compile(r"(.* )?(no|nr|num|number|code|key)")
COUNTER = re.compile(r"(.* )?(index|idx|sample|seq|sequence|frame|step|counter|packet|line)|[ikn]|count|level 0")
UNNAMED = re.compile(r"column \d+|unnamed 0( \d+)?")  # as we and pandas call a column that has no name

# A stamp is always a point in time, but a `time` may be a duration.
STAMP = re.compile(r"(.* )?(timestamps?|stamp|datetime|date|unix|unixtime|epoch|millis|micros|uptime)( .*)?|.*ed at")
TIME = re.compile(r"(.* )?(time|zeit|temps|tiempo|clock|elapsed|ticks?|[mun]s|m?secs?|\w*seconds)( .*)?|ts?( \w{1,3})?")
DAY = re.compile(r"(.* )?(day|date|datum|fecha|when)( .*)?")
RATE = re.compile(r"fs|sr|sampl(e|ing) ?(rate|freq(uency)?)")  # in rows a second

# A file or folder that is a part of the data, and no class.
PART = re.compile(
    r"train(ing)?|test(ing)?|val(id|idation)?|data|raw|part|fold|rec|sample|log|file|day|week|month|year|[a-z]?"
    r"|(mon|tues|wednes|thurs|fri|satur|sun)day|jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?"
    r"|sep(tember)?|oct(ober)?|nov(ember)?|dec(ember)?"
)


@lru_cache(maxsize=8)
def words(name: str) -> str:
    """Return a name as lower-case words with single spaces, so that `SubjectID` and `subject_id` read alike."""
    return " ".join(re.findall(r"[^\W_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))


def counts_recordings(name: str) -> bool:
    """Return whether a name is a word and a number that count recordings, as take2 does and class1 does not."""
    word = re.fullmatch(r"([^\W\d_]{2,})[\s_-]?\d+", name)
    return bool(word and is_named(word[1], UNIT, PART))


def is_named(name: str, *patterns: re.Pattern[str]) -> bool:
    """Return whether the words of a name match any of these patterns whole."""
    return any(pattern.fullmatch(words(name)) for pattern in patterns)
