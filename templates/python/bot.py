"""A Razz bot. The lowest five of seven cards win: aces are low, and pairs are bad."""

from razz_arena import Answer, Setup, View, low_of, serve

EIGHT_LOW = low_of("87654")


class Mine:
    """A player, made anew for each match. Keep all that it remembers on `self`."""

    def __init__(self, setup: Setup) -> None:
        # It plays three different ranks up to this one. The config's `params` set it.
        self.enter_with = setup.params.get("enterWith", 8)

    def act(self, view: View) -> Answer:
        """Answer "fold", "call" or "raise". Each is always legal: a fold checks when that is free."""
        if view.street == 3:
            # low_cards(8) is how many different ranks I hold from the ace to the eight.
            if view.low_cards(self.enter_with) == 3:
                return "raise"
            # Weights make a mixed strategy, which the arena samples.
            return {"fold": 0.5, "call": 0.5} if view.low_cards(self.enter_with) == 2 else "fold"

        # Smaller is better, for a hand of five cards or more and for a board alike.
        if view.street >= 5 and view.low <= EIGHT_LOW:
            return "raise"
        if all(view.board(view.seat) < view.board(seat) for seat in view.opponents):
            return "raise" if view.bets == 0 else "call"

        # Stay in while a ten-low is at most one card away, or two on fourth street.
        missing = 5 - view.low_cards(10)
        return "call" if missing <= {4: 2, 5: 1, 6: 1, 7: 0}[view.street] else "fold"


if __name__ == "__main__":
    serve(Mine)
