"""Whatever a hook sends, it is stored or passed over, and the session can still be read."""

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from holdover.compat import history, observing

KEYS = "command file_path todos content questions question options plan subject taskId status stdout answers"
TOOLS = (
    "Bash Edit Read AskUserQuestion ExitPlanMode TodoWrite TaskCreate TaskUpdate Agent KillShell apply_patch"
)
HOOKS = (
    "prompt_submit post_tool_use post_tool_use post_tool_failure subagent_stop task_completed notification"
)

texts = st.text(max_size=8) | st.sampled_from(
    ["git commit -m x", "Exit code 1", "*** Add File: a\0", "Why?", "{"]
)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | texts,
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS.split()), inner, max_size=6)
    ),
    max_leaves=8,
)
fields = ("prompt", "tool_input", "tool_output", "error", "last_message", "task_subject", "task_id")
payloads = st.fixed_dictionaries(
    {"tool_name": st.sampled_from(TOOLS.split())} | dict.fromkeys(fields, values)
)


@settings(max_examples=50, suppress_health_check=list(HealthCheck))
@given(st.sampled_from(HOOKS.split()), payloads)
def test_any_payload(home, project, hook, data):
    with home.library() as holdover:
        reply = observing.observe(holdover, hook, "s", "shop", str(project), "2026-03-31T18:00:00Z", data)
        stored = [each["id"] for each in history.observations(holdover, "s")["observations"]]
        assert reply.get("observationId") in stored or reply.keys() & {"skipped", "deduplicated"}
        assert history.memory_sessions(holdover)["sessions"][0]["observationCount"] == len(stored)
        assert holdover.resume(cwd=project).session.id == "s"


def test_a_patch_is_an_edit_unless_it_is_only_quoted(home, project):
    patch = "*** Begin Patch\n*** Update File: cart.py\n*** End Patch"
    calls = [
        ("apply_patch", {"command": patch}),
        ("Write", {"file_path": "fix.patch", "content": patch}),
        ("mcp__tracker__comment", {"body": f"Try this:\n{patch.replace('cart', 'tax')}"}),
    ]
    with home.library() as holdover:
        for name, arguments in calls:
            data = {"tool_name": name, "tool_input": arguments}
            observing.observe(holdover, "post_tool_use", "s", "shop", str(project), "2026-03-31T18:00Z", data)
        edited = [event.text for event in holdover.show("s").events if event.kind == "edit"]
    assert edited == [str(project / "cart.py"), str(project / "fix.patch")]
