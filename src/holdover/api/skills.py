from holdover.api.core import Core


class Skills(Core):
    pass
