"""A session is digested the same whether it is read at once or an event at a time."""

from holdover.digest.conclude import conclude
from holdover.digest.model import Digest
from holdover.digest.state import DigestState
from holdover.model import Event

STEPS = [
    ("prompt", "Fix the total of the cart. Never touch the schema.", {}),
    ("plan", "", {"items": [{"id": "1", "text": "Round once", "status": "pending"}]}),
    ("tool", "Read", {"read": "/shop/cart.py"}),
    ("reply", "The problem is that each line is rounded before the lines are added up.", {}),
    ("edit", "/shop/cart.py", {"ok": True, "sums": [1, 2]}),
    ("command", "npm run dev --port 3000", {"background": True}),
    ("command", "git commit -m Round", {"exit": 0, "output": "[main 1a2b3c4] Round"}),
    ("command", "gh pr create -t Round", {"exit": 0, "output": "https://example.com/shop/pull/7"}),
    ("edit", "/shop/cart.py", {"ok": True, "sums": [2, 1]}),
    ("command", "git stash", {"exit": 0, "output": "Saved working directory"}),
    ("command", "pytest tests/test_cart.py", {"exit": 1, "output": "1 failed"}),
    ("command", "pytest", {"exit": 0, "output": "9 passed"}),
    ("reply", "Fixed. Should I also round the tax?", {"final": True}),
]
EVENTS = [
    Event(kind, str(at), float(at), text, data, at=at) for at, (kind, text, data) in enumerate(STEPS, 1)
]


def test_the_state_and_the_digest_survive_being_stored():
    whole, stored = DigestState.begin("/shop"), DigestState.begin("/shop")
    for event in EVENTS:
        whole.add(event)
        stored.add(event)
        stored = DigestState.load(stored.dump())
        assert stored == whole
    digest = conclude(stored, {}, lambda at: EVENTS[at - 1])
    assert digest.question and digest.set_aside and digest.pull_requests and digest.claims.services
    assert digest.failures == []
    assert Digest.load(digest.dump()) == digest
