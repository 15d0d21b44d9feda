from holdover.api.core import Core


class Sharing(Core):
    pass
