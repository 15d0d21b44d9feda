"""Live checks: what a session claims, set against the machine as it is now.

`inspection.inspect` runs them under one deadline, and each subject has a module: `history` (the branch),
`commits`, `files`, `runs`, `services`, `urls`. They ask git through `tree.Tree`. `remote` and `leftovers` are
the shorter inspections for another machine's session and for lists of sessions.

To add a check:

1. If it needs something new from the transcript, collect that in `digest.work`, give `digest.claims.Claims`
   a field, fill it in `conclude._claims`, and raise `digest.VERSION`. List a new class in
   `digest.model._RECORDS`.
2. Write a function that takes the `CheckContext` (or a `Tree`, if it needs git) and returns `Check`s, of a
   kind in `model.CheckKind`. `files.artifacts` is a short one.
3. Call it in `Inspection.run`, through `_attempt` or `self.git`, which turn a failure into `unknown`, and add
   its result to `checks` there. The brief keeps that order, but puts `changed` checks first.
4. If it concerns only this machine, clear its claims in `remote._inspect`.
5. If it should change the next step, give `Findings` a field, and read that in `brief.steps`.
"""

from holdover.brief.checks.inspection import Findings, inspect

__all__ = ["Findings", "inspect"]
