"""Every start advises the agent on `remember`. Most tests are about what else it is told."""

from holdover.keep.reminder import AT_A_PROMPT, AT_A_START


def without_advice(context):
    for advice in (AT_A_START, AT_A_PROMPT):
        context = context.replace(f"<holdover-brief>{advice}</holdover-brief>", "")
        context = context.replace(f"{advice}\n", "")
    return context
