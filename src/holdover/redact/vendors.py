"""Token shapes by vendor: the prefixes, and a pattern for what follows them.

Lengths are lower bounds where vendors have changed them or may. Every shape has a sample in the tests.
"""

from __future__ import annotations

_ALNUM = "[A-Za-z0-9]"
_URL64 = "[A-Za-z0-9_-]"
_DOTTED = r"[A-Za-z0-9_.=+/-]{19,}[A-Za-z0-9_=-]"
_HEX = "[0-9a-f]"

SHAPES = (
    # Cloud and hosting
    ("AKIA ASIA ABIA ACCA", "[A-Z0-9]{16}(?![A-Za-z0-9])"),  # AWS key ids
    ("ABSK bedrock-api-key-", "[A-Za-z0-9+/=]{60,}"),  # Amazon Bedrock
    ("AIza", _URL64 + "{30,}"),  # Google API
    ("GOCSPX-", _URL64 + "{20,}"),  # Google OAuth client
    ("ya29.", _DOTTED),  # Google access token
    ("LTAI", _ALNUM + "{12,}"),  # Alibaba
    ("dop_v1_ doo_v1_ dor_v1_", _HEX + "{40,}"),  # DigitalOcean
    ("HRKU-", _URL64 + "{30,}"),  # Heroku
    ("fo1_ fm1r_ fm2_", "[A-Za-z0-9_+/=-]{40,}"),  # Fly.io
    ("nfp_ nfc_ vcp_ vck_ rnd_", _ALNUM + "{24,}"),  # Netlify, Vercel, Render
    ("hvs. hvb. hvr.", _URL64 + "{24,}"),  # Vault
    ("dp.pt. dp.st. dp.sa. dp.ct.", _DOTTED),  # Doppler
    ("pul-", _HEX + "{40}"),  # Pulumi
    ("tskey-", _URL64 + "{20,}"),  # Tailscale
    ("ops_eyJ", "[A-Za-z0-9_+/=-]{40,}"),  # 1Password
    ("AGE-SECRET-KEY-1", "[A-Z0-9]{50,}"),  # age
    # Databases
    ("dapi", _HEX + r"{32}(?:-\d)?"),  # Databricks
    (
        "sbp_ sb_secret_ pscale_tkn_ pscale_pw_ pscale_oauth_ pcsk_",
        _URL64 + "{24,}",
    ),  # Supabase, PlanetScale, Pinecone
    ("napi_", "[a-z0-9]{48,}"),  # Neon
    # Git hosts and CI
    ("ghp_ gho_ ghu_ ghs_ ghr_", _ALNUM + "{20,}"),  # GitHub
    ("github_pat_", "[A-Za-z0-9_]{30,}"),
    (
        "glpat- gldt- glrt- glptt- glcbt- gloas- glft- glsoat- glagent-",
        _URL64 + r"{20,}(?:\.\w\w\.\w{9})?",
    ),  # GitLab
    ("ATATT ATCTT ATBB", "[A-Za-z0-9_=-]{28,}"),  # Atlassian, Bitbucket
    (
        "CCIPAT_ CCIPRJ_ bkua_ sqp_ squ_ sqa_ sgp_",
        "[A-Za-z0-9_]{36,}",
    ),  # CircleCI, Buildkite, Sonar, Sourcegraph
    # Model APIs
    ("sk-ant- sk-proj- sk-svcacct- sk-admin- sk-or- sk-lf-", _URL64 + "{16,}"),
    ("sk-", "(?:[a-z]{2,10}-){0,3}" + _ALNUM + "{16}" + _URL64 + "*"),  # OpenAI, and the many that follow it
    ("hf_ gsk_ r8_ pplx- xai- fw_ csk-", _ALNUM + "{24,}"),  # Hugging Face, Groq, Replicate, Perplexity, xAI…
    ("nvapi- tvly- lsv2_pt_ lsv2_sk_ tgp_v1_ jina_", _URL64 + "{30,}"),  # NVIDIA, Tavily, LangSmith…
    # Chat and mail
    ("xoxb- xoxp- xoxa- xoxr- xoxs- xoxc- xoxd- xoxe- xapp-", "[A-Za-z0-9%-]{12,}"),  # Slack
    ("SG.", _URL64 + r"{16,80}\." + _URL64 + "{16,}"),  # SendGrid
    ("key- SK", _HEX + "{32}(?![A-Za-z0-9])"),  # Mailgun, Twilio
    ("xkeysib- xsmtpsib-", _URL64 + "{60,}"),  # Brevo
    ("re_", _ALNUM + "{8}_" + _ALNUM + "{24,}"),  # Resend
    ("EAA", "[A-Za-z0-9]{90,400}(?![A-Za-z0-9+/=])"),  # Meta
    # Payments and shops
    ("sk_live_ sk_test_ rk_live_ rk_test_", _ALNUM + "{10,}"),  # Stripe
    ("whsec_", "[A-Za-z0-9+/=]{20,}"),
    ("sk_", _ALNUM + "{32,}"),
    ("sq0atp- sq0csp-", _URL64 + "{22,}"),  # Square
    ("shpat_ shpca_ shppa_ shpss_", "[0-9a-fA-F]{32,}"),  # Shopify
    # Package registries
    ("npm_", _ALNUM + "{30,}"),
    ("pypi-Ag", _URL64 + "{30,}"),
    ("rubygems_", _HEX + "{48}"),
    ("oy2", "[a-z0-9]{43}(?![A-Za-z0-9])"),  # NuGet
    ("dckr_pat_ dckr_oat_", _URL64 + "{20,}"),  # Docker Hub
    ("AKCp cmVmdGtu", _ALNUM + "{50,}"),  # JFrog
    # Monitoring and work tools
    ("sntrys_ sntryu_ glc_ glsa_", "[A-Za-z0-9_+/=]{32,}"),  # Sentry, Grafana
    ("NRAK- NRII- PMAK- phx_ figd_", _URL64 + "{27,}"),  # New Relic, Postman, PostHog, Figma
    ("lin_api_ lin_oauth_ ntn_ secret_", _ALNUM + "{40,}"),  # Linear, Notion
    ("pat-na1- pat-eu1-", "[0-9a-f-]{36}"),  # HubSpot
    # JSON web tokens, and private keys with no armour: OpenSSH's first line, and PEM in base64
    ("eyJ", _URL64 + r"{8,2000}(?:\." + _URL64 + r"*){1,3}\." + _URL64 + "+"),
    ("b3BlbnNzaC1rZXktdjE", r"[A-Za-z0-9+/=]*(?:\r?\n[A-Za-z0-9+/=]{20,})*"),
    (
        "LS0tLS1CRUdJTiBSU0EgUFJJVkFURSBL LS0tLS1CRUdJTiBQUklWQVRFIEtF LS0tLS1CRUdJTiBFQyBQUklWQVRF",
        "[A-Za-z0-9+/=]+",
    ),
)
