"""The class `Holdover`: the library, and all that the commands call."""

from holdover.api.handoff import Handoff
from holdover.api.history import History
from holdover.api.launching import Launching
from holdover.api.memories import Memories
from holdover.api.recall import Recall
from holdover.api.recording import Recording
from holdover.api.resets import Resets
from holdover.api.sharing import Sharing
from holdover.api.skills import Skills
from holdover.api.wiring import Wiring


class Holdover(Resets, History, Recall, Launching, Skills, Memories, Handoff, Recording, Sharing, Wiring):
    """One user's store. It reads the agents' files only when asked to, with `sync` or `sync_recent`.

    `home` holds the store and config.toml, like HOLDOVER_HOME. `env` replaces the process's environment,
    which says where the agents keep their files. An instance belongs to the thread that first uses it.
    Every failure is a `HoldoverError`.
    """
