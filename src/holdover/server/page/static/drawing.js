// Putting a fresh view in place of the one on screen, without disturbing what the reader is doing.
// An element with data-parts keeps those of its children that have not changed.
"use strict";

const $ = (selector, within = document) => within.querySelector(selector);
const $$ = (selector, within = document) => [...within.querySelectorAll(selector)];

const drawn = new WeakMap(); // each element's HTML as the server sent it

function remember(element) {
  if ("parts" in element.dataset) [...element.children].forEach(remember);
  else drawn.set(element, element.outerHTML);
}

const FIELDS = "textarea, input:not([type=hidden]), select";

function hasChanges(editor) {
  const isTyped = (field) => field.value !== field.defaultValue;
  return (
    $$("textarea, input[type=text]", editor).some(isTyped) ||
    $$("input[type=checkbox]", editor).some((box) => box.checked !== box.defaultChecked) ||
    $$("option", editor).some((option) => option.selected !== option.defaultSelected)
  );
}

function draw(fresh) {
  const focused = document.activeElement;
  const isField = focused?.matches(FIELDS) && focused.closest(".editor");
  const typing = isField && { top: topOf(focused), scrolled: focused.scrollTop };
  const inUse = $$(".editor").filter((editor) => hasChanges(editor) || (typing && editor.contains(focused)));
  inUse.forEach((editor) => holdPlace(editor.closest(".row") ?? editor, fresh));
  const rows = new Map($$("main :is(.row, .tool)[id]").map((row) => [row.id, row])); // one may move to another list
  patch($("main"), fresh, { rows, inUse });
  if (!typing) return;
  focused.focus({ preventScroll: true });
  focused.scrollTop = typing.scrolled;
  scrollBy(0, topOf(focused) - typing.top);
}

const topOf = (element) => element.getBoundingClientRect().top;

// A row or a form that is being edited stays, even if it has gone or is now on another page.
function holdPlace(row, fresh) {
  const page = fresh.ownerDocument;
  if (page.getElementById(row.id)) return;
  let list = page.getElementById(row.parentElement.id) ?? page.getElementById("held");
  if (!list) {
    list = Object.assign(page.createElement("ul"), { id: "held", className: "rows" });
    list.dataset.parts = "";
    fresh.firstElementChild.after(list);
  }
  const place = Object.assign(page.createElement("li"), { id: row.id });
  place.dataset.held = "";
  list.insertBefore(place, list.children[[...row.parentElement.children].indexOf(row)] ?? null);
}

// Returns the element that is to stand for `fresh`. `old` is the one that did, if any.
function patch(old, fresh, screen) {
  if ("held" in fresh.dataset) return old;
  if ("parts" in fresh.dataset) return patchParts(old && "parts" in old.dataset ? old : fresh.cloneNode(), fresh, screen);
  if (screen.inUse.includes(old)) return tellOfNewer(old, fresh);
  if (old && (drawn.get(old) === fresh.outerHTML || $(".menu[open]", old))) return old;
  const unfolded = new Set((old ? [old, ...$$("details", old)] : []).filter((d) => d.open && d.id).map((d) => d.id));
  remember(fresh);
  for (const each of [fresh, ...$$("details", fresh)]) if (unfolded.has(each.id)) each.open = true;
  return fresh;
}

function patchParts(old, fresh, screen) {
  old.className = fresh.className;
  Object.assign(old.dataset, fresh.dataset);
  const key = (child, index) => child.id || `${child.tagName} ${index}`;
  const known = new Map([...old.children].map((child, index) => [key(child, index), child]));
  const wanted = [...fresh.children].map((child, index) =>
    patch(known.get(key(child, index)) ?? screen.rows.get(child.id), child, screen),
  );
  [...old.children].filter((child) => !wanted.includes(child)).forEach((child) => child.remove());
  wanted.forEach((child, index) => {
    // Moving a field would end its undo history, so the others make way for it.
    const stays = child.parentElement === old && child.contains(document.activeElement);
    while (stays && old.children[index] !== child) old.append(old.children[index]);
    if (old.children[index] !== child) old.insertBefore(child, old.children[index] ?? null);
  });
  return old;
}

// The editor keeps the version that it began with as `seen`, so the server refuses to save over a newer one.
function tellOfNewer(editor, fresh) {
  const [mine, theirs] = [editor, fresh].map((each) => $("form", each).elements);
  if (!mine.seen) return editor; // it adds something, and replaces nothing
  if (mine.text.value.trim() === theirs.text.value.trim()) mine.seen.value = theirs.seen.value;
  const notice = $(".newer", editor);
  notice.hidden = mine.seen.value === theirs.seen.value;
  if (theirs.seen.value !== $("button", notice).dataset.over) {
    $("pre", notice).textContent = theirs.text.value;
    $("button", notice).dataset.over = theirs.seen.value;
    drawn.delete(editor);
  }
  return editor;
}
