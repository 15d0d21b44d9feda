"""Live checks: what a session claims, set against the machine as it is now.

`inspection.inspect` runs them under one deadline, and each subject has a module: `history` (the branch),
`commits`, `files`, `runs`, `services`, `urls`. They ask git through `tree.Tree`. `remote` and `leftovers` are
the shorter inspections for another machine's session and for lists of sessions.

To add a check:

1. Write a function that takes the `CheckContext` (or a `Tree`, if it needs git) and returns `Check`s.
   `files.artifacts` is a short one. What it needs from the transcript goes into `digest.claims.Claims`.
2. Call it in `Inspection.run`, through `_attempt` or `self.git`, which turn a failure into `unknown`. Its
   place in the list there is its place in the brief.
3. If it should change the next step, give `Findings` a field, and read that in `brief.steps`.
"""

from holdover.brief.checks.inspection import Findings, inspect

__all__ = ["Findings", "inspect"]
