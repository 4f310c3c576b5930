"""Sentences of 12 to 20 words for a scripted model. No two open alike, so no cache can know one."""

import itertools
import random
from collections.abc import Iterator

_OPENINGS = (
    "Your {a} {n}|The {a} {n}|That {a} {n}|One {a} {n}|Apparently this {a} {n}|Every {a} {n}|Today's {a} {n}"
)
_ADJECTIVES = "usual large second fresh regular special latest smaller favourite original morning extra"
_NOUNS = "order coffee drink request receipt delivery basket pastry mug invoice sandwich voucher"
_MIDDLES = (
    "will be waiting at the counter|has been passed along to the kitchen|"
    "should arrive before the meeting starts|is written down in your notebook|"
    "costs a little less than it did|looks exactly like what you described"
)
_ENDINGS = (
    "in about five minutes|unless you tell me something different|, so there is nothing more to do|"
    "and I will let you know afterwards|although the queue is rather long today"
)


def replies(seed: int = 0) -> Iterator[str]:
    chance = random.Random(seed)
    subjects = list(itertools.product(_ADJECTIVES.split(), _NOUNS.split()))
    chance.shuffle(subjects)
    for opening, (adjective, noun) in zip(itertools.cycle(_OPENINGS.split("|")), itertools.cycle(subjects)):
        rest = (chance.choice(choices.split("|")) for choices in (_MIDDLES, _ENDINGS))
        yield " ".join([opening.format(a=adjective, n=noun), *rest]).replace(" ,", ",") + "."
