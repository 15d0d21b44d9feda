export const Holdover = async ({ client, directory }) => {
  const headless = process.argv.slice(2).includes("run");
  // By id. OpenCode stores no system prompt, so a session's context is added to each of its model calls.
  const sessions = new Map();

  async function open(id) {
    const info = (await client.session.get({ path: { id } })).data;
    if (info.parentID) return sessions.set(id, null); // a subagent
    const earlier = (await client.session.messages({ path: { id }, query: { limit: 1 } })).data;
    const about = { session_id: id, cwd: info.directory ?? directory, headless };
    const answer = await ask(earlier.length ? "resume" : "start", about);
    sessions.set(id, { about, answer });
    show(answer);
  }

  function show(answer) {
    if (answer.message && !headless) {
      client.tui.showToast({ body: { message: answer.message, variant: "info" } }).catch(() => {});
    }
  }

  return {
    "chat.message": guarded(async ({ sessionID }) => {
      if (!sessions.has(sessionID)) await open(sessionID);
    }),

    "experimental.chat.system.transform": guarded(async ({ sessionID }, { system }) => {
      const session = sessions.get(sessionID);
      if (!session || system[0].startsWith("You are a title generator")) return;
      if (session.summarising) {
        session.summarising = false;
        return;
      }
      const { context } = await session.answer;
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

    event: guarded(({ event }) => {
      const session = event.type === "session.compacted" && sessions.get(event.properties.sessionID);
      if (!session) return;
      session.answer = ask("compacted", session.about);
      session.answer.then(show).catch(() => {});
    }),

    dispose: guarded(async () => {
      await Promise.all([...sessions.values()].filter(Boolean).map(({ about }) => ask("end", about)));
    }),
  };
};
