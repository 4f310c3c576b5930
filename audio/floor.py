"""Who may speak: a pure state machine."""

from enum import Enum, auto

from .events import State


class User(Enum):
    HOLDS_KEY = auto()
    TALKS = auto()
    AWAITS_RECOGNITION = auto()
    QUIET = auto()


class Reply(Enum):
    READY = auto()  # there is sound to play, or a reply is under way
    NONE = auto()


class Floor(Enum):
    OPEN = auto()
    USER = auto()
    DECIDING = auto()  # the user has stopped, and their words are not known yet
    REPLY = auto()
    CONTESTED = auto()  # the reply is paused until the user's words say whether to cut it

    def after(self, user: User, reply: Reply) -> "Floor":
        floor = self
        for cue in (user, reply, user):  # the user has the first word and the last
            floor = _MOVES[floor].get(cue, floor)
        return floor

    @property
    def settled(self) -> bool:
        return self in (Floor.OPEN, Floor.REPLY)

    def shown(self, *, thinking: bool) -> State:
        return State.THINKING if thinking and self is Floor.OPEN else _SHOWN[self]


_MOVES: dict[Floor, dict[User | Reply, Floor]] = {
    Floor.OPEN: {
        User.HOLDS_KEY: Floor.USER,
        User.TALKS: Floor.USER,
        User.AWAITS_RECOGNITION: Floor.DECIDING,
        Reply.READY: Floor.REPLY,
    },
    Floor.USER: {User.AWAITS_RECOGNITION: Floor.DECIDING, User.QUIET: Floor.OPEN},
    Floor.DECIDING: {User.HOLDS_KEY: Floor.USER, User.TALKS: Floor.USER, User.QUIET: Floor.OPEN},
    Floor.REPLY: {
        User.HOLDS_KEY: Floor.USER,
        User.TALKS: Floor.CONTESTED,
        User.AWAITS_RECOGNITION: Floor.CONTESTED,
        Reply.NONE: Floor.OPEN,
    },
    Floor.CONTESTED: {User.HOLDS_KEY: Floor.USER, User.QUIET: Floor.REPLY, Reply.NONE: Floor.USER},
}

_SHOWN = {
    Floor.OPEN: State.IDLE,
    Floor.USER: State.LISTENING,
    Floor.DECIDING: State.THINKING,
    Floor.REPLY: State.SPEAKING,
    Floor.CONTESTED: State.PAUSED,
}
