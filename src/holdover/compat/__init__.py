"""agentmemory's requests and records, as plain functions over a `Holdover`. docs/http.md lists them.

Arguments keep agentmemory's names. The server checks requests against these functions' signatures.
"""
