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

# A sandboxed bot starts once for each player, and `typing`, `json` and `pathlib` would take longer than Python itself.
# So the types are for checkers alone, and whatever is slow to import is imported where it is used.
import math
import os
import random
import sys
from _thread import allocate_lock
from array import array
from contextvars import ContextVar
from itertools import combinations
from random import Random

TYPE_CHECKING = False
if not TYPE_CHECKING:
    Answer = Protocol = _T = object
    TypedDict, Generic = dict, {_T: object}

    def overload(function):
        return function

    class cached_property:
        def __init__(self, make):
            self._make = make

        def __set_name__(self, owner, name):
            self._name = name

        def __get__(self, instance, owner=None):
            return self if instance is None else instance.__dict__.setdefault(self._name, self._make(instance))
else:
    from collections.abc import Awaitable, Iterator, Mapping, Sequence
    from functools import cached_property
    from pathlib import Path
    from typing import IO, Any, Callable, Generic, Literal, Protocol, TypedDict, TypeVar, Union, overload

    #: An intention, which is always legal, or weights such as `{"fold": 0.9, "raise": 0.1}` for the arena to sample.
    Answer = Union[Literal["fold", "check", "call", "bet", "raise"], Mapping[str, float]]
    _T = TypeVar("_T")
    _ActBatch = Callable[[list[Any], list["View"]], Union[Sequence[Answer], Awaitable[Sequence[Answer]]]]
    _ActOnArray = Callable[[list[Any], Any], Any]
    _CheckTable = Callable[[Mapping[str, Any], "Setup"], Union[Mapping[str, str], None]]
    _Request = tuple[dict[str, Any], bytes]


__all__ = [
    "Action", "Answer", "HandResult", "Outage", "Player", "Setup", "View",
    "describe_view", "format_cards", "low_of", "rank_of", "serve", "suit_of",
]  # fmt: skip

PROTOCOL = "razz-bot/1"
_ENCODING_LENGTH = 625
_RANKS = "A23456789TJQK"
_ACTIONS = "bringIn", "check", "call", "bet", "raise", "fold"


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
        letters = [letter for letter in "".join(cards.upper().replace("10", "T").split()) if letter not in "CDHS,-"]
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
    counts = {rank: ranks.count(rank) for rank in ranks}
    groups = tuple(sorted((count for count in counts.values() if count > 1), reverse=True))
    shape = {(2, 2): 1, (3,): 2, (3, 2): 3, (4,): 4}.get(groups, 0)
    repeated = sum(1 << rank for rank, count in counts.items() if groups and count == groups[0])
    return shape << 26 | repeated << 13 | sum(1 << rank for rank in counts)


class _Field(Generic[_T]):
    def __init__(self, key: str) -> None:
        self._key = key

    def __get__(self, seen: Any, owner: object = None) -> _T:
        return self if seen is None else seen.data[self._key]  # type: ignore


class _BySeat:
    """What a view and a result have in common. `data` is all of it, as JSON holds it. It is yours to keep."""

    __slots__ = ("data",)

    seat: _Field[int] = _Field("seat")
    seats: _Field[int] = _Field("seats")
    history: _Field[list[Action]] = _Field("history")

    def __init__(self, data: dict[str, Any]) -> None:
        self.data = data

    def __repr__(self) -> str:
        return f"{type(self).__name__.removeprefix('_Packed')}({self.data!r})"

    def up_cards(self, seat: int) -> list[int]:
        """What a seat shows, or showed before it folded, without a community card."""
        return _at(self.data["upCards"], seat)

    def player(self, seat: int) -> int:
        """A number for who sits there, stable through the match."""
        return int(_at(self.data["player"], seat))


def _at(values: Sequence[_T], seat: int) -> _T:
    if 0 <= seat < len(values):
        return values[seat]
    raise IndexError(f"there is no seat {seat}: this hand has seats 0 to {len(values) - 1}")


def _of(counts: Sequence[int], rank: int) -> int:
    if 1 <= rank <= 13:
        return counts[rank]
    raise IndexError(f"there is no rank {rank}: ranks go from 1 (ace) to 13 (king)")


class View(_BySeat):
    """What a player can see on its turn. A card is `4 * (rank - 1) + suit`; a smaller low is a better one."""

    __slots__ = ()

    if TYPE_CHECKING:
        #: Its encoding, if `serve` was asked for both.
        observation: Any

    street: _Field[int] = _Field("street")
    rules: _Field[Mapping[str, Any]] = _Field("rules")
    pot: _Field[int] = _Field("pot")
    to_call: _Field[int] = _Field("toCall")
    bet_size: _Field[int] = _Field("betSize")
    can_raise: _Field[bool] = _Field("canRaise")
    bets: _Field[int] = _Field("bets")
    is_bring_in: _Field[bool] = _Field("isBringIn")
    cards: _Field[list[int]] = _Field("cards")
    low: _Field[int] = _Field("low")
    rank_mask: _Field[int] = _Field("rankMask")
    opponents: _Field[list[int]] = _Field("opponents")
    to_act: _Field[int] = _Field("toAct")
    stack: _Field[int] = _Field("stack")
    bring_in_seat: _Field[int | None] = _Field("bringInSeat")
    last_raiser: _Field[int | None] = _Field("lastRaiser")

    def low_cards(self, rank: int) -> int:
        """How many different ranks I hold up to this one."""
        return _of(self.data["lowCards"], rank)

    def seen(self, rank: int) -> int:
        """How many cards of this rank I have seen: mine, all boards, folded ones too, and a community card once."""
        return _of(self.data["seen"], rank)

    def board(self, seat: int) -> int:
        """The value of a seat's up cards."""
        return int(_at(self.data["board"], seat))

    def is_live(self, seat: int) -> bool:
        return bool(_at(self.data["isLive"], seat))

    def stack_of(self, seat: int) -> int:
        return int(_at(self.data["stackOf"], seat))

    def invested(self, seat: int) -> int:
        """The chips that a seat has put in over this hand, its ante too."""
        return int(_at(self.data["invested"], seat))


def _cell(at: int) -> Any:
    return property(lambda view: view._cells[at])


def _flag(at: int) -> Any:
    return property(lambda view: view._cells[at] == 1)


def _seat_or_none(at: int) -> Any:
    return property(lambda view: None if view._cells[at] < 0 else view._cells[at])


def _by_seat(at: int) -> Any:
    def read(view: _PackedView, seat: int) -> int:
        cells = view._cells
        return cells[at + 10 * seat] if 0 <= seat < cells[3] else _at(range(cells[3]), seat)

    return read


def _by_rank(at: int) -> Any:
    def read(view: _PackedView, rank: int) -> int:
        return view._cells[at + rank - 1] if 1 <= rank <= 13 else _of((), rank)

    return read


def _once(make: Callable[[Any], object]) -> Any:
    return cached_property(make)


class _PackedView(View):
    """A view as the arena packs it: see "Packed views" in its docs/formats.md. A list is made when it is first read."""

    def __init__(self, cells: array[int], rules: dict[str, Any]) -> None:
        self._cells = cells
        self._rules = rules

    seat, seats, street, pot, to_call, bet_size = map(_cell, range(2, 8))
    can_raise, bets, is_bring_in = _flag(8), _cell(9), _flag(10)
    low, rank_mask, to_act, stack = map(_cell, range(11, 15))
    bring_in_seat, last_raiser = map(_seat_or_none, (15, 16))
    cards = _once(lambda view: view._cells[18 : 18 + view._cells[4]].tolist())
    opponents = _once(lambda view: view._cells[25 : 25 + view._cells[17]].tolist())
    low_cards, seen = map(_by_rank, (32, 45))
    _is_live, player, stack_of, invested, board = map(_by_seat, range(58, 63))
    rules = _once(lambda view: {key: list(each) if isinstance(each, list) else each for key, each in view._rules.items()})

    def is_live(self, seat: int) -> bool:
        return bool(self._is_live(seat))

    def up_cards(self, seat: int) -> list[int]:
        boards: list[list[int]] = self._boards
        return _at(boards, seat)

    @_once
    def _boards(self) -> list[list[int]]:
        cells = self._cells
        return [cells[at + 1 : at + 1 + cells[at]].tolist() for at in range(63, 58 + 10 * cells[3], 10)]

    @_once
    def history(self) -> list[dict[str, object]]:
        cells = self._cells
        return [
            {"seat": cells[at], "street": cells[at + 1], "action": _ACTIONS[cells[at + 2]], "chips": cells[at + 3]}
            for at in range(58 + 10 * cells[3], len(cells), 4)
        ]

    @_once
    def data(self) -> dict[str, object]:
        cells = self._cells.tolist()
        end = 58 + 10 * cells[3]
        return {
            "seat": cells[2], "seats": cells[3], "street": cells[4], "rules": self.rules, "pot": cells[5],
            "toCall": cells[6], "betSize": cells[7], "canRaise": cells[8] == 1, "bets": cells[9],
            "isBringIn": cells[10] == 1, "cards": self.cards, "low": cells[11], "rankMask": cells[12],
            "lowCards": [0, *cells[32:45]], "upCards": self._boards, "board": cells[62:end:10],
            "seen": [0, *cells[45:58]], "opponents": self.opponents, "isLive": [cell == 1 for cell in cells[58:end:10]],
            "toAct": cells[13], "stack": cells[14], "stackOf": cells[60:end:10], "invested": cells[61:end:10],
            "bringInSeat": self.bring_in_seat, "lastRaiser": self.last_raiser, "player": cells[59:end:10],
            "history": self.history,
        }  # fmt: skip


def _unpack(data: bytes, rules: list[dict[str, Any]]) -> list[View]:
    cells, at = array("i", data), 0
    views: list[View] = []
    while at < len(cells):
        views.append(_PackedView(cells[at : at + cells[at]], rules[cells[at + 1]]))
        at += cells[at]
    return views


class HandResult(_BySeat):
    """How a hand ended."""

    __slots__ = ()

    def shown(self, seat: int) -> list[int] | None:
        """All of a seat's cards if it reached the showdown."""
        shown: list[list[int] | None] = self.data["shown"]
        return _at(shown, seat)

    def net(self, seat: int) -> int:
        """The chips that a seat won, or lost if below 0."""
        return int(_at(self.data["net"], seat))


_GAME = (
    "You are playing Razz: limit seven-card stud, where the lowest five of seven cards win. Aces are low, pairs are bad, "
    "and straights and flushes do not count, so the best hand is 5-4-3-2-A. T is a ten. Everyone gets two cards down "
    "and one up on third street, one up on each of fourth, fifth and sixth, and one down on seventh."
)
_STREETS = {3: "third street", 4: "fourth street", 5: "fifth street", 6: "sixth street", 7: "seventh street"}
_VERBS = {
    "bringIn": "brought in for", "check": "checked", "call": "called",
    "bet": "bet", "raise": "raised, adding", "fold": "folded",
}  # fmt: skip


def describe_view(view: View) -> str:
    """A decision as plain text for a language model: the game, the cards, the betting, and what each answer costs."""
    rules, cards = view.rules, view.cards
    cap = "Raises are not capped" if rules["cap"] == "none" else f"A street allows at most {rules['cap']} bets"
    shared = _has_community_card(view)
    down = cards[:2] + ([] if shared else cards[6:])
    lines = [
        _GAME,
        f"The ante is {rules['ante']}. A bet is {rules['smallBet']} on third and fourth street, "
        + f"and {rules['bigBet']} after that. {cap}.",
        "",
        f"It is {_STREETS[view.street]}. You are seat {view.seat}.",
        f"Your hidden cards: {format_cards(down)}. Your low so far, with your up cards: {_describe_low(view.low)}.",
        *([f"The deck ran short, so everyone's seventh card is {format_cards(cards[6:])}."] if shared else []),
        *(_describe_seat(view, seat) for seat in range(view.seats)),
        "",
        *(_describe_betting(view, street) for street in range(3, view.street + 1)),
        f"The pot is {view.pot}. Players still to act after you: {view.to_act}.",
        "",
        "Your choices:",
        *_describe_choices(view),
    ]
    return "\n".join(lines)


def _has_community_card(view: View) -> bool:
    dealt = sum(2 + len(board) for board in view.data["upCards"])
    late_folds = sum(each["street"] == 7 and each["action"] == "fold" for each in view.history)
    return view.street == 7 and 52 - dealt < sum(map(view.is_live, range(view.seats))) + late_folds


def _describe_low(low: int) -> str:
    shape, repeated = low >> 26, low >> 13 & 0x1FFF
    groups = (repeated, (2, 2, 3, 3, 4)[shape]), (low & ~repeated, 2 if shape == 3 else 1)
    return "-".join("".join(_RANKS[at] * times for mask, times in groups for at in range(12, -1, -1) if mask >> at & 1))


def _describe_seat(view: View, seat: int) -> str:
    name = f"Seat {seat} (you)" if seat == view.seat else f"Seat {seat}"
    board = format_cards(view.up_cards(seat))
    if not view.is_live(seat):
        return f"{name} folded, and showed {board}."
    stack = view.stack_of(seat)
    chips = "" if view.rules["stack"] == "deep" else f", with a stack of {stack}" if stack else ", and is all-in"
    return f"{name} shows {board}{chips}."


def _describe_betting(view: View, street: int) -> str:
    def worded(each: Action) -> str:
        who = "you" if each["seat"] == view.seat else f"seat {each['seat']}"
        return f"{who} {_VERBS[each['action']]}" + (f" {each['chips']}" if each["chips"] > 0 else "")

    actions = "; ".join(worded(each) for each in view.history if each["street"] == street)
    return f"Betting on {_STREETS[street]}: {actions or 'none'}."


def _describe_choices(view: View) -> list[str]:
    def cost(chips: int) -> str:
        return f"costs {chips}" + (", all that you have" if chips == view.stack else "")

    more = [f"{'raise' if view.bets else 'bet'}: {cost(_cost_of_raise(view))}"] if view.can_raise else []
    if view.is_bring_in:
        return [f"call: post the bring-in, which {cost(view.to_call)}", *more]
    if view.to_call == 0:
        return ["check: costs nothing", *more]
    return ["fold: give up the pot", f"call: {cost(view.to_call)}", *more]


def _cost_of_raise(view: View) -> int:
    """A raise goes one bet above the last full one. Neither a small bring-in nor an all-in of under half a bet is that."""
    put_in = [0] * view.seats
    level = view.bet_size if view.street == 3 and view.rules["bringIn"] == view.rules["smallBet"] else 0
    for each in view.history:
        if each["street"] == view.street:
            put_in[each["seat"]] += each["chips"]
            if each["action"] in ("bet", "raise") and 2 * (put_in[each["seat"]] - level) >= view.bet_size:
                level = put_in[each["seat"]]
    return min(view.stack, level + view.bet_size - put_in[view.seat])


class Setup:
    """What a bot is given to make a player. `random` is its own, and so is the module of that name while it is called."""

    def __init__(
        self,
        params: Mapping[str, Any],
        files: Mapping[str, Path | str],
        seed: int,
        random: Random,
        timeout_ms: float | None = None,
    ) -> None:
        self.params = params
        self._files = files
        self.seed = seed
        self.random = random
        #: The config's `timeout`, for a bot that waits for a server.
        self.timeout_ms = timeout_ms

    @cached_property
    def files(self) -> Mapping[str, Path]:
        """Where each of the entry's files is, by its name in the config."""
        import pathlib

        return {name: pathlib.Path(path) for name, path in self._files.items()}

    def __repr__(self) -> str:
        return f"Setup(params={self.params!r}, files={self.files!r}, seed={self.seed}, timeout_ms={self.timeout_ms})"


class Outage(BaseException):
    """A failure that is not the bot's play, such as a server that is down. It stops the run, and is not counted as a fault.

    Like `SystemExit`, it passes through `except Exception`. From a sandboxed bot it is a fault like any other.
    """


def _exit_at(error: BaseException) -> None:
    """Ends the process from any thread, with the protocol's exit code for an outage if it is one."""
    import traceback

    traceback.print_exception(type(error), error, error.__traceback__)
    code = error.code if isinstance(error, SystemExit) and isinstance(error.code, int) else 1
    os._exit(75 if isinstance(error, Outage) else code)


class Player(Protocol):
    """One bot in one match and rotation. If it also has `on_hand_end(result)`, that is called after every hand."""

    def act(self, view: View) -> Answer | Awaitable[Answer]: ...


def _json_functions() -> tuple[Callable[[str], Any], Callable[[object], str]]:
    """`json.loads` and `json.dumps`, from the C module behind those where there is one, since `json` imports `re`."""
    if sys.implementation.name != "cpython":
        import json

        return json.loads, lambda value: json.dumps(value, default=repr)
    from _json import encode_basestring_ascii, make_encoder, make_scanner

    hooks = {"object_hook": None, "object_pairs_hook": None, "parse_constant": float}
    scan = make_scanner(type("Settings", (), {"strict": True, "parse_int": int, "parse_float": float, **hooks}))  # type: ignore[arg-type]
    encode = make_encoder(None, repr, encode_basestring_ascii, None, ":", ",", False, False, True)
    return lambda text: scan(text, 0)[0], lambda value: "".join(encode(value, 0))


_from_json, _to_json = _json_functions()


@overload
def serve(
    make_player: Callable[[Setup], Any], *, act_batch: _ActBatch | None = None, check_table: _CheckTable | None = None
) -> None: ...
@overload
def serve(
    make_player: Callable[[Setup], Any],
    *,
    act_batch: _ActOnArray | None = None,
    encoding: int,
    views: bool = False,
    check_table: _CheckTable | None = None,
) -> None: ...
def serve(
    make_player: Callable[[Setup], Any],
    *,
    act_batch: _ActOnArray | None = None,
    encoding: int | None = None,
    views: bool = False,
    check_table: _CheckTable | None = None,
) -> None:
    """Plays until the arena is done. `make_player`, usually a class, makes a `Player` for each match and rotation.

    `act_batch(players, views)`, if given, answers many views at once in place of `act`. An answer must not depend
    on the rest of its batch. If it raises, or gives too few or too many answers, each view is asked again alone.

    With `encoding=2` or `1`, which needs numpy, `act_batch` gets an array in place of the views, with a row for each:
    the observations of `razz_gym`. It may then return an array too, of actions (0, 1 or 2) or of rows of three weights.
    With `views=True` as well, `act` and `act_batch` get views after all, each with its row as `view.observation`.

    `check_table(table, setup)` is called before play, with a dict of `seats`, `rules` and `levels`. It returns `None`,
    `{"refusal": why}` or `{"warning": what}`.

    If the entry sets `concurrency`, that many players are called at once, each on a thread, and no view is asked twice.
    Any of these functions may be `async`.
    """
    if encoding not in (None, 1, 2):
        raise ValueError(f"an encoding is 1 or 2, not {encoding!r}")
    if encoding is not None and act_batch is None and not views:
        raise TypeError("an encoding comes in batches: give act_batch(players, observations), or else views=True")
    requests, replies = _pipes or _join_arena()
    sending = allocate_lock()

    def send(message: object) -> None:
        line = _to_json(message).encode() + b"\n"
        with sending:
            sys.stderr.flush()  # A line that was left unfinished belongs to this call too.
            replies.write(line)
            replies.flush()

    def receive() -> Iterator[_Request]:
        for line in requests:
            request = _from_json(line.decode())
            yield request, requests.read(request["bytes"]) if "bytes" in request else b""

    def reply(request: _Request) -> None:
        send({"id": request[0]["id"], "answers": table.answer(*request)})

    if requests.isatty():
        sys.exit("This is a Razz Arena bot. List it in a config, as in { command: [python3, bot.py] }")
    greeting = _from_json(requests.readline().decode() or "{}")
    if greeting.get("protocol") != PROTOCOL:
        sys.exit(f"This client speaks {PROTOCOL}, and was greeted with {greeting.get('protocol')}")
    given = make_player, act_batch, check_table, greeting
    table = _Players(*given) if encoding is None else _EncodedPlayers(*given, encoding)
    threads = 1 if act_batch else greeting.get("concurrency", 1)
    wishes = {"unordered": threads > 1, "encoding": encoding, "views": views, "checksTables": check_table is not None}
    send({"protocol": PROTOCOL, "packing": 1, **wishes})
    if threads > 1:
        _on_threads(threads, reply, receive())
    else:
        for request in receive():
            reply(request)


def _on_threads(count: int, reply: Callable[[_Request], None], requests: Iterator[_Request]) -> None:
    import threading
    from queue import SimpleQueue

    queue: SimpleQueue[_Request] = SimpleQueue()

    def work() -> None:
        try:
            while True:
                reply(queue.get())
        except BaseException as error:  # noqa: BLE001
            # sys.exit would end this thread alone, and leave its call open.
            _exit_at(error)

    for _ in range(count):
        threading.Thread(target=work, daemon=True).start()
    for request in requests:
        queue.put(request)


_loops: list[Any] = []
_starting_loop = allocate_lock()


def _settled(outcome: Any) -> Any:
    """What a call came to. Those that are `async` share one event loop, as the clients that they use expect."""
    if not hasattr(outcome, "__await__"):
        return outcome
    import asyncio
    import threading

    async def wait() -> Any:
        try:
            return await outcome
        except SystemExit as stop:  # It would stop the loop, and leave every call open.
            return stop

    with _starting_loop:
        if not _loops:
            _loops.append(asyncio.new_event_loop())
            threading.Thread(target=_loops[0].run_forever, daemon=True).start()
    result = asyncio.run_coroutine_threadsafe(wait(), _loops[0]).result()
    if isinstance(result, SystemExit):
        raise result
    return result


class _Players:
    def __init__(
        self,
        make: Callable[[Setup], Any],
        act_batch: _ActOnArray | None,
        check_table: _CheckTable | None,
        greeting: dict[str, Any],
    ) -> None:
        self._make = make
        self._act_batch = act_batch
        self._check_table = check_table
        self._asks_once = "concurrency" in greeting
        self._params = _to_json(greeting["params"])
        self._timeout_ms = greeting.get("timeoutMs")
        self._files = greeting["files"]
        self._players: dict[int, Any] = {}
        self._dice: dict[int, _Dice] = {}
        self._has_warned = False

    def answer(self, request: dict[str, Any], data: bytes) -> list[object]:
        for number in request["drop"]:
            del self._players[number], self._dice[number]
        numbers, views = self._acts(request, data)
        # The map is lazy, so the calls are made in their order.
        ready = (
            iter(self._answer_together(numbers, views)) if self._act_batch and numbers else map(self._act, numbers, views)
        )
        return [
            next(ready) if isinstance(call, int) or call["type"] == "act" else self._answer_one(call)
            for call in request["calls"]
        ]

    def _acts(self, request: dict[str, Any], data: bytes) -> tuple[list[int], Any]:
        """The players that are to act, and their views. The arena chooses whether to pack those."""
        if "bytes" in request:
            return [call for call in request["calls"] if isinstance(call, int)], _unpack(data, request["rules"])
        acts = [call for call in request["calls"] if call["type"] == "act"]
        return [call["player"] for call in acts], [View(call["view"]) for call in acts]

    def _act(self, number: int, view: View) -> object:
        _acting.set(self._dice[number])
        try:
            answer = self._players[number].act(view)
            return answer if isinstance(answer, str) else _plain(_settled(answer))
        except Exception as error:  # noqa: BLE001
            return _report(error)

    def _handed(self, views: Any) -> Any:
        """What `act_batch` gets: a copy, which it may change before it fails."""
        return list(views)

    def _plain_answers(self, answers: Any) -> list[object]:
        return [_plain_or_report(answer) for answer in answers]

    def _answer_together(self, numbers: list[int], views: Any) -> list[object]:
        assert self._act_batch
        _acting.set(self._dice[numbers[0]] if len(numbers) == 1 else None)
        try:
            answers = _settled(self._act_batch([self._players[number] for number in numbers], self._handed(views)))
            if len(answers) != len(numbers):
                raise ValueError(f"act_batch gave {len(answers)} answers to a batch of {len(numbers)}")
            return self._plain_answers(answers)
        except Exception as error:  # noqa: BLE001
            report = _report(error)
        if len(numbers) == 1 or self._asks_once:
            return [report] * len(numbers)
        # Asked one by one, the fault falls on the view that causes it.
        alone = [self._answer_together([number], views[at : at + 1])[0] for at, number in enumerate(numbers)]
        if not self._has_warned and not any(isinstance(answer, dict) and "error" in answer for answer in alone):
            self._has_warned = True
            cause = "\n  at ".join(report.values())
            print(f"A batch failed, though each of its views works alone, which is slow: {cause}", file=sys.stderr)
        return alone

    def _answer_one(self, call: dict[str, Any]) -> object:
        try:
            return self._call(call)
        except Exception as error:  # noqa: BLE001
            return _report(error)

    def _setup(self, seed: int) -> Setup:
        # Each player has params of its own, so that none can leave a note in them for another.
        return Setup(_from_json(self._params), self._files, seed, Random(seed), self._timeout_ms)

    def _call(self, call: dict[str, Any]) -> object:
        if call["type"] == "table" and self._check_table:
            objection = _settled(self._check_table(call["table"], self._setup(0)))
            return _from_json(_to_json(objection))  # The arena says what is wrong with it.
        kind, number = call["type"], call["player"]
        dice = _Dice(call["seed"]) if kind == "new" else self._dice[number]
        _acting.set(dice)
        if kind == "result":
            _settled(self._players[number].on_hand_end(HandResult(call["result"])))
            return None
        player = _settled(self._make(self._setup(call["seed"])))
        if not self._act_batch and not callable(getattr(player, "act", None)):
            raise TypeError(f"a {type(player).__name__} is no player. Make an object with act(view)")
        self._players[number], self._dice[number] = player, dice
        return {"results": hasattr(player, "on_hand_end")}


class _EncodedPlayers(_Players):
    """Players whose views are the rows of an array, or come with those. A call to act is the player's number alone."""

    def __init__(
        self,
        make: Callable[[Setup], Any],
        act_batch: _ActOnArray | None,
        check_table: _CheckTable | None,
        greeting: dict[str, Any],
        encoding: int,
    ) -> None:
        super().__init__(make, act_batch, check_table, greeting)
        self._numpy = __import__("numpy")
        self._encoding = encoding

    def _acts(self, request: dict[str, Any], data: bytes) -> tuple[list[int], Any]:
        numbers = [call for call in request["calls"] if isinstance(call, int)]
        if not numbers:
            return [], []
        start = len(data) - request.get("encoded", len(data))
        rows = self._numpy.frombuffer(data, "<f4" if self._encoding == 1 else "i1", offset=start)
        rows = rows.reshape(len(numbers), -1)
        if start == 0:
            return numbers, rows
        views = _unpack(data[:start], request["rules"])
        for view, row in zip(views, self._handed(rows)):
            view.observation = row if self._encoding == 1 else row[: 77 + 101 * view.seats]
        return numbers, views

    def _handed(self, views: Any) -> Any:
        if isinstance(views, list) or self._encoding == 2:
            return views.copy()
        rows = self._numpy.zeros((len(views), _ENCODING_LENGTH), "f4")
        rows[:, : views.shape[1]] = views  # They come without the zeros at their end.
        return rows

    def _plain_answers(self, answers: Any) -> list[object]:
        if isinstance(answers[0], str) or _is_mapping(answers[0]):
            return super()._plain_answers(answers)
        array = self._numpy.asarray(answers)
        is_actions = array.ndim == 1 and array.dtype.kind in "iu"
        if not is_actions and not (array.shape[1:] == (3,) and array.dtype.kind in "iuf"):
            wanted = "a whole number for each view, or a row of three weights"
            raise ValueError(f"act_batch gave {array.dtype} of shape {array.shape}. Give {wanted}")
        if not self._numpy.isfinite(array).all():
            raise ValueError("act_batch gave a weight that is NaN or infinite")
        if is_actions and not 0 <= array.min() <= array.max() <= 2:
            raise ValueError(f"act_batch gave the action {array[(array < 0) | (array > 2)][0]}. The actions are 0, 1 and 2")
        return list(array.tolist())


def _is_mapping(value: object) -> bool:
    from collections import abc

    return isinstance(value, abc.Mapping)


def _plain_or_report(answer: object) -> object:
    try:
        return _plain(answer)
    except Exception as error:  # noqa: BLE001
        return _report(error)


def _plain(answer: Any) -> object:
    """An answer as JSON can hold it. The arena judges it, and says what is wrong with it."""
    if isinstance(answer, str) or answer is None:
        return answer
    if not isinstance(answer, dict) and not _is_mapping(answer):
        raise TypeError(f'a {type(answer).__name__} is no answer. Answer "fold", "call", "raise" or a dict of weights')
    weights: dict[str, object] = {}
    for key, given in answer.items():
        weight = float(given)
        weights[str(key)] = weight if math.isfinite(weight) else str(weight)
    return weights


def _report(error: Exception) -> dict[str, str]:
    """An exception, with the innermost line of the bot's own source that it passed through."""
    import sysconfig
    import traceback

    report = {"error": f"{type(error).__name__}: {error}"[:1000]}
    libraries = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))
    for frame in traceback.extract_tb(error.__traceback__):
        if frame.filename != __file__ and not frame.filename.startswith((*libraries, "<")):
            file = os.path.abspath(frame.filename).removeprefix(os.getcwd() + os.sep).replace(os.sep, "/")
            report["where"] = f"{file}:{frame.lineno}: {(frame.line or '')[:160]}"
    return report


class _Dice:
    """What the `random` module is for one player. Most never draw, so it is seeded when one does."""

    def __init__(self, seed: int) -> None:
        self._seed = seed

    @cached_property
    def stream(self) -> Random:
        return Random(self._seed + 2**32)  # Not the numbers that `setup.random` gives.


_acting: ContextVar[_Dice | None] = ContextVar("acting", default=None)


class _Draw:
    """In place of a function of the `random` module. Like that, and unlike a `partial`, it gains no `self` in a class."""

    def __init__(self, name: str, shared: Callable[..., object]) -> None:
        self.__name__ = name
        self._shared = shared

    def __call__(self, /, *args: object, **options: object) -> object:
        dice = _acting.get()
        return (self._shared if dice is None else getattr(dice.stream, self.__name__))(*args, **options)


def _take_over_random() -> None:
    """Makes each function of the `random` module draw for the acting player, wherever it has been imported already."""
    shared = {name: getattr(random, name) for name in random.__all__ if hasattr(Random, name)}
    swaps = {id(function): _Draw(name, function) for name, function in shared.items()}
    for module in list(sys.modules.values()):
        names = getattr(module, "__dict__", {})
        for name, value in list(names.items()):
            if id(value) in swaps:
                names[name] = swaps[id(value)]
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=lambda: _acting.set(None))  # Helpers must not all draw alike.


def _join_arena() -> tuple[IO[bytes], IO[bytes]]:
    log = os.environ.get("RAZZ_WATCH")
    if log and "_razz_watch" not in sys.modules:
        # A wrapper has replaced PYTHONPATH, so Python did not load the arena's watcher as it started.
        from importlib.util import module_from_spec, spec_from_file_location

        with open(log, encoding="utf-8") as plan:
            spec = spec_from_file_location("_razz_watch", _from_json(plan.readline())["pythonWatcher"])
        assert spec and spec.loader
        sys.modules[spec.name] = module_from_spec(spec)
        spec.loader.exec_module(sys.modules[spec.name])
    _take_over_random()
    usual = sys.excepthook
    sys.excepthook = lambda kind, error, trace: _exit_at(error) if isinstance(error, Outage) else usual(kind, error, trace)
    return _take_pipes()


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
_pipes = _join_arena() if os.environ.pop("RAZZ_PROTOCOL", None) else None
