"""An adversary of your own. Try: sweep play expat lure -n 64 -T 4096 --plugin examples/lure.py"""

import sweep


class Lure(sweep.Adversary):
    """Expert 0 is always right. It says 1 while the learner sleeps, and hides once it tastes.

    Then the other experts take turns as bait, each until the learner stops tasting it.
    """

    deterministic = True  # it adapts to past predictions, but flips no coins
    feedback = ("apple",)

    def refuses(self, cell):
        return "needs n >= 2" if cell.n < 2 else None

    def start(self, game):
        self.n, self.T = game.n, game.T

    def play(self):
        speaker, bitten = 0, False
        for _ in range(self.T):
            reply = yield sweep.Chunk.of_advice([[speaker]], labels=int(speaker == 0))
            tasted = reply.predictions[0] == 1
            if speaker == 0 and tasted:
                speaker = 1
            elif bitten and not tasted:
                speaker = speaker % (self.n - 1) + 1
            bitten = tasted and speaker != 0
