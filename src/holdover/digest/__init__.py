"""Events -> what a session amounts to. No I/O.

`fold` takes events one at a time in bounded state, and `conclude` turns that state into a `Gist`. Both run
when a session is indexed, so that a brief only has to load the gist.
"""

VERSION = 3  # raise it when the result improves, and stored sessions are digested again
