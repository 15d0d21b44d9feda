// Following new activity, search as you type, and keys. The server draws all of the HTML.
"use strict";

const PAUSE = 3000; // between looks for new activity; longer if the server is slow
const HEADERS = { accept: "text/html, */*" };
const root = document.documentElement;
const $ = (selector, within = document) => within.querySelector(selector);
const $$ = (selector, within = document) => [...within.querySelectorAll(selector)];

if (localStorage.theme) root.dataset.theme = localStorage.theme;

// Drawing. An element with data-parts keeps those of its children that have not changed.

const drawn = new WeakMap(); // each element's HTML as the server sent it

function remember(element) {
  if ("parts" in element.dataset) [...element.children].forEach(remember);
  else drawn.set(element, element.outerHTML);
  return element;
}

function isBeingEdited(element) {
  return $$("textarea", element).some((field) => field.value !== field.defaultValue);
}

function patch(old, fresh) {
  if ("parts" in old.dataset && "parts" in fresh.dataset) {
    old.className = fresh.className;
    const key = (child, index) => child.id || `${child.tagName} ${index}`;
    const known = new Map([...old.children].map((child, index) => [key(child, index), child]));
    const wanted = [...fresh.children].map((child, index) => {
      const twin = known.get(key(child, index));
      return twin ? patch(twin, child) : remember(child);
    });
    [...old.children].filter((child) => !wanted.includes(child)).forEach((child) => child.remove());
    wanted.forEach((child, index) => {
      if (old.children[index] !== child) old.insertBefore(child, old.children[index] ?? null);
    });
    return old;
  }
  if (drawn.get(old) === fresh.outerHTML || isBeingEdited(old) || $(".menu[open]", old)) return old;
  const unfolded = new Set([old, ...$$("details", old)].filter((d) => d.open && d.id).map((d) => d.id));
  remember(fresh);
  for (const each of [fresh, ...$$("details", fresh)]) if (unfolded.has(each.id)) each.open = true;
  return fresh;
}

async function request(address, options = {}) {
  const response = await fetch(address, { ...options, headers: HEADERS });
  if (response.type === "opaqueredirect") return { ok: true };
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  return { ok: response.ok, page, error: $("#error", page)?.textContent ?? `Error ${response.status}.` };
}

let latest = 0; // an answer that a later request has overtaken is dropped

let moved = false; // the address has changed since the last drawing

async function redraw() {
  const ticket = ++latest;
  const answer = await request(location.href).catch(() => null);
  if (ticket !== latest) return;
  const fresh = answer && $("main", answer.page);
  $("#offline").hidden = Boolean(fresh);
  if (!fresh) {
    const silence = "The server does not answer. Start it again with “holdover serve”.";
    $("#offline").textContent = `${answer?.error ?? silence} This page keeps trying.`;
    return;
  }
  const pane = $("#conversation");
  const following = pane && pane.scrollHeight - pane.scrollTop - pane.clientHeight < 40;
  const row = currentRow();
  const place = rows().indexOf(row);
  patch($("main"), fresh);
  document.title = answer.page.title;
  for (const link of $$("#nav a")) link.ariaCurrent = link.pathname === location.pathname ? "page" : null;
  if (following) pane.scrollTop = pane.scrollHeight;
  if (row && !currentRow()) focusRow(document.getElementById(row.id) ?? rows()[place] ?? rows().at(-1));
  if (moved) showEvent();
  moved = false;
}

async function catchUp() {
  if (document.hidden || $("#sign-in")) return;
  const answer = fetch("/page/catch-up", { headers: HEADERS }).then((response) => response.json());
  $("#behind").hidden = !(await answer.catch(() => ({}))).behind;
  await redraw();
}

async function follow() {
  const began = performance.now();
  await catchUp();
  setTimeout(follow, Math.min(Math.max(PAUSE, 10 * (performance.now() - began)), 5 * PAUSE));
}

// The conversation opens at its end, or at the event that the address names.

function showEvent() {
  const pane = $("#conversation");
  if (!pane) return;
  const asked = new URLSearchParams(location.search);
  const event = document.getElementById(`e${asked.get("at")}`);
  $$(".cited").forEach((each) => each.classList.remove("cited"));
  if (!event) return void (pane.scrollTop = asked.has("from") ? 0 : pane.scrollHeight);
  for (let fold = event.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
  event.classList.add("cited");
  event.scrollIntoView({ block: event.offsetHeight < pane.clientHeight ? "center" : "start" });
}

function go(address, replace = false) {
  history[replace ? "replaceState" : "pushState"](null, "", address);
  moved = true;
  redraw();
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
  toastTimer = setTimeout(() => box.replaceChildren(), 8000);
}

async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
    toast(`Copied: ${text}`);
  } catch {
    prompt("Copy this command:", text); // there is no clipboard for plain HTTP from another machine
  }
}

async function post(address, body) {
  const answer = await request(address, { method: "POST", body, redirect: "manual" }).catch(() => ({
    error: "The server does not answer, so this may not have been saved.",
  }));
  if (!answer.ok) toast(answer.error);
  return answer.ok;
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  const { done, undo, confirm: question } = event.submitter?.dataset ?? {};
  if (!done) return;
  event.preventDefault();
  if (question && !confirm(question)) return;
  const body = new URLSearchParams(new FormData(form, event.submitter));
  if (!(await post(form.action, body))) return;
  form.reset();
  form.closest("details")?.removeAttribute("open");
  const takeBack = async () => {
    body.set("do", undo);
    if (await post(form.action, body)) toast("Undone.");
    redraw();
  };
  toast(done, undo && takeBack);
  redraw();
});

document.addEventListener("click", (event) => {
  const hit = (selector) => event.target.closest(selector);
  for (const menu of $$(".menu[open]")) if (menu !== hit("summary")?.parentElement) menu.open = false;
  if (hit("[data-copy]")) copy(hit("[data-copy]").dataset.copy);
  if (hit("#theme")) {
    const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    localStorage.theme = root.dataset.theme = dark ? "light" : "dark";
  }
  const link = hit(".cite, .pager a, .timeline a");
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
    return void (typing && target.blur());
  }
  const step = typing ? key === "ArrowDown" && target.closest("#search") && 1 : { j: 1, k: -1 }[key];
  const control = $$("[data-key]").find((each) => each.dataset.key === key && [null, row].includes(each.closest(".row")));
  if (step) focusRow(rows()[Math.max(rows().indexOf(row) + step, 0)]);
  else if (typing) return;
  else if (key === "/") $("#search input").select();
  else if (key === "Enter" && target === row) $("a.title, summary", row)?.click();
  else if (control) control.click();
  else return;
  event.preventDefault();
});

addEventListener("popstate", () => {
  $("#search input").value = new URLSearchParams(location.search).get("q") ?? "";
  moved = true;
  redraw();
});

document.addEventListener("DOMContentLoaded", () => {
  remember($("main"));
  showEvent();
  let typed;
  $("#search").addEventListener("input", (event) => {
    const address = `/page/search?${new URLSearchParams({ q: event.target.value })}`;
    clearTimeout(typed);
    typed = setTimeout(() => go(address, location.pathname === "/page/search"), 120);
  });
  document.addEventListener("visibilitychange", catchUp);
  follow();
});
