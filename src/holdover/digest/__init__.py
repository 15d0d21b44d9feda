"""Events -> what a session amounts to. No I/O.

A `DigestState` takes events one at a time in bounded space, and `conclude` turns it into a `Digest`. Both run
when a session is indexed, so that a brief only has to load the digest.
"""

VERSION = 7  # raise it when the result or its stored form changes, and stored sessions are digested again
