from holdover.api.core import Core


class Recording(Core):
    pass
