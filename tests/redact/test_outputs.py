"""Output that is a secret because of the command that printed it. ⟦…⟧ marks what must go."""

import re

import pytest

from holdover.model import Event
from holdover.store.clean import clean_data

HEX = "9f2c41d07be35a68" * 2


@pytest.mark.parametrize(
    ("command", "sample"),
    [
        ("printenv DB_PASSWORD", "⟦swordfish⟧"),
        ("cd app && echo $API_KEY", "⟦hunter2!⟧"),
        ('ssh host "echo key: ${API_KEY}"', f"key: ⟦{HEX}⟧"),
        ("cat ~/.vault-token", "⟦s.hunter22⟧"),
        ("cat config/master.key", f"⟦{HEX}⟧"),
        ("gcloud secrets versions access latest --secret=db", "⟦blue-sky-tree⟧"),
        ("gh auth token", f"⟦{HEX}⟧"),
        ("op read op://work/db/login", "⟦hunter2⟧"),
        ("pass show mail", "⟦hunter2⟧\nuser: bob"),
        ("aws ecr get-login-password", f"⟦{HEX}⟧"),
        ("security find-generic-password -s mail -w", "⟦hunter2⟧"),
        ("kubectl get secret db -o yaml", "data:\n  url: ⟦aHVudGVyMg==⟧\nkind: Secret"),
        ("openssl rand -hex 16", f"⟦{HEX}⟧"),
        ("grep DB_PASSWORD .env | cut -d= -f2", "⟦Lantern5!x⟧"),
        ("grep -A1 DB_PASSWORD deploy.yaml | grep -n value", '2:    value: "⟦kettle-Drum55⟧"'),
        ("grep -oP '(?<=^API_KEY=).*' .env", f"⟦{HEX}⟧"),
        ("sed -n 's/^password=//p' ~/.my.cnf", "⟦lakeside88⟧"),
        ("awk '/token/ {print $2}' hosts.yml", f"⟦{HEX}⟧"),
        ("grep -rl password src", "src/auth2/Login22.tsx\nDockerfile2"),
        ("rg -o 'token\\w+' src", "src/a.ts:tokenV2Header\nsrc/b.ts:tokenBase64"),
        ("git log --format=%H --all | grep -v token", f"{HEX}1a2b3c4d"),
        ("printenv API_KEY || echo nothing-there", "nothing-there"),
        ("echo $API_KEY | wc -c; git rev-parse HEAD", f"41\n{HEX}"),
        ("echo $BUILD && echo pass", "build42\npass"),
        ("cat src/secrets/index.ts", "oauth2Client"),
        ("kubectl get secrets", "NAME      TYPE\ndb-creds2  Opaque"),
        ('curl -H "X-Token: $TOKEN" x.example/get | jq -r .id', HEX),
        ('git commit -qm "Show the token" && git rev-parse HEAD', HEX),
    ],
)
def test_a_printed_secret_goes_and_other_output_stays(command, sample):
    event = Event("command", "", 0, command)
    expected = {"output": re.sub("⟦.*?⟧", "[redacted]", sample)}
    assert clean_data({"output": re.sub("[⟦⟧]", "", sample)}, event) == expected
    assert clean_data(expected, event) == expected
