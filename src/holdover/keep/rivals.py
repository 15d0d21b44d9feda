"""Tools and habits that do the same job, a family on each line."""

# To choose one of these is to give up the others.
EXCLUSIVE = """
pip uv poetry pipenv pdm conda
npm yarn pnpm bun
jest vitest mocha
pytest unittest
tabs spaces
docker podman
bash zsh fish
postgres mysql sqlite mariadb
british american
single double
camelcase pascalcase snake_case kebab-case
english spanish french german chinese japanese italian portuguese dutch polish russian korean
"""

# A project may use two of these, so one bears on another only in the report of a change.
ALIKE = """
mongodb mongo dynamodb firestore
cypress playwright selenium puppeteer webdriverio
webpack vite rollup esbuild parcel rspack turbopack
lerna turborepo nx
eslint tslint biome oxlint
flake8 pylint ruff
black yapf autopep8
mypy pyright
makefile cmake bazel meson gradle maven
helm kustomize
terraform opentofu pulumi cloudformation cdk
ansible puppet chef
jenkins circleci travis buildkite teamcity
github gitlab bitbucket gitea codeberg
aws gcp azure hetzner heroku vercel netlify digitalocean railway cloudflare
nginx caddy traefik haproxy
redshift bigquery snowflake clickhouse databricks duckdb
redis valkey memcached
kafka rabbitmq sqs nats pulsar
elasticsearch opensearch meilisearch typesense algolia solr
airflow dagster prefect
celery dramatiq rq sidekiq resque
prisma drizzle typeorm sequelize kysely knex
django flask fastapi litestar
fastify koa hono nestjs
react vue svelte angular preact
jekyll hugo astro gatsby eleventy docusaurus mkdocs sphinx
redux zustand mobx jotai recoil vuex pinia
tailwind styled-components sass scss bootstrap mui chakra shadcn
yup zod valibot joi
moment.js date-fns dayjs luxon
axios ky httpx aiohttp
graphql grpc trpc
electron tauri
unity godot unreal
swiftui uikit
cocoapods spm carthage
hilt dagger koin
tensorflow pytorch jax keras
pandas polars
auth0 keycloak okta cognito clerk
stripe braintree paypal adyen paddle
sendgrid mailgun postmark ses
sentry rollbar bugsnag datadog grafana honeycomb
jira linear trello asana youtrack
confluence notion
slack discord mattermost
bcrypt argon2 argon2id scrypt pbkdf2
macos mac linux ubuntu fedora debian nixos
vim neovim emacs vscode zed intellij
master trunk
"""
