const headless = process.argv.includes("agent") && process.argv.includes("--local");
// By id. The answers go into the system prompt, which is not stored, so they are given on every turn.
// A gateway loads this module more than once, and a reset reaches another copy than the turns do.
const sessions = (globalThis[Symbol.for("holdover.sessions")] ??= new Map());

function describe(ctx) {
  return {
    session_id: ctx.sessionId,
    cwd: ctx.workspaceDir,
    chat: ctx.sessionKey,
    platform: ctx.channel ?? ctx.messageProvider,
    headless: headless || ctx.trigger === "cron",
    prompts: true,
  };
}

function isAside(ctx) {
  return !ctx.sessionId || ctx.sessionKey?.includes(":subagent:") || ["heartbeat", "memory"].includes(ctx.trigger);
}

export default {
  id: "holdover",
  name: "Holdover",
  register(api) {
    const on = (name, handler) =>
      api.on(name, guarded((event, ctx) => (isAside(ctx) ? undefined : handler(event, ctx))));
    const about = (ctx) => sessions.get(ctx.sessionId)?.about ?? describe(ctx);
    const remember = (event, ctx) => {
      const known = about(ctx);
      sessions.set(ctx.sessionId, { about: known, answers: [ask(event, known)] });
    };

    on("before_prompt_build", async ({ prompt, messages }, ctx) => {
      const known = sessions.get(ctx.sessionId);
      if (known?.reset) remember("clear", ctx);
      else if (!known) remember(messages.some(({ role }) => role !== "user") ? "resume" : "start", ctx);
      const session = sessions.get(ctx.sessionId);
      // A run that is retried builds its prompt again.
      if (prompt && !(ctx.runId && ctx.runId === session.run)) {
        session.run = ctx.runId;
        await Promise.all(session.answers);
        session.answers = await withoutRequest(session.answers, session.prompted);
        session.prompted = ask("prompt", { ...session.about, prompt, context: session.fullness });
        session.answers.push(session.prompted);
      }
      const context = await contextOf(session.answers);
      return context ? { appendSystemContext: context } : undefined;
    });

    // Only this event has the context's size. Its own `usage` adds up all the calls of a turn.
    on("llm_output", ({ lastAssistant, contextTokenBudget }, ctx) => {
      const session = sessions.get(ctx.sessionId);
      if (!session || !lastAssistant?.usage) return;
      const { input, output, cacheRead, cacheWrite } = lastAssistant.usage;
      const used = input + output + cacheRead + cacheWrite;
      if (used) session.fullness = { used, window: contextTokenBudget };
    });

    on("before_compaction", async (_, ctx) => {
      await ask("compacting", about(ctx));
    });
    on("after_compaction", (_, ctx) => remember("compacted", ctx));

    // /new and /reset keep the session's id.
    on("before_reset", (_, ctx) => {
      sessions.set(ctx.sessionId, { about: about(ctx), reset: true });
    });
    on("session_end", async ({ reason }, ctx) => {
      if (reason === "compaction") return;
      const known = about(ctx);
      if (!sessions.get(ctx.sessionId)?.reset) sessions.delete(ctx.sessionId);
      await ask("end", known);
    });
  },
};
