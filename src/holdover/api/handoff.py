from holdover.api.core import Core


class Handoff(Core):
    pass
