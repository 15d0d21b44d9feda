from holdover.api.core import Core


class Memories(Core):
    pass
