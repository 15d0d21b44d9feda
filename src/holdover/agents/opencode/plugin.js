export const Holdover = async ({ client, directory }) => {
  const words = process.argv.slice(2);
  const headless = words.includes("run");
  // A server has any number of windows. In the terminal's one, a second new session comes from /new.
  const isServer = (process.env.OPENCODE_CLIENT ?? "cli") !== "cli" || words.includes("serve") || words.includes("web");
  // By id. OpenCode stores no system prompt, so a session's answers are added to each of its model calls.
  const sessions = new Map();
  let latest; // the session that was prompted last

  async function open(id) {
    const info = (await client.session.get({ path: { id } })).data;
    if (info.parentID) return sessions.set(id, null); // a subagent
    const earlier = (await client.session.messages({ path: { id }, query: { limit: 1 } })).data;
    const about = { session_id: id, cwd: info.directory ?? directory, headless, prompts: true };
    const session = { about, answers: [] };
    sessions.set(id, session);
    if (earlier.length) return hear("resume", session);
    // One that works on in the background has not been left.
    if (!latest || latest.working || isServer) return hear("start", session);
    return hear("clear", session, { previous_session_id: latest.about.session_id });
  }

  async function hear(event, session, more = {}) {
    const answer = ask(event, { ...session.about, ...more });
    session.answers.push(answer);
    if (event === "prompt") session.prompted = answer;
    const { message } = await answer;
    if (message && !headless) client.tui.showToast({ body: { message, variant: "info" } }).catch(() => {});
  }

  // By the last reply. The count of a summary is that of the context which it has replaced.
  async function fullness(id) {
    const [{ info } = {}] = (await client.session.messages({ path: { id }, query: { limit: 1 } })).data;
    if (!info?.tokens || info.summary) return undefined;
    const { providers } = (await client.config.providers()).data;
    const { limit } = providers.find((provider) => provider.id === info.providerID).models[info.modelID];
    const { input, output, cache } = info.tokens;
    return { used: input + output + cache.read + cache.write, window: limit.input || limit.context };
  }

  return {
    "chat.message": guarded(async ({ sessionID }, { parts }) => {
      if (!sessions.has(sessionID)) await open(sessionID);
      const session = sessions.get(sessionID);
      if (!session) return;
      latest = session;
      session.working = true;
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic && !part.ignored);
      if (!typed.length) return;
      await Promise.all(session.answers); // that of a compaction may be on its way
      session.answers = await withoutRequest(session.answers, session.prompted);
      const context = await guarded(fullness)(sessionID);
      await hear("prompt", session, { prompt: typed.map((part) => part.text).join("\n"), context });
    }),

    "experimental.chat.system.transform": guarded(async ({ sessionID }, { system }) => {
      const session = sessions.get(sessionID);
      if (!session || system[0].startsWith("You are a title generator")) return;
      if (session.summarising) {
        session.summarising = false;
        return;
      }
      const context = await contextOf(session.answers);
      // Not a message of its own: some models take only one system message.
      if (context) system[system.length - 1] += `\n\n${context}`;
    }),

    "experimental.session.compacting": guarded(async ({ sessionID }) => {
      if (!sessions.has(sessionID)) await open(sessionID);
      const session = sessions.get(sessionID);
      if (!session) return;
      session.summarising = true;
      await ask("compacting", session.about);
    }),

    event: guarded(async ({ event }) => {
      const session = sessions.get(event.properties?.sessionID);
      if (!session) return;
      if (event.type === "session.idle") session.working = false;
      if (event.type === "session.compacted") {
        session.answers = [];
        await hear("compacted", session);
      }
    }),

    dispose: guarded(async () => {
      await Promise.all([...sessions.values()].filter(Boolean).map(({ about }) => ask("end", about)));
    }),
  };
};
