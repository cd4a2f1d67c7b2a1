"""Enters with three low cards, and goes on for as long as no board is far ahead of its draw."""

from razz_arena import Answer, Setup, View, low_of, serve

MADE = low_of("87654")


class Steady:
    """The arena makes one for each match and rotation. Keep what it learns on `self`."""

    def __init__(self, setup: Setup) -> None:
        self.enter_with: int = setup.params.get("enterWith", 8)

    def act(self, view: View) -> Answer:
        if view.street == 3:
            # Weights are a mixed strategy, which the arena samples.
            return "raise" if view.low_cards(self.enter_with) == 3 else {"fold": 0.9, "raise": 0.1}
        if view.street >= 5 and view.low <= MADE:
            return "raise"
        if all(view.board(view.seat) < view.board(seat) for seat in view.opponents):
            return "raise" if view.bets == 0 else "call"
        return "call" if view.low_cards(9) >= min(view.street - 1, 5) else "fold"


if __name__ == "__main__":
    serve(Steady)
