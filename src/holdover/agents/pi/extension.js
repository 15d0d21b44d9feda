export default function (pi) {
  async function tell(event, ctx) {
    const { context, message } = await ask(event, {
      session_id: ctx.sessionManager.getSessionId(),
      transcript_path: ctx.sessionManager.getSessionFile(),
      cwd: ctx.cwd,
      headless: !ctx.hasUI,
    });
    if (context) {
      pi.sendMessage({ customType: "holdover", content: context, display: false }, { triggerTurn: false });
    }
    if (message && ctx.hasUI) ctx.ui.notify(message, "info");
  }

  function beginning(reason, ctx) {
    // `pi -c` gives the reason "startup" too.
    if (ctx.sessionManager.getEntries().some((entry) => entry.type === "message")) return "resume";
    return reason === "new" ? "clear" : "start";
  }

  const on = (name, handler) => pi.on(name, guarded(handler));
  on("session_start", async ({ reason }, ctx) => {
    if (reason !== "reload") await tell(beginning(reason, ctx), ctx);
  });
  on("session_before_compact", (_, ctx) => tell("compacting", ctx));
  on("session_compact", (_, ctx) => tell("compacted", ctx));
  on("session_shutdown", async ({ reason }, ctx) => {
    if (reason !== "reload") await tell("end", ctx);
  });
}
