"""Razz Arena bots in Python 3.9 or later. One file, no dependencies.

    from razz_arena import Answer, Setup, View, serve

    class Careful:
        def __init__(self, setup: Setup) -> None:
            self.enter_with = setup.params.get("enterWith", 8)

        def act(self, view: View) -> Answer:
            return "call" if view.street > 3 or view.low_cards(self.enter_with) == 3 else "fold"

    serve(Careful)

List it in a config as `{ command: [python3, bot.py] }`. The arena puts this file on the bot's path.
"""

from __future__ import annotations

import json
import math
import os
import re
import sys
import sysconfig
import traceback
from collections import Counter
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from random import Random
from typing import IO, Any, Callable, Generic, Literal, Mapping, Protocol, Sequence, TypedDict, TypeVar, Union

__all__ = [
    "Action", "Answer", "HandResult", "Player", "Setup", "View",
    "format_cards", "low_of", "rank_of", "serve", "suit_of",
]  # fmt: skip

PROTOCOL = "razz-bot/1"
_RANKS = "A23456789TJQK"

#: An intention, which is always legal, or weights such as `{"fold": 0.9, "raise": 0.1}` for the arena to sample.
Answer = Union[Literal["fold", "check", "call", "bet", "raise"], Mapping[str, float]]


class Action(TypedDict):
    """One action of a hand. A completion is a `bet`, and `chips` is what it added to the pot."""

    seat: int
    street: int
    action: Literal["bringIn", "check", "call", "bet", "raise", "fold"]
    chips: int


def rank_of(card: int) -> int:
    """1 for an ace, up to 13 for a king."""
    return card // 4 + 1


def suit_of(card: int) -> int:
    """0 to 3: clubs, diamonds, hearts, spades."""
    return card % 4


def format_cards(cards: Sequence[int]) -> str:
    """Cards as text, such as `"As 2d Kh"`."""
    return " ".join(_RANKS[card // 4] + "cdhs"[card % 4] for card in cards)


def low_of(cards: str | Sequence[int]) -> int:
    """The value of up to seven cards, or of text such as `"87654"`. Smaller is better: `view.low <= low_of("87654")`."""
    if isinstance(cards, str):
        letters = re.sub(r"[CDHS\s,-]", "", cards.upper().replace("10", "T"))
        if not set(letters) <= set(_RANKS):
            raise ValueError(f"{cards!r} is not cards. Write ranks (A, 2 to 9, T, J, Q, K), with suits if you like")
        ranks = [_RANKS.index(letter) for letter in letters]
    else:
        ranks = [card // 4 for card in cards]
    if len(ranks) > 7:
        raise ValueError(f"a hand has at most 7 cards, not {len(ranks)}")
    different = sorted(set(ranks))
    if len(different) >= min(5, len(ranks)):
        return sum(1 << rank for rank in different[:5])
    return min(_value(five) for five in combinations(ranks, min(5, len(ranks))))


def _value(ranks: Sequence[int]) -> int:
    counts = Counter(ranks)
    groups = tuple(sorted((count for count in counts.values() if count > 1), reverse=True))
    shape = {(2, 2): 1, (3,): 2, (3, 2): 3, (4,): 4}.get(groups, 0)
    repeated = sum(1 << rank for rank, count in counts.items() if groups and count == groups[0])
    return shape << 26 | repeated << 13 | sum(1 << rank for rank in counts)


_T = TypeVar("_T")


class _Field(Generic[_T]):
    def __init__(self, key: str) -> None:
        self._key = key

    def __get__(self, seen: Any, owner: object = None) -> _T:
        return self if seen is None else seen.data[self._key]  # type: ignore


class _BySeat:
    """What a view and a result have in common. `data` is the JSON that the arena sent. It is yours to keep."""

    __slots__ = ("data",)

    seat = _Field[int]("seat")
    seats = _Field[int]("seats")
    history = _Field[list[Action]]("history")

    def __init__(self, data: dict[str, Any]) -> None:
        self.data = data

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.data!r})"

    def up_cards(self, seat: int) -> list[int]:
        """What a seat shows, or showed before it folded, without a community card."""
        return self._at("upCards", seat)

    def player(self, seat: int) -> int:
        """A number for who sits there, stable through the match."""
        return self._at("player", seat)

    def _at(self, key: str, seat: int) -> Any:
        values = self.data[key]
        if 0 <= seat < len(values):
            return values[seat]
        raise IndexError(f"there is no seat {seat}: this hand has seats 0 to {len(values) - 1}")


class View(_BySeat):
    """What a player can see on its turn. A card is `4 * (rank - 1) + suit`; a smaller low is a better one."""

    __slots__ = ()

    street = _Field[int]("street")
    rules = _Field[Mapping[str, Any]]("rules")
    pot = _Field[int]("pot")
    to_call = _Field[int]("toCall")
    bet_size = _Field[int]("betSize")
    can_raise = _Field[bool]("canRaise")
    bets = _Field[int]("bets")
    is_bring_in = _Field[bool]("isBringIn")
    cards = _Field[list[int]]("cards")
    low = _Field[int]("low")
    rank_mask = _Field[int]("rankMask")
    opponents = _Field[list[int]]("opponents")
    to_act = _Field[int]("toAct")
    stack = _Field[int]("stack")
    bring_in_seat = _Field[Union[int, None]]("bringInSeat")
    last_raiser = _Field[Union[int, None]]("lastRaiser")

    def low_cards(self, rank: int) -> int:
        """How many different ranks I hold up to this one."""
        return self._of("lowCards", rank)

    def seen(self, rank: int) -> int:
        """How many cards of this rank I have seen: mine, all boards, folded ones too, and a community card once."""
        return self._of("seen", rank)

    def board(self, seat: int) -> int:
        """The value of a seat's up cards."""
        return self._at("board", seat)

    def is_live(self, seat: int) -> bool:
        return self._at("isLive", seat)

    def stack_of(self, seat: int) -> int:
        return self._at("stackOf", seat)

    def invested(self, seat: int) -> int:
        """The chips that a seat has put in over this hand, its ante too."""
        return self._at("invested", seat)

    def _of(self, key: str, rank: int) -> Any:
        if 1 <= rank <= 13:
            return self.data[key][rank]
        raise IndexError(f"there is no rank {rank}: ranks go from 1 (ace) to 13 (king)")


class HandResult(_BySeat):
    """How a hand ended."""

    __slots__ = ()

    def shown(self, seat: int) -> list[int] | None:
        """All of a seat's cards if it reached the showdown."""
        return self._at("shown", seat)

    def net(self, seat: int) -> int:
        """The chips that a seat won, or lost if below 0."""
        return self._at("net", seat)


@dataclass(frozen=True)
class Setup:
    """What a bot is given to make a player. Draw from `random`, never from the module of that name."""

    params: Mapping[str, Any]
    files: Mapping[str, Path]
    seed: int
    random: Random


class Player(Protocol):
    """One bot in one match and rotation. If it also has `on_hand_end(result)`, that is called after every hand."""

    def act(self, view: View) -> Answer: ...


_ActBatch = Callable[[list[Any], list[View]], Sequence[Answer]]


def serve(make_player: Callable[[Setup], Any], *, act_batch: _ActBatch | None = None) -> None:
    """Plays until the arena is done. `make_player`, usually a class, makes a `Player` for each match and rotation.

    `act_batch(players, views)`, if given, answers many views at once in place of `act`. An answer must not depend
    on the rest of its batch. If it raises, or gives too few or too many answers, each view is asked again alone.
    """
    requests, replies = _pipes or _take_pipes()

    def send(message: object) -> None:
        sys.stderr.flush()  # A line that was left unfinished belongs to this call too.
        replies.write(json.dumps(message, separators=(",", ":")).encode() + b"\n")
        replies.flush()

    if requests.isatty():
        sys.exit("This is a Razz Arena bot. List it in a config, as in { command: [python3, bot.py] }")
    greeting = json.loads(requests.readline() or "{}")
    if greeting.get("protocol") != PROTOCOL:
        sys.exit(f"This client speaks {PROTOCOL}, and was greeted with {greeting.get('protocol')}")
    table = _Players(make_player, act_batch, greeting)
    send({"protocol": PROTOCOL})
    for line in requests:
        request = json.loads(line)
        send({"id": request["id"], "answers": table.answer(request)})


class _Players:
    def __init__(self, make: Callable[[Setup], Any], act_batch: _ActBatch | None, greeting: dict[str, Any]) -> None:
        self._make = make
        self._act_batch = act_batch
        self._params = json.dumps(greeting["params"])
        self._files = {name: Path(path) for name, path in greeting["files"].items()}
        self._players: dict[int, Any] = {}

    def answer(self, request: dict[str, Any]) -> list[object]:
        for number in request["drop"]:
            del self._players[number]
        calls = request["calls"]
        ready = self._answer_together([call for call in calls if call["type"] == "act"]) if self._act_batch else {}
        answers: list[object] = []
        for call in calls:
            try:
                answers.append(_plain(ready[call["player"]]) if call["player"] in ready else self._answer_one(call))
            except Exception as error:
                answers.append(_report(error))
        return answers

    def _answer_together(self, calls: list[Any]) -> dict[int, Answer]:
        try:
            return dict(zip((call["player"] for call in calls), self._batch(calls))) if len(calls) > 1 else {}
        except Exception:
            return {}  # Asked one by one, the fault falls on the view that causes it.

    def _batch(self, calls: list[Any]) -> Sequence[Answer]:
        assert self._act_batch
        answers = self._act_batch([self._players[call["player"]] for call in calls], [View(call["view"]) for call in calls])
        if len(answers) != len(calls):
            raise ValueError(f"act_batch gave {len(answers)} answers to a batch of {len(calls)}")
        return answers

    def _answer_one(self, call: dict[str, Any]) -> object:
        kind, number = call["type"], call["player"]
        if kind == "act":
            return _plain(self._batch([call])[0] if self._act_batch else self._players[number].act(View(call["view"])))
        if kind == "result":
            self._players[number].on_hand_end(HandResult(call["result"]))
            return None
        # Each player has params of its own, so that none can leave a note in them for another.
        player = self._make(Setup(json.loads(self._params), dict(self._files), call["seed"], Random(call["seed"])))
        if not self._act_batch and not callable(getattr(player, "act", None)):
            raise TypeError(f"a {type(player).__name__} is no player. Make an object with act(view)")
        self._players[number] = player
        return {"results": hasattr(player, "on_hand_end")}


def _plain(answer: object) -> object:
    """An answer as JSON can hold it. The arena judges it, and says what is wrong with it."""
    if isinstance(answer, str) or answer is None:
        return answer
    if not isinstance(answer, Mapping):
        raise TypeError(f'a {type(answer).__name__} is no answer. Answer "fold", "call", "raise" or a dict of weights')
    weights = {str(key): float(weight) for key, weight in answer.items()}
    return {key: weight if math.isfinite(weight) else str(weight) for key, weight in weights.items()}


def _report(error: Exception) -> dict[str, str]:
    """An exception, with the innermost line of the bot's own source that it passed through."""
    report = {"error": f"{type(error).__name__}: {error}"[:1000]}
    libraries = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))
    for frame in traceback.extract_tb(error.__traceback__):
        if frame.filename != __file__ and not frame.filename.startswith((*libraries, "<")):
            file = os.path.abspath(frame.filename).removeprefix(os.getcwd() + os.sep).replace(os.sep, "/")
            report["where"] = f"{file}:{frame.lineno}: {(frame.line or '')[:160]}"
    return report


def _take_pipes() -> tuple[IO[bytes], IO[bytes]]:
    """Keeps standard input and output for the protocol. What the bot, or a C library, prints goes to standard error."""
    pipes = os.fdopen(os.dup(0), "rb", 1 << 16), os.fdopen(os.dup(1), "wb")
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    sys.stdout.flush()
    sys.stdout = sys.stderr
    return pipes


# Under the arena this happens on import, before the bot's other imports can print. A unit test is left alone.
_pipes = _take_pipes() if os.environ.pop("RAZZ_PROTOCOL", None) else None
