// A session is {about, answers}. OpenCode stores no system prompt, so the answers go into each model call.
async function hear(event, session, more = {}) {
  if (event === "compacted") session.answers = [];
  const answer = ask(event, { ...session.about, ...more });
  session.answers.push(answer);
  if (event === "prompt") session.prompted = answer;
  const { message } = await answer;
  if (message) session.show?.(message);
}

async function hearPrompt(session, prompt, context) {
  await Promise.all(session.answers); // that of a compaction may be on its way
  session.answers = await withoutRequest(session.answers, session.prompted);
  await hear("prompt", session, { prompt, context });
}

function fullness({ input, output, cache }, limit) {
  return { used: input + output + cache.read + cache.write, window: limit.input || limit.context };
}

// For OpenCode 1.x and Kilo.
export const Holdover = async ({ client, directory }) => {
  // They may find this file in two of their folders.
  if ((globalThis.holdoverPlugin ??= import.meta.url) !== import.meta.url) return {};
  const words = process.argv.slice(2);
  const frontEnd = process.env[`${COMMAND.at(-1).toUpperCase()}_CLIENT`] ?? "cli";
  // A server has any number of windows. In the terminal's one, a second new session comes from /new.
  const isServer = frontEnd !== "cli" || words.includes("serve") || words.includes("web");
  const sessions = new Map();
  let latest; // the session that was prompted last

  async function open(id) {
    const info = (await client.session.get({ path: { id } })).data;
    if (info.parentID) return sessions.set(id, null); // a subagent
    const earlier = (await client.session.messages({ path: { id }, query: { limit: 1 } })).data;
    // A run that is attached to a server shows only in that its session may ask no questions.
    const asksNobody = info.permission?.some((rule) => rule.permission === "question" && rule.action === "deny");
    const headless = words.includes("run") || Boolean(isServer && asksNobody && !earlier.length);
    const about = { session_id: id, cwd: info.directory ?? directory, headless, prompts: true };
    const show = guarded((message) => headless || client.tui.showToast({ body: { message, variant: "info" } }));
    const session = { about, answers: [], show };
    sessions.set(id, session);
    if (earlier.length) return hear("resume", session);
    // One that works on in the background has not been left.
    if (!latest || latest.working || isServer) return hear("start", session);
    return hear("clear", session, { previous_session_id: latest.about.session_id });
  }

  // By the last reply. The count of a summary is that of the context which it has replaced.
  const measure = guarded(async (id) => {
    const [{ info } = {}] = (await client.session.messages({ path: { id }, query: { limit: 1 } })).data;
    if (!info?.tokens || info.summary) return undefined;
    const { providers } = (await client.config.providers()).data;
    const { limit } = providers.find((provider) => provider.id === info.providerID).models[info.modelID];
    return fullness(info.tokens, limit);
  });

  return {
    "chat.message": guarded(async ({ sessionID }, { parts }) => {
      if (!sessions.has(sessionID)) await open(sessionID);
      const session = sessions.get(sessionID);
      if (!session) return;
      latest = session;
      session.working = true;
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic && !part.ignored);
      if (!typed.length) return;
      await hearPrompt(session, typed.map((part) => part.text).join("\n"), await measure(sessionID));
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
      if (event.type === "session.compacted") await hear("compacted", session);
    }),

    dispose: guarded(async () => {
      await Promise.all([...sessions.values()].filter(Boolean).map(({ about }) => ask("end", about)));
    }),
  };
};

// The service of 2.x outlives its windows, and does not tell when one closes.
const IDLE_UNTIL_ENDED = 30 * 60 * 1000;

// For OpenCode 2.
async function setup(ctx) {
  if (!ctx.session?.hook) return undefined; // 1.x calls this too
  const sessions = new Map();

  // The session, after Holdover has heard of its start or of its last compaction. Nothing for a subagent.
  async function current(sessionID) {
    const info = await ctx.session.get({ sessionID });
    if (info.parentID) return undefined;
    if (!sessions.has(sessionID)) sessions.set(sessionID, { answers: [] });
    const session = sessions.get(sessionID);
    const choices = Boolean(info.agent && info.model);
    session.about = { session_id: sessionID, cwd: info.location.directory, prompts: true, served: true, choices };
    const wasOpen = keepOpen(session);
    if (!wasOpen) await hear((await ctx.session.context({ sessionID })).length ? "resume" : "start", session);
    return session;
  }

  function keepOpen(session) {
    const { timer } = session;
    clearTimeout(timer);
    session.timer = setTimeout(() => end(session), IDLE_UNTIL_ENDED).unref();
    return Boolean(timer);
  }

  async function end(session) {
    if (!session.timer) return;
    session.timer = clearTimeout(session.timer);
    await ask("end", session.about);
  }

  // A compaction may fail, or still be under way. Its message tells.
  async function hearOfCompaction(sessionID, session) {
    if (!session.summarising) return;
    const last = (await ctx.session.context({ sessionID })).findLast(({ type }) => type === "compaction");
    session.summarising = last?.status === "running";
    if (last?.status === "completed") await hear("compacted", session);
  }

  const measure = guarded(async (sessionID) => {
    const messages = await ctx.session.context({ sessionID });
    const { type, tokens, model } = messages.findLast((message) => message.tokens);
    if (type !== "assistant") return undefined;
    const { data } = await ctx.model.list();
    return fullness(tokens, data.find((one) => one.id === model.id && one.providerID === model.providerID).limit);
  });

  const on = (name, handler) => ctx.session.hook(name, guarded(handler));

  await on("prompt", async ({ sessionID, prompt }) => {
    const session = await current(sessionID);
    if (!session) return;
    await hearOfCompaction(sessionID, session);
    if (prompt.text) await hearPrompt(session, prompt.text, await measure(sessionID));
  });

  await on("context", async ({ sessionID, system }) => {
    const session = await current(sessionID);
    if (!session) return;
    await hearOfCompaction(sessionID, session);
    const text = await contextOf(session.answers);
    if (text) system.push({ type: "text", text });
  });

  await on("compaction", async ({ sessionID }) => {
    const session = await current(sessionID);
    if (!session) return;
    session.summarising = true;
    await ask("compacting", session.about);
  });

  return guarded(() => Promise.all([...sessions.values()].map(end)));
}

export default { id: "holdover", server: Holdover, setup };
