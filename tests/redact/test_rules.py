"""Each kind of secret, and each kind of text that must stay readable. ⟦…⟧ marks what must go."""

import json
import re

import pytest

from holdover.redact import redact

HEX = "9f2c41d07be35a68" * 2
RANDOM = "Zk3Qv9XbT1mWp7Lc" + "R5yHn2DsJ8gF4uEa"

SECRETS = rf"""
API_KEY=⟦abc123⟧
DB_PASS=⟦swordfish⟧
export JWT_SECRET="⟦two words⟧"
     8→SMTP_PASSWORD=⟦p@ss(w0rd)&x=1⟧
    12	SIGNING_KEY=⟦plainword⟧ # rotated monthly
.env:3:SESSION_SECRET=⟦keyboard_cat⟧
SECRET_KEY_BASE=⟦{HEX}⟧
API_KEY_PROD=⟦hunter22⟧
MAILER_THING=⟦{RANDOM}⟧
PGPASSWORD=⟦hunter2⟧ psql -h db
MYSQL_PWD=⟦hunter2⟧
DB_PASSWORD=⟦$ecr3t!⟧
DB_PASSWORD=⟦Enterprise⟧
DB_PASSWORD=⟦пароль123⟧
DB_PASSWORD="⟦unclosed1⟧
SENTRY_DSN=https://⟦{HEX}⟧@o1.ingest.example/4
A=1\nDB_PASS=⟦hunter2⟧\nB=2
POSTGRES_PASSWORD: ${{DB_PASSWORD:-⟦hunter2⟧}}
ENV API_TOKEN ⟦abc123def⟧
$env:API_KEY = "⟦abc123⟧"
{{"password": "⟦sword\"fish⟧", "user": "bob"}}
{{"apiKey":"⟦{HEX}⟧","n":1}}
{{\"client_secret\": \"⟦s3cr3t-value⟧\"}}
{{'password' => '⟦swordfish⟧'}}
  password: ⟦swordfish⟧
  password: ⟦sunshine⟧ # staging
  password: ⟦my_secret_password⟧
  password: ⟦Xy7(kq!2z⟧
  password: |¶    ⟦hunter2⟧¶  user: bob
- name: DB_PASSWORD¶  value: ⟦hunter2⟧
{{"name": "API_TOKEN", "value": "⟦abc123⟧"}}
  client-key-data: ⟦{RANDOM}==⟧
aws_secret_access_key = ⟦{RANDOM}/K7+abc9⟧
aws configure set aws_secret_access_key ⟦{RANDOM}⟧
spring.datasource.password=⟦hunter2⟧
token = "⟦3f2b8c1e-7a4d-4e9b-b6c5-0d1e2f3a4b5c⟧"
password: str = "⟦swordfish⟧"
connect(user="bob", password="⟦swordfish⟧")
os.environ["API_KEY"] = "⟦abc123⟧"
define('DB_PASSWORD', '⟦swordfish⟧');
<password>⟦hunter2⟧</password>
<add key="ApiKey" value="⟦abc123def⟧"/>
**Password:** ⟦hunter2⟧
| password | ⟦hunter2!⟧ |
//registry.example/:_authToken=⟦{HEX}⟧
{{"auth": "⟦{RANDOM}⟧"}}
https://x.example/a?access_token=⟦abc123def456⟧&page=2
https://x.example/a?user=bob&password=⟦swordfish⟧&page=2
https://x.example/blob?sv=2024&sig=⟦{RANDOM}%3D⟧
Server=db;User Id=sa;Password=⟦Hunter2!⟧;Encrypt=true
AccountName=a;AccountKey=⟦{RANDOM}==⟧;EndpointSuffix=x
host=db user=app password=⟦swordfish⟧ dbname=x
tool --password ⟦swordfish⟧ --verbose
tool --api-key=⟦abc123def⟧ run
tool --token "⟦abc123def⟧"
mysql -u root -p⟦hunter2⟧ shop
mysqldump -uroot -p'⟦two words⟧' shop
curl -s -u admin:⟦swordfish⟧ https://x.example
curl https://x.example \¶  --user "admin:⟦hunter2⟧"
curl -b 'sid=⟦abc123def⟧' x.example
sshpass -p ⟦hunter2⟧ ssh -p 2222 host
redis-cli -h cache -a ⟦hunter2⟧ ping
docker login -u bob -p ⟦hunter2⟧
openssl rsa -passin pass:⟦hunter2⟧
echo '⟦hunter2⟧' | sudo -S ls
echo bob:⟦hunter2⟧ | chpasswd
CREATE USER bob IDENTIFIED BY '⟦swordfish⟧';
ALTER ROLE app WITH PASSWORD '⟦swordfish⟧';
machine x.example login bob password ⟦swordfish⟧
requirepass ⟦hunter2⟧
postgres://app:⟦hunter2⟧@db/x
DATABASE_URL=postgres://app:⟦p@ss/w#r?d:1⟧@db.example:5432/x
redis://:⟦hunter2⟧@cache:6379
amqp://app:⟦12345⟧@mq
smtp://bob@x.example:⟦hunter2⟧@mail.example
https://bob:⟦hunter2⟧@registry.example/@scope/pkg
app:⟦hunter2⟧@tcp(db:3306)/x
https://hooks.slack.com/services/T0001/B0001/⟦{RANDOM}⟧
https://discord.com/api/webhooks/1234567890/⟦{RANDOM}⟧
https://api.telegram.org/bot123456789:⟦AA{RANDOM}x⟧/getMe
curl -H "Authorization: Bearer ⟦abc123⟧" x.example
Authorization: Basic ⟦Ym9iOmh1bnRlcjI=⟧
{{"Authorization": "token ⟦{HEX}⟧"}}
headers.set("Authorization", "Bearer ⟦abc123def⟧")
send it as Bearer ⟦{RANDOM}⟧.
curl -H 'X-Api-Key: ⟦abc123def⟧' x.example
Cookie: theme=dark; sid=⟦abc123def⟧; csrf=⟦zzz999yyy⟧
Set-Cookie: sid=⟦abc123def⟧; Path=/account; HttpOnly
the password is ⟦hunter2⟧
The password is ⟦sunshine⟧.
The password is ⟦butterfly⟧.
the password is ⟦lightning⟧ for now
the password is ⟦swordfish⟧ and the user is bob
the password is ⟦marmalade⟧ don't commit it
the password is ⟦purple-monkey-dishwasher⟧, keep it safe
the password is ⟦correct horse battery staple⟧
the password is ⟦Tr0ub4dor&3⟧ for now
the password is: ⟦hunter2⟧
the password is ⟦-41riz@Y39⟧
the password is:¶⟦hunter2⟧
the passphrase is "⟦the owl flies at night⟧"
my staging db password's ⟦marmalade⟧
The password for the staging database is `⟦marmalade⟧`.
I changed the password to ⟦marmalade⟧ yesterday
the admin pw is ⟦hunter2⟧
log in with admin / ⟦marmalade⟧
credentials: bob@x.example / ⟦Hunter2!⟧
sign in as admin:⟦hunter2⟧
use ⟦marmalade⟧ as the password
⟦hunter2!⟧ is the root password
user bob, password ⟦hunter2⟧
user: bob pass: ⟦hunter2⟧
my api key is ⟦{HEX}⟧
here is the token ⟦{RANDOM}⟧
here's the token for staging: ⟦{RANDOM}⟧
password for the staging db: ⟦hunter2⟧
das Passwort ist ⟦Sonnenschein⟧
le mot de passe est ⟦tournesol⟧
la contraseña es ⟦girasol⟧
a senha é ⟦girassol⟧
мой пароль: ⟦hunter2⟧
数据库密码是⟦hunter2⟧，别提交
パスワードは⟦hunter2⟧です
the new password should be ⟦hunter2⟧
password → ⟦hunter2⟧
I set `JWT_SECRET` to `⟦swordfish⟧`.
Updated SECRET_KEY_BASE to ⟦hunter22⟧ in both files
**API key**: `⟦Hunter2abc⟧`
Username: bob¶Password:¶⟦hunter2⟧
The admin password is:¶¶```text¶⟦hunter2⟧¶```
Your token (it is shown only once):¶  ⟦{RANDOM}⟧
A temporary password is generated for root@localhost: ⟦>q3#Ld9;sFw(2⟧
Test account: `bob@x.example` / `⟦hunter2⟧`
| `DB_PASSWORD` | `⟦hunter2⟧` |¶| `DB_USER` | `app_user2` |
| User | Password |¶|---|---|¶| admin1 | ⟦hunter2⟧ |¶¶| admin1 | server2 |
 id | api_key¶----+--------¶  1 | ⟦{RANDOM}⟧
user,password,host¶admin1,⟦hunter2⟧,server2
NAME        VALUE¶API_TOKEN   ⟦hunter22⟧
{{"name":"DB_PASSWORD","value":"⟦hunter2⟧"}}
variable "db_password" {{¶  default = "⟦hunter2⟧"
process.env.JWT_SECRET || '⟦swordfish⟧'
os.getenv("API_KEY") or "⟦abc123⟧"
requests.get(url, auth=("bob", "⟦hunter2⟧"))
smtp.login("bob", "⟦hunter2⟧")
page.fill('#password', '⟦swordfish⟧')
DB_PASSWORD=⟦12.3456⟧
gh secret set API_KEY --body ⟦swordfish⟧
aws ssm put-parameter --name /db/password --value ⟦hunter2⟧
echo -n ⟦hunter2⟧ | wrangler secret put API_KEY
npm config set //registry.example/:_authToken ⟦hunter22⟧
dotnet user-secrets set "Db:Password" "⟦hunter2⟧"
vault login ⟦s.hunter22⟧
keytool -list -storepass ⟦swordfish⟧
htpasswd -bc .htpasswd user123 ⟦hunter2⟧ && ls
htpasswd -nb user123 ⟦hunter2⟧
wpa_passphrase Home ⟦hunter22⟧
ssh-keygen -N ⟦swordfish⟧ -f id
smbclient //host/share -U bob%⟦swordfish⟧
""".strip().split("\n")

READABLE = rf"""
commit {HEX}1a2b3c4d
GIT_COMMIT={HEX}1a2b3c4d
session 3f2b8c1e-7a4d-4e9b-b6c5-0d1e2f3a4b5c
{{"key": "3f2b8c1e-7a4d-4e9b-b6c5-0d1e2f3a4b5c"}}
{{"tool_use_id": "toolu_01{RANDOM}"}}
"integrity": "sha512-{RANDOM}=="
restored from key: deps-v2-linux-x64-{HEX}
src/auth/token.py:12:def refresh():
src/auth/password:12:x
tests/test_token.py::test_password_is_hashed PASSED
token = get_token()
token = tokens[0]
token = self.access_token
password = new_password
password = request.form["password"]
const apiKey = process.env.API_KEY;
API_KEY = os.environ["API_KEY"]
SECRET_KEY = settings.SECRET_KEY
password: string
password: Optional[str] = None
def login(user: str, password: str) -> None:
privateKey: Uint8Array
{{ privateKey: ed25519Seed }}
let secret_key = vec![0u8; 32];
let signing_key = curve25519::Key::new(&mut rng);
login(user=user, password=password)
Client(api_key=key, token=token2)
if password == "":
{{ password: hashedPassword, token: t }}
max_tokens=4096
MAX_TOKENS=4096
"input_tokens": 1234567890123
TOKEN_URL=https://x.example/token
PASSWORD_MIN_LENGTH=12
SSH_KEY=~/.ssh/id_ed25519
PWD=/home/bob/project
PRIMARY_KEY=id
key: value
sorted(rows, key=len)
<li key={{item.id}}>
["password", "username"]
"password": "Enter your password"
credentials: "same-origin"
--- PASS: TestLogin (0.00s)
All tests pass: pytest
API_KEY=
API_KEY=$TOKEN
API_KEY=${{API_KEY}}
API_KEY=$(cat key.txt)
API_KEY=<your-key>
API_KEY=<your key here>
API_KEY=your_api_key_here
API_KEY=sk-...
API_KEY=sk-xxxxx
password: ********
token: ${{{{ secrets.GITHUB_TOKEN }}}}
Authorization: Bearer $TOKEN
Authorization: Bearer <token>
"Authorization": f"Bearer {{token}}"
Authorization: required for every route
postgres://app:${{DB_PASSWORD}}@db/x
http://localhost:3000/@vite/client
ssh://git@host.example:22/repo
git@host.example:org/repo.git
mysql -u root -p shop
mkdir -p build && docker run --name mongo -p 27017:27017 -u 1000:1000 mongo
git push -u origin main
docker login --password-stdin
the --password flag is ignored
the password is wrong
the password is required.
the password is hashed with bcrypt
the password is stored in the vault
the password is too short
the password is missing
the password is currently stored in plain text
the password is case-sensitive
the password is base64-encoded
the password is in `.env`
the password is `DB_PASSWORD`
the password reset flow is broken
the password's length is checked
the token is expired, and the key is idempotency
use bcrypt for the password
use it as the password
send the password to Alice
the login / logout flow
log in with Google / GitHub
a bearer token in the Authorization header
"jsonwebtoken": "^9.0.2"
"generate-password": "1.7.1-beta.2"
tiktoken = ">=0.7,<1"
the password should be alphanumeric
the password should be 8-20 characters
Added `API_KEY` to `web-app-2`.
I set `API_KEY` to `process.env.KEY`.
API key: `OPENAI_API_KEY`
if password:¶    n+=100
To reset the password:¶```¶./reset2.sh¶```
The password is wrong for user: bob123
The token is in this commit: {HEX}
Cache key:¶deps-v2-linux-x64-{HEX}
| `API_KEY` | `src/config.ts:12` |
| `JWT_SECRET` | HS256 |
| password | varchar(255) |
| Reset password | PROJ-1234 |
| Name | Token |¶|---|---|¶| Brand | color-primary-500 |
NPM_TOKEN    2026-01-03
process.env.API_KEY || "not set"
gh secret set API_KEY < key.txt; gh pr create --body "done"
gh secret set API_KEY --body "$API_KEY"
tool set token_ttl --value 3600
htpasswd -c .htpasswd user123
vault login -method=oidc role=admin2
ssh-keygen -N "" -f id
pip install scikit-learn sk-learn-compatible-estimators
if line.startswith("-----BEGIN PRIVATE KEY-----"): skip_until("-----END PRIVATE KEY-----")
""".strip().split("\n")


def split(sample):
    sample = sample.replace("¶", "\n")
    return re.sub("[⟦⟧]", "", sample), re.sub("⟦.*?⟧", "[redacted]", sample)


@pytest.mark.parametrize("sample", SECRETS)
def test_the_secret_goes_and_the_rest_stays(sample):
    text, expected = split(sample)
    assert redact(text) == expected
    assert redact(expected) == expected


@pytest.mark.parametrize("sample", [sample for sample in SECRETS if not set(sample) & set("¶\t\\")])
def test_the_secret_goes_from_inside_a_json_string(sample):
    text, _ = split(sample)
    result = redact(json.dumps({"output": f"before\n{text}\nafter"}, ensure_ascii=False))
    assert "after" in result
    for secret in re.findall("⟦(.*?)⟧", sample):
        assert secret not in result


@pytest.mark.parametrize("text", READABLE)
def test_ordinary_text_stays(text):
    text, _ = split(text)
    assert redact(text) == text


def test_offsets_hold_after_characters_that_change_length_in_lower_case():
    assert redact("İİİ \ud800 PASSWORD=hunter2 x") == "İİİ \ud800 PASSWORD=[redacted] x"
