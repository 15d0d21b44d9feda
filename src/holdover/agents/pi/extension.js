// /new loads this module afresh, so the id of the session that was left is kept outside it.
const LEFT = Symbol.for("holdover.left");

export default function (pi) {
  let typed = ""; // what the user submitted last, before pi expands a template or a skill in it

  // Resolves to a message for the model, if Holdover has one.
  async function hear(event, ctx, more = {}) {
    const { context, message } = await ask(event, {
      session_id: ctx.sessionManager.getSessionId(),
      transcript_path: ctx.sessionManager.getSessionFile(),
      cwd: ctx.cwd,
      headless: !ctx.hasUI,
      prompts: true,
      ...more,
    });
    if (message && ctx.hasUI) ctx.ui.notify(message, "info");
    return context ? { customType: "holdover", content: context, display: false } : undefined;
  }

  async function tell(event, ctx, more) {
    const message = await hear(event, ctx, more);
    if (message) pi.sendMessage(message, { triggerTurn: false });
  }

  function beginning(reason, ctx) {
    // `pi -c` gives the reason "startup" too.
    if (ctx.sessionManager.getEntries().some((entry) => entry.type === "message")) return "resume";
    return reason === "new" ? "clear" : "start";
  }

  function fullness(ctx) {
    const usage = ctx.getContextUsage?.();
    // The count is null from a compaction until the next reply.
    return usage?.tokens ? { used: usage.tokens, window: usage.contextWindow } : undefined;
  }

  const on = (name, handler) => pi.on(name, guarded(handler));
  on("session_start", async ({ reason }, ctx) => {
    if (reason !== "reload") await tell(beginning(reason, ctx), ctx, { previous_session_id: globalThis[LEFT] });
  });
  on("input", ({ text, source }) => {
    typed = source === "extension" ? "" : text;
  });
  on("before_agent_start", async (_, ctx) => {
    const prompt = typed;
    typed = "";
    const message = prompt && (await hear("prompt", ctx, { prompt, context: fullness(ctx) }));
    return message ? { message } : undefined;
  });
  on("session_before_compact", (_, ctx) => tell("compacting", ctx));
  on("session_compact", (_, ctx) => tell("compacted", ctx));
  on("session_shutdown", async ({ reason }, ctx) => {
    if (reason === "reload") return;
    globalThis[LEFT] = ctx.sessionManager.getSessionId();
    await tell("end", ctx);
  });
}
