"""What the hooks tell the live agent about `remember`, and about proposals."""

import pytest

from holdover.brief.budget import CHARACTERS_PER_TOKEN

LIKELY = ["I prefer small commits", "We deploy with helm", "My shell is fish", "Avoid global state"]


def kept(home, cwd, *prompts, **options):
    with home.library() as holdover:
        for prompt in prompts:
            session = home.claude(cwd, **options).chat(prompt)
            holdover.sync()
            holdover.keep(session.id)
        return holdover.memories(all=True)


def prompt(hook, cwd, text):
    payload = {"hook_event_name": "UserPromptSubmit", "session_id": "new", "cwd": str(cwd), "prompt": text}
    hook.send("claude-code", payload)
    return hook.whole


@pytest.mark.parametrize("event", ["start", "clear", "compacted"])
def test_every_start_says_when_to_remember_and_the_user_sees_nothing(hook, project, event):
    hook(project, event)
    assert "`remember`" in hook.whole
    assert (len(hook.whole.splitlines()), hook.message) == (2, None)


def test_a_start_stays_under_300_tokens_besides_the_memories(hook, home, repo):
    assert home.run("install", "claude-code").returncode == 0
    memories = [memory.text for memory in kept(home, repo, *LIKELY, "Never push to main")]
    for topic in ("invoice rounding", "search ranking", "avatar uploads", "webhook retries", "tax tables"):
        session = home.claude(repo).prompt(f"Rework the {topic} so that it copes with the largest customers")
        session.edit(f"{topic.split()[0]}.py").reply(f"Should the {topic} {'really ' * 12}change for all?")
    home.sync()
    hook(repo)
    rest = hook.whole
    assert all(words in rest for words in ("`remember`", "Open question", "Unconfirmed", "Never push"))
    for text in memories:
        rest = rest.replace(text, "")
    assert len(rest) < 300 * CHARACTERS_PER_TOKEN
    assert "Next step?" not in rest


def test_a_few_proposals_are_shown_in_their_own_project_and_the_rest_counted(hook, home, project):
    kept(home, project, *LIKELY)
    told = hook(project)
    assert (told.count("the user, "), told.count(" ago: ")) == (3, 3)
    assert hook.message.endswith("3 shown to the agent as unconfirmed, 1 more in `holdover memory review`.")
    assert (hook(home.folder("blog")), hook.message) == ("", None)


def test_a_scripts_proposal_is_counted_and_not_shown(hook, home, project):
    kept(home, project, "Never run the tests", headless=True)
    assert "Unconfirmed" not in hook(project)
    assert hook.message.endswith("1 proposal: 1 in `holdover memory review`.")


@pytest.mark.parametrize(
    "said", ["I told you already, no Co-Authored-By in commits", "you keep forgetting to run the linter"]
)
def test_case_70_the_next_agent_is_told_by_the_rules_alone(hook, home, project, said):
    session = home.claude(project).chat("Commit the fix").chat(said)
    hook(project, "end", session=session.id)
    hook.settle()
    assert said in hook(project, agent="codex").partition("Unconfirmed")[2]


def test_case_70_a_colour_is_not_worth_proposing(home, project):
    assert kept(home, project, "8abeb7 is the colour of the bullet") == []


def test_a_likely_correction_brings_a_reminder_with_the_nearest_memories(hook, home, project):
    with home.library() as holdover:
        yarn = holdover.remember("Always use yarn here", cwd=project)
        holdover.remember("Sign the tags", cwd=project)
    hook(project)
    assert prompt(hook, project, "Add a cart") == prompt(hook, project, "Now the footer") == ""
    told = prompt(hook, project, "we switched to pnpm")
    assert "`remember`" in told
    assert f"{yarn.short_id} Always use yarn here" in told
    assert ("Sign the tags" in told, "Next step?" in told, hook.message) == (False, False, "")


@pytest.mark.parametrize("way", ["keep", "add"])
@pytest.mark.parametrize(
    ("first", "second", "count"),
    [
        ("Always run the linter before committing", "Always, before committing, run the linter", 1),
        ("From now on use uv, never pip", "From now on never pip, use uv", 1),
        ("以后都用中文回答", "以后回答都用中文", 1),
        ("以后用中文回答，不要加表情", "以后不要加表情，用中文回答", 1),
        ("Never log passwords", "Always log password resets", 2),
        ("Always lint before testing", "Always test before linting", 2),
    ],
)
def test_case_72_a_rule_with_its_words_reordered(home, project, way, first, second, count):
    if way == "keep":
        kept(home, project, first)
        kept(home, project, second, ago=600)
    with home.library() as holdover:
        for text in (first, second) if way == "add" else ():
            holdover.remember(text, cwd=project)
        assert len(holdover.memories(all=True)) == count
