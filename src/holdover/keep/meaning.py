"""Whether two statements say the same, or the opposite."""


class Meaning:
    def __init__(self, text: str) -> None:
        self.words = text.casefold().rstrip(".!").split()

    def fingerprint(self) -> str:
        from hashlib import sha256

        return sha256(" ".join(self.words).encode()).hexdigest()[:32]
