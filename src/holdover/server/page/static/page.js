// Signing in, following new activity, actions, search as you type, and keys. The server draws all of the HTML.
"use strict";

const PAUSE = 3000; // between looks for new activity; longer if the server is slow
const DOUBLE_CLICK = 500;
const SIGNING_IN = 15 * 60 * 1000;
const root = document.documentElement;

if (localStorage.theme) root.dataset.theme = localStorage.theme;
root.classList.add("opening");

// Asking. The pass is kept where only this origin can read it, and never goes out by itself as a cookie would.

const headers = () => ({ accept: "text/html, */*", "holdover-pass": localStorage.pass ?? "" });
const parsed = (html) => new DOMParser().parseFromString(html, "text/html");

// An action that succeeds answers with its outcome. Everything else answers with a page.
async function request(address, options = {}) {
  const response = await fetch(address, { ...options, headers: headers() });
  if (response.ok && response.headers.get("content-type") === "application/json") {
    return { outcome: await response.json() };
  }
  const page = parsed(await response.text());
  return { page, error: $("#error", page)?.textContent ?? `Error ${response.status}.` };
}

function takePass(page) {
  const granted = $("#sign-in", page)?.dataset.granted;
  if (granted) localStorage.pass = granted;
  return Boolean(granted);
}

// A link that signs in opens in a tab of its own. It leads to the view that was last refused, if that was lately.
function refusedView() {
  const { address, time } = JSON.parse(localStorage.refused ?? "{}");
  return Date.now() - time < SIGNING_IN ? address : "/";
}

function noteRefusal() {
  const address = location.pathname + location.search;
  if ($("#sign-in")) localStorage.refused = JSON.stringify({ address, time: Date.now() });
  else localStorage.removeItem("refused");
}

addEventListener("storage", ({ key }) => key === "pass" && $("#sign-in") && go(location.href, true));

// A link cannot carry the pass, so the server has answered it with the sign-in form. The view is fetched before
// the document has loaded, since only then does the browser restore the reader's place after Back or a reload.
function openView() {
  const first = new XMLHttpRequest();
  first.open("GET", holding(history.state), false);
  Object.entries(headers()).forEach((header) => first.setRequestHeader(...header));
  try {
    first.send();
  } catch {
    return; // the next look for activity says that the server is away
  }
  const page = parsed(first.responseText);
  if ($("main", page)) show(page);
}

function show(page) {
  draw($("main", page));
  document.title = page.title;
  noteRefusal();
  for (const link of $$("#nav a")) link.ariaCurrent = link.pathname === location.pathname ? "page" : null;
}

let latest = 0; // an answer that a later request has overtaken is dropped

let moved = false; // the address has changed since the last drawing

async function redraw() {
  const ticket = ++latest;
  const answer = await request(holding(moved ? history.state : currentPlace())).catch(() => null);
  if (ticket !== latest) return;
  const fresh = answer && $("main", answer.page);
  $("#offline").hidden = Boolean(fresh);
  if (!fresh) {
    const silence = "The server does not answer. Start it again with “holdover serve”.";
    $("#offline").textContent = `${answer?.error ?? silence} This page keeps trying.`;
    return;
  }
  const reading = currentPlace();
  const row = currentRow();
  const place = rows().indexOf(row);
  show(answer.page);
  if (!moved) stayAt(reading);
  if (row && !currentRow()) focusRow(document.getElementById(row.id) ?? rows()[place] ?? rows().at(-1));
  if (moved) arrive();
  moved = false;
}

async function catchUp() {
  if (document.hidden || $("#sign-in")) return;
  const answer = fetch("/page/catch-up", { headers: headers() }).then((response) => response.json());
  $("#behind").hidden = !(await answer.catch(() => ({}))).behind;
  await redraw();
}

async function follow() {
  const began = performance.now();
  await catchUp();
  setTimeout(follow, Math.min(Math.max(PAUSE, 10 * (performance.now() - began)), 5 * PAUSE));
}

function go(address, replace = false) {
  if (!moved) savePlace();
  history[replace ? "replaceState" : "pushState"](null, "", address);
  moved = true;
  return redraw();
}

// Actions.

let toastTimer;

function toast(text, undo) {
  const box = $("#toast");
  box.replaceChildren(text);
  if (undo) {
    const button = Object.assign(document.createElement("button"), { textContent: "Undo", onclick: undo });
    button.dataset.key = "u";
    box.append(button);
  }
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => box.replaceChildren(), undo ? 30000 : 8000);
}

async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
    toast(`Copied: ${text}`);
  } catch {
    prompt("Copy this command:", text); // there is no clipboard for plain HTTP from another machine
  }
}

const post = (address, body) =>
  request(address, { method: "POST", body }).catch(() => ({
    error: "The server does not answer, so this may not have been saved.",
  }));

let acting = false;
let shieldTimer;

// One action at a time. The next row slides under the pointer, so the view takes no click for a moment.
async function act(address, body, form) {
  if (acting) return;
  acting = true;
  clearTimeout(shieldTimer);
  root.classList.add("acting");
  const began = performance.now();
  const fields = form ? $$("textarea, input[type=text]", form) : [];
  fields.forEach((field) => (field.readOnly = true)); // what is typed from now on would not be saved
  const { outcome, error } = await post(address, body);
  fields.forEach((field) => (field.readOnly = false));
  if (outcome) form?.reset();
  await (outcome?.then ? go(outcome.then, true) : redraw());
  const takeBack = () => act("/page/undo", new URLSearchParams({ key: outcome.undo }));
  toast(outcome?.message ?? error, outcome?.undo && takeBack);
  acting = false;
  shieldTimer = setTimeout(() => root.classList.remove("acting"), began + DOUBLE_CLICK - performance.now());
}

async function signIn(form) {
  const { page, error } = await post(form.action, new URLSearchParams(new FormData(form)));
  if (page && takePass(page)) go(location.href, true);
  else $("#error").textContent = error;
}

document.addEventListener("submit", (event) => {
  const { target: form, submitter: button } = event;
  if (form.method !== "post") return;
  event.preventDefault();
  if (form.closest("#sign-in")) return void signIn(form);
  if (button.dataset.confirm && !confirm(button.dataset.confirm)) return;
  const body = new URLSearchParams(new FormData(form, button));
  if ("over" in button.dataset) body.set("seen", button.dataset.over);
  act(form.action, body, form);
});

// Editors. One is closed by Cancel, or by any action of its row that succeeds.

function openEditor(editor) {
  editor.open = true;
  const field = $(FIELDS, editor);
  field.focus();
  if (!hasChanges(editor)) field.setSelectionRange(field.value.length, field.value.length);
}

document.addEventListener("reset", (event) => {
  const editor = event.target.closest(".editor");
  if (!editor?.open) return;
  $$(".newer", editor).forEach((notice) => (notice.hidden = true));
  $("summary", editor).focus();
  focusRow(editor.closest(".row"));
  editor.open = false;
  if (!acting) redraw();
});

addEventListener("beforeunload", (event) => {
  if ($$(".editor").some(hasChanges)) event.preventDefault();
});

document.addEventListener("click", (event) => {
  const hit = (selector) => event.target.closest(selector);
  // The system may allow a double click more time than `act` does.
  if (event.detail > 1 && hit("main button[name]")) return event.preventDefault();
  const editor = hit(".editor > summary")?.parentElement;
  if (editor && (!editor.open || hasChanges(editor) || !event.isTrusted)) {
    event.preventDefault(); // `e` never closes it, and nothing hides a text that Accept would save
    openEditor(editor);
  }
  for (const menu of $$(".menu[open]")) if (menu !== hit("summary")?.parentElement) menu.open = false;
  if (hit("[data-copy]")) copy(hit("[data-copy]").dataset.copy);
  if (hit("#theme")) {
    const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    localStorage.theme = root.dataset.theme = dark ? "light" : "dark";
  }
  const link = hit(".session :is(.cite, .pager a, .timeline a)");
  if (link && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    go(link.getAttribute("href"));
  }
});

// Keys. A letter presses the control that has it as data-key: the current row's, or else the page's.

const rows = () => $$("main .row");
const currentRow = () => document.activeElement?.closest(".row");

function focusRow(row) {
  if (!row) return;
  row.tabIndex = -1;
  row.focus({ preventScroll: true });
  row.scrollIntoView({ block: "nearest" });
}

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const row = currentRow();
  const typing = target.matches("input, textarea, select");
  if (key === "Escape") {
    $$(".menu[open]").forEach((menu) => (menu.open = false));
    if (typing) target.blur();
    return focusRow(row);
  }
  const step = typing ? key === "ArrowDown" && target.closest("#search") && 1 : { j: 1, k: -1 }[key];
  const control = $$("[data-key]").find((each) => each.dataset.key === key && [null, row].includes(each.closest(".row")));
  if (step) focusRow(rows()[Math.max(rows().indexOf(row) + step, 0)]);
  else if (typing) return;
  else if (key === "/") $("#search input").select();
  else if (key === "Enter" && target === row) $("a.title, summary", row)?.click();
  else if (control && !event.repeat) control.click();
  else return;
  event.preventDefault();
});

// The reader's place goes into the history a moment after each scroll, and before a click can lead away.
let placeTimer;

function savePlaceSoon() {
  clearTimeout(placeTimer);
  placeTimer = setTimeout(() => moved || savePlace(), 150);
}

document.addEventListener("scroll", savePlaceSoon, true);
document.addEventListener("toggle", savePlaceSoon, true);
document.addEventListener("click", () => moved || savePlace(), true);

function showQuery() {
  $("#search input").value = new URLSearchParams(location.search).get("q") ?? "";
}

addEventListener("popstate", () => {
  showQuery();
  moved = true;
  redraw();
});

document.addEventListener("DOMContentLoaded", () => {
  takePass(document);
  if (location.pathname === "/page/sign-in") history.replaceState(null, "", refusedView());
  remember($("main"));
  if ($("#sign-in") ? localStorage.pass : history.state) openView();
  noteRefusal();
  root.classList.remove("opening");
  showQuery();
  arrive();
  let typed;
  $("#search").addEventListener("input", (event) => {
    const address = `/page/search?${new URLSearchParams({ q: event.target.value })}`;
    clearTimeout(typed);
    typed = setTimeout(() => go(address, location.pathname === "/page/search"), 120);
  });
  document.addEventListener("visibilitychange", catchUp);
  follow();
});
