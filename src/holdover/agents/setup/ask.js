import { execFile } from "node:child_process";

const FAILED = { message: "Holdover's hook failed: it could not be run, or did not end. See `holdover doctor`." };

// Tell Holdover of an event. Resolves to {context, message}, either of which may be missing. It never rejects.
function ask(event, session) {
  return new Promise((resolve) => {
    const env = { ...process.env, ...VARIABLES };
    const options = { env, timeout: 10000, killSignal: "SIGKILL", windowsHide: true };
    const child = execFile(COMMAND[0], COMMAND.slice(1), options, (error, output) => resolve(error || output));
    child.stdin.on("error", () => {});
    child.stdin.end(JSON.stringify({ event, ...session }));
  })
    .then((output) => {
      const answer = JSON.parse(output || "{}");
      return typeof answer.context === "string" ? answer : { message: answer.message };
    })
    .catch(() => FAILED);
}

// A handler that throws could fail the user's prompt.
function guarded(handler) {
  return async (...given) => {
    try {
      return await handler(...given);
    } catch {}
  };
}

// All that these answers of `ask` have for the model, as one text.
async function contextOf(answers) {
  const contexts = (await Promise.all(answers)).map((answer) => answer.context);
  return contexts.filter(Boolean).join("\n\n");
}

// A prompt's answer with no line for the user is a request to the model, which holds for that prompt alone.
async function withoutRequest(answers, ofLastPrompt) {
  const isRequest = ofLastPrompt && !(await ofLastPrompt).message;
  return isRequest ? answers.filter((answer) => answer !== ofLastPrompt) : answers;
}
