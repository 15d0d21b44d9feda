"""Which sessions are one piece of work, and what that work has gathered. No I/O.

`opening` reads what a first prompt says about earlier work, and `cues` what a session can be known by.
`linking` sets the one against the other, for the indexer and the prompt hook alike. `carried` adds up what
the sessions of a thread leave to the next. docs/threads.md has the main rules in words.
"""
