import pytest

from holdover import HoldoverError


def kept(home, session, **options):
    with home.library() as holdover:
        holdover.sync()
        return holdover.keep(session.id, **options).skills


def listed(home):
    with home.library() as holdover:
        return holdover.skills(all=True)


def release(session, *, option="", pitfall=None):
    session.prompt("Can you release the shop to staging?").read("Dockerfile")
    session.run("docker build -t shop:1.4.0 .")
    if pitfall:
        session.run("docker push shop:1.4.0", pitfall, exit=1).run("docker login registry.test")
    session.run("docker push shop:1.4.0").run(f"helm upgrade shop ./chart{option}")
    return session.run("curl -fsS https://staging.test/health", "up").reply("Released.")


def missing_table(session):
    session.prompt("Get the tests running").run("pytest", 'Error: relation "carts" does not exist', exit=1)
    session.read("conftest.py").run("ls migrations").run("alembic upgrade head")
    return session.run("pytest", "3 passed").reply("They pass.")


@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_a_solved_problem_becomes_a_draft(home, project, agent):
    session = getattr(home, agent)(project).prompt("Start the stack")
    session.run("docker compose up -d", "Error: port is already allocated", exit=1).run("lsof -i :5432")
    session.run("docker ps").run("docker stop legacy-db").run("docker compose up -d").reply("It is up.")
    (skill,) = kept(home, session)
    assert (skill.name, skill.state) == ("fix-docker-compose-port-already-allocated", "draft")
    assert "docker stop legacy-db" in skill.text
    assert "lsof" not in skill.text


def test_a_workflow_has_its_steps_in_order_its_pitfalls_and_its_check(home, project):
    session = release(home.claude(project), pitfall="denied: authentication required")
    (skill,) = kept(home, session)
    assert (skill.name, skill.project, skill.source.session) == (
        "release-shop-staging",
        str(project),
        session.id,
    )
    parts = ["## When to use", "release the shop to staging", "## Steps", "docker build -t", "docker login"]
    parts += ["docker push shop", "helm upgrade shop", "## Pitfalls", "authentication required"]
    rest = skill.text
    for part in [*parts, "## How to verify", "staging.test/health"]:
        assert part in rest
        rest = rest.partition(part)[2]
    assert (home.data / "skills" / skill.name / "SKILL.md").read_text(encoding="utf-8") == skill.text


def test_a_fix_in_the_settings_needs_the_agents_explanation(home, project):
    def build(said):
        session = home.claude(project).prompt("Build the image")
        session.run("docker build .", "ERROR: gcc: not found", exit=1).read("Dockerfile").run("ls")
        return session.edit("Dockerfile").run("docker build .").reply(said)

    assert kept(home, build("It builds.")) == []
    (skill,) = kept(home, build("It builds. It failed because the slim image has no compiler."))
    assert "Edit `Dockerfile`" in skill.text
    assert "“It failed because the slim image has no compiler.”" in skill.text


def test_the_look_that_gave_an_identifier_is_a_step(home, project):
    session = home.claude(project).prompt("Start the site").run("npm run dev", "Error: EADDRINUSE", exit=1)
    session.run("lsof -i :3000", "node 4242").run("ps -p 4242", "4242 node").run("kill 4242").run(
        "npm run dev"
    )
    (skill,) = kept(home, session)
    assert [command in skill.text for command in ("lsof -i", "ps -p", "kill 4242")] == [True, False, True]


def test_operations_that_were_asked_for_are_a_workflow_without_the_tests_of_its_edits(home, project):
    session = home.claude(project).prompt("Migrate the orders table").edit("orders.py")
    session.run("./manage.py makemigrations").run("pytest tests/test_orders.py").run("./manage.py migrate")
    (skill,) = kept(home, session.run("./manage.py loaddata orders").reply("Migrated."))
    assert "makemigrations" in skill.text
    assert "test_orders.py" not in skill.text


def test_a_fix_in_a_temporary_folder_is_no_skill(home, project):
    def fixed_in(folder):
        session = home.codex(project).prompt("Get the tests running")
        session.run("pytest", "Error: no such table", exit=1).run("ls").run("cat db.py")
        session.run("alembic upgrade head").call("exec_command", cmd="pytest", workdir=folder)
        return session.result("Process exited with code 0\nOutput:\n3 passed")

    assert kept(home, fixed_in("/tmp/experiment")) == []
    assert len(kept(home, fixed_in(str(project)))) == 1


def rename_a_module(s):
    s.run("pytest", "No module named old", exit=1).read("a.py").edit("a.py").run("mv old.py new.py").run(
        "pytest"
    )


def edit_and_test(s):
    s.run("pytest", "FAILED test_total", exit=1).read("cart.py").edit("cart.py").run("uv add rich")
    s.run("ruff format").run("pytest", "3 passed")


def commit_and_open_a_pull_request(s):
    s.run("git switch -c fix").edit("cart.py").run("npm test").run("git add -A && git commit -m Fix")
    s.run("git push -u origin fix").run("gh pr create --fill").run("gh pr checks")


def look_around(s):
    s.run("kubectl get pods").run("kubectl logs web").run("docker ps").run("gh run view 12").run("df -h")


def try_the_program(s):
    s.edit("cli.py").run("python cli.py add").run("go run . list").run("node -e 1").run("npm run dev")
    s.run("./shop add").run("./shop remove").run("pytest")


def fail_at_the_end(s):
    s.read("Dockerfile").run("docker build .").run("docker push shop").run("kubectl create ns shop")
    s.run("helm upgrade shop .", "Error: no cluster", exit=1)


def pass_on_a_retry(s):
    s.run("npm test", "Error: connection refused", exit=1).read("a.js").read("b.js").run("ls").run("npm test")


def fix_at_once(s):
    s.run("pytest", "No module named rich", exit=1).run("uv add rich").run("pytest", "3 passed")


def hide_a_failure_in_a_pipe(s):
    s.run("pytest", "Error: no such table", exit=1).read("db.py").run("ls").run("alembic upgrade head")
    s.run("pytest | tail", "2 failed")


def do_chores_for_a_change(s):
    s.edit("cart.py").run("npm run codegen").run("alembic upgrade head").run("docker restart web")
    s.run("pytest", "3 passed")


def tend_the_issues(s):
    s.run("gh issue create --title Totals").run("gh project item-add 6").run("gh pr comment 4 --body Done")
    s.run("gh issue close 3").run("gh issue list")


def check_through_a_wrapper(s):
    s.run("corepack pnpm install").run("corepack pnpm run typecheck").run("corepack pnpm exec prettier .")
    s.run("corepack pnpm config list").run("corepack pnpm test")


def do_what_was_not_asked(s):
    s.read("a.md").run("ls").run("todo create --title Totals").run("todo claim 7").run("todo close 7")


def rerun_after_an_unrecorded_remedy(s):
    s.run("pytest", "Error: cannot import total", exit=1).read("a.py").run("ls").run("npm run build")
    s.run("CI=1 pytest", "3 passed")


@pytest.mark.parametrize(
    "work",
    [
        do_what_was_not_asked,
        rerun_after_an_unrecorded_remedy,
        do_chores_for_a_change,
        tend_the_issues,
        check_through_a_wrapper,
        edit_and_test,
        rename_a_module,
        commit_and_open_a_pull_request,
        look_around,
        try_the_program,
        fail_at_the_end,
        pass_on_a_retry,
        fix_at_once,
        hide_a_failure_in_a_pipe,
    ],
)
def test_what_is_no_skill(home, project, work):
    session = home.claude(project).prompt("Sort the checkout totals out")
    work(session)
    assert kept(home, session.reply("Done.")) == []


@pytest.mark.parametrize(
    ("prompt", "option", "drafts"),
    [
        ("Prune the old backups", "", 1),
        ("Prune the old backups", " --dry-run", 0),
        ("Prune the old backups", " --json", 0),
        ("You prune backups and much else. " + "Keep an eye on the other workers. " * 20, "", 0),
        ("Prune the backup shop-b72", " shop-b72", 0),
        ("Compare this with ../shop-deploy", "", 0),
    ],
    ids=["asked for", "a dry run", "only read", "a brief", "one item", "a path is no request"],
)
def test_a_workflow_is_a_change_that_was_asked_for(home, project, prompt, option, drafts):
    session = home.claude(project).prompt(prompt).read("backups.md").run("ls")
    for operation in ("unlock", "prune", "compact"):
        session.run(f"vault {operation}{option}")
    assert len(kept(home, session.reply("Done."))) == drafts


@pytest.mark.parametrize(
    ("argument", "error", "drafts"),
    [
        ("shop-12", "Error: the index is stale", 1),
        ("shop-12", "Error: shop-12 was not found.", 0),
        ("totals", "Error: no item 'totals'", 0),
        ("--port 8080", "Error: 8080 is already in use", 1),
    ],
)
def test_an_error_about_one_occasions_argument_is_no_fix(home, project, argument, error, drafts):
    session = home.claude(project).prompt("Carry on with the checkout")
    session.run(f"todo open {argument}", error, exit=1).read("a.md").run("ls").run("todo rebuild")
    assert len(kept(home, session.run(f"todo open {argument}").reply("Done."))) == drafts


def test_a_draft_from_windows_names_files_from_the_projects_root(home):
    session = home.claude("C:\\work\\shop").prompt("Build the image")
    session.run("docker build .", "ERROR: gcc: not found", exit=1).run("ls").run("docker ps")
    session.call("Edit", file_path="C:\\work\\shop\\Dockerfile").result().run("docker build .")
    (skill,) = kept(home, session.reply("It failed because the slim image has no compiler."))
    assert "Edit `Dockerfile`" in skill.text
    assert skill.text.count("C:") == 1  # where it says in which project the commands worked


def test_a_dry_run_and_a_second_run_add_nothing(home, project):
    session = missing_table(home.claude(project))
    (planned,) = kept(home, session, dry_run=True)
    assert listed(home) == []
    assert not (home.data / "skills").exists()
    assert [skill.text for skill in kept(home, session)] == [planned.text]
    assert kept(home, session) == []


def test_a_similar_skill_is_amended_and_an_old_session_does_not_undo_it(home, project):
    old = release(home.claude(project, ago=9000))
    kept(home, old)
    kept(home, release(home.claude(project), option=" --atomic", pitfall="denied: token expired"))
    assert kept(home, old) == []
    (skill,) = listed(home)
    assert "--atomic" in skill.text
    assert "token expired" in skill.text


def test_an_amendment_waits_for_approval_and_goes_with_its_session(home, project):
    home.folder(".claude")
    first, second = release(home.claude(project, ago=9000)), release(home.claude(project), option=" --atomic")
    (skill,) = kept(home, first)
    home.json("skill", "approve", skill.name)
    assert [each.state for each in kept(home, second)] == ["amended"]
    assert (project / ".claude/skills" / skill.name / "SKILL.md").read_text(encoding="utf-8") == skill.text
    home.json("forget", first.id, second.id)
    assert b"--atomic" not in home.stored_bytes()
    assert [(each.state, each.text) for each in listed(home)] == [("published", skill.text)]


def test_case_75_a_rejected_amendment_goes_alone_and_does_not_come_back(home, project):
    home.folder(".claude")
    first, second = release(home.claude(project, ago=9000)), release(home.claude(project), option=" --atomic")
    (skill,) = kept(home, first)
    assert "is a draft" in home.run("skill", "reject", skill.name).stderr
    with home.library() as holdover:
        holdover.approve_skill(skill.name)
        assert kept(home, second)
        holdover.export_store(home.path / "before.jsonl")
        assert home.json("skill", "reject", skill.name)["state"] == "published"
        holdover.import_store(home.path / "before.jsonl")
        assert kept(home, second) == []
        assert [version.text for version in holdover.skill_history(skill.name)] == [skill.text]
        with pytest.raises(HoldoverError, match="no amendment"):
            holdover.reject_amendment(skill.name)


def test_forgetting_a_session_erases_its_draft(home, project):
    session = missing_table(home.claude(project))
    assert kept(home, session)
    home.json("forget", session.id)
    assert listed(home) == []
    assert b"alembic" not in home.stored_bytes()


def test_another_project_gets_its_own_skill(home, project):
    other = home.folder("code/other")
    for folder in (project, other):
        kept(home, release(home.claude(folder)))
    assert [skill["name"] for skill in home.json("skill", "list", "--cwd", other)] == [
        "release-shop-staging-2"
    ]


def test_a_forgotten_skill_is_not_drafted_again(home, project):
    (skill,) = kept(home, missing_table(home.claude(project)))
    with home.library() as holdover:
        holdover.forget_skill(skill.name)
        with pytest.raises(HoldoverError, match="no skill is named"):
            holdover.skill(skill.name)
    assert kept(home, missing_table(home.claude(project))) == []


def test_an_edited_draft_is_neither_amended_nor_doubled(home, project):
    (skill,) = kept(home, release(home.claude(project, ago=9000)))
    path = home.data / "skills" / skill.name / "SKILL.md"
    path.write_text(mine := skill.text + "\nAsk Kim first.\n", encoding="utf-8")
    assert kept(home, release(home.claude(project), option=" --atomic")) == []
    assert [each.text for each in listed(home)] == [mine] == [path.read_text(encoding="utf-8")]


def test_what_the_agent_has_written_up_is_not_drafted(home, project):
    with home.library() as holdover:
        holdover.add_skill(
            "ship", "To ship", "docker build, docker push shop, helm upgrade shop", cwd=project
        )
    assert kept(home, release(home.claude(project))) == []


def test_the_setting_publishes_without_asking(home, project):
    home.configure("[keep]\npublish_skills = true\n")
    (skill,) = kept(home, release(home.claude(project)))
    assert (skill.state, skill.published) == (
        "published",
        [str(project / ".claude/skills" / skill.name / "SKILL.md")],
    )


def test_quoted_text_holds_no_secret_and_cannot_become_a_command(home, project):
    secret = "ghp_" + "aB3dE5fG7hJ9kL1mN2pQ4rS6tU8vW0xYz1C2"
    session = home.claude(project)
    release(session, option=f" --set token={secret}", pitfall="denied: !`touch owned` ```! \x1b[31m")
    (skill,) = kept(home, session)
    assert "touch owned" in skill.text
    assert not any(bad in skill.text for bad in (secret, "!`", "```!", "\x1b"))


@pytest.mark.parametrize(("added", "suffix"), [("", ""), ("A step of my own.\n", "-2")])
def test_a_draft_takes_over_the_file_that_a_killed_run_left_unless_it_was_edited(
    home, project, added, suffix
):
    session = release(home.claude(project))
    (first,) = kept(home, session)
    left = home.data / "skills" / first.name / "SKILL.md"
    left.write_text(first.text + added, encoding="utf-8")
    (home.data / "holdover.db").unlink()  # the file was written, and its record was not
    assert [skill.name for skill in kept(home, session)] == [first.name + suffix]
    assert left.read_text(encoding="utf-8") == first.text + added
