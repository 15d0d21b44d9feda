const blocksOf = ({ content }) => (typeof content === "string" ? [{ type: "text", text: content }] : content);
const textOf = (message) => blocksOf(message).map((block) => block.text ?? "").join("\n");
// Cline wraps what a person submits. A subagent's task is not wrapped.
const isPrompt = (message) => message.role === "user" && /<user_(input|command)\b/.test(textOf(message));
const holding = (messages, text) => messages.filter((each) => each.role === "user" && textOf(each).includes(text));

function setup(api, ctx) {
  if (!ctx.session?.sessionId) return; // the plugin is only being listed
  const about = { session_id: ctx.session.sessionId, cwd: ctx.cwd, prompts: true };
  // Cline does not store what is added, so each request gets it again. The messages that it sends have
  // no ids: an answer follows the `nth` that holds the text `after`.
  let answers = [];
  let lastPrompt, lastSummary;

  async function hear(event, messages, message) {
    const after = textOf(message);
    const { context } = await ask(event, event === "prompt" ? { ...about, prompt: after } : about);
    if (context) answers.push({ after, nth: holding(messages, after).indexOf(message), context });
  }

  // A request is built twice. Only the first time do its messages have ids and metadata.
  const notice = guarded(async (messages) => {
    const summary = messages.findLast(({ metadata }) => metadata?.kind?.startsWith("compaction"));
    const prompt = messages.findLast((message) => message.id && isPrompt(message));
    if (summary && JSON.stringify(summary.metadata) !== lastSummary) {
      [answers, lastSummary] = [[], JSON.stringify(summary.metadata)];
      await hear("compacted", messages, summary);
    }
    if (!prompt || prompt.id === lastPrompt) return;
    const isFirst = !lastPrompt && !lastSummary;
    lastPrompt = prompt.id;
    if (isFirst) await hear(messages.some(({ role }) => role === "assistant") ? "resume" : "start", messages, prompt);
    await hear("prompt", messages, prompt);
  });

  const withAnswers = guarded((messages) => {
    const places = answers.map(({ after, nth }) => holding(messages, after)[nth]);
    return messages.map((message) => {
      const own = answers.filter(({ context }, n) => places[n] === message && !textOf(message).includes(context));
      const added = own.map(({ context }) => ({ type: "text", text: context }));
      return added.length ? { ...message, content: [...blocksOf(message), ...added] } : message;
    });
  });

  const build = (messages) => notice(messages).then(async () => (await withAnswers(messages)) ?? messages);
  api.registerMessageBuilder({ name: "holdover", build });
  ctx.onDispose?.(guarded(() => lastPrompt && ask("end", about)));
}

export default { name: "holdover", manifest: { capabilities: ["messageBuilders"] }, setup };
