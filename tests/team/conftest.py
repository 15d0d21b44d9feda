import pytest

from tests.support.home import Home
from tests.support.postgres import Postgres, programs
from tests.support.repos import Repo

SHOP = "git.example.com/acme/shop"
FORMS = ("git@git.example.com:acme/shop.git", "https://ben:hunter2@git.example.com/Acme/shop/")


class Machine(Home):
    """A home with a clone of the repository, at a path and with a form of its address of its own."""

    def __init__(self, path, origin, form):
        super().__init__(path)
        self.name = self.path.name
        self.configure("")
        self.repo = origin.clone(self.folder(f"{self.name}-code") / "shop")
        self.repo.git("remote", "set-url", "origin", form)
        self.cwd = self.repo.path

    def configure(self, text, team=""):
        super().configure(f'{text}\n[team]\nmachine = "{self.name}"\n{team}')

    def __call__(self, method, *arguments, **options):
        with self.library() as holdover:
            holdover.sync()
            return getattr(holdover, method)(*arguments, **options)

    def push(self):
        return self("push", self.cwd)

    def pull(self):
        return self("pull")

    def remember(self, text, **options):
        return self("remember", text, cwd=self.cwd, **options)

    def memories(self):
        return {memory.text: memory.state for memory in self("memories", all=True)}

    def ids(self):
        return sorted(session.id for session in self.sessions())


@pytest.fixture
def machine(tmp_path):
    origin = Repo.create(tmp_path / "origin")
    origin.commit("Start", {"cart.py": "total = 0\n", "tax.py": "rate = 0\n"}, when=1_700_000_000)
    made = []

    def make(name):
        made.append(Machine(tmp_path / name, origin, FORMS[len(made) % 2]))
        return made[-1]

    return make


@pytest.fixture(scope="session")
def postgres():
    if not programs():
        pytest.skip("PostgreSQL is not installed; scripts/install-postgres does that")
    with Postgres() as server:
        yield server


class Team:
    """A team store owned by `lead`, in which ana and ben were given the shop, and eve nothing."""

    def __init__(self, postgres, machine, home):
        self.postgres, self.machine, self.lead = postgres, machine, home
        self.database = postgres.database("lead", "ana", "ben", "eve", "guarded")
        with home.library() as holdover:
            holdover.add_remote(self.url("lead"))
            holdover.init_remote()
            holdover.grant("ana", project=SHOP)
            holdover.grant("ben", project=FORMS[0])

    def url(self, role):
        return self.postgres.url(role, self.database)

    def join(self, role, name):
        made = self.machine(name)
        made("add_remote", self.url(role))
        return made

    def connect(self, role="lead"):
        return self.postgres.connect(role, self.database)

    def rows(self, query, role="lead"):
        with self.connect(role) as connection:
            return connection.execute(query).fetchall()

    def everything(self, role="lead"):
        return str(self.rows("TABLE holdover.items", role) + self.rows("TABLE holdover.pages", role))


@pytest.fixture
def team(postgres, machine, home):
    return Team(postgres, machine, home)
