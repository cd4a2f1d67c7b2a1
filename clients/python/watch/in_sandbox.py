"""The `sitecustomize` of a sandbox, where nothing is watched. Python imports it as it starts."""

import os
import random
import sys

random.seed(0)  # A table that a bot fills as it loads is then the same in every process, and the same as in the open.

# Then the module of this name that Python would have found without the arena.
sys.path.remove(os.path.dirname(__file__))
_own = sys.modules.pop(__name__)
try:
    __import__(__name__)
except ModuleNotFoundError as error:
    if error.name != __name__:
        raise
finally:
    sys.modules[__name__] = _own
