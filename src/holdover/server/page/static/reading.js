// The reader's place in a conversation. It lasts while the session grows, and through Back and a reload.
"use strict";

const AT_THE_END = 40; // pixels
const TWO_LINES = 40;

// The first event that is in view, and how far it is from the top.
function currentPlace() {
  const pane = $("#conversation");
  if (!pane) return null;
  const top = topOf(pane);
  const event = $$(":scope > :not(.pager)[id]", pane).find((each) => each.getBoundingClientRect().bottom > top);
  return {
    first: pane.dataset.first,
    event: event?.id,
    offset: event ? topOf(event) - top : 0,
    unfolded: $$("details[open]", pane).map((fold) => fold.id),
    following: !$("#later") && !citedEvent() && pane.scrollHeight - pane.scrollTop - pane.clientHeight < AT_THE_END,
  };
}

function savePlace() {
  if ($("#conversation")) history.replaceState(currentPlace(), "");
}

// The address to ask for, so that the events at this place are in the answer.
function holding(place) {
  const address = new URL(location.href);
  if (place && !place.following) address.searchParams.set("held", place.first);
  return address.href;
}

function citedEvent() {
  return document.getElementById(`e${new URLSearchParams(location.search).get("at")}`);
}

// After the view has been drawn again.
function stayAt(place) {
  const pane = $("#conversation");
  if (!pane || !place) return;
  citedEvent()?.classList.add("cited");
  if (place.following) return void (pane.scrollTop = pane.scrollHeight);
  const event = document.getElementById(place.event);
  const drift = event ? topOf(event) - topOf(pane) - place.offset : 0;
  if (Math.abs(drift) >= 1) pane.scrollTop += drift;
}

// A conversation opens where the reader left it, or at the event that the address names, or else at its end.
function arrive() {
  const pane = $("#conversation");
  if (!pane) return;
  $$(".cited").forEach((each) => each.classList.remove("cited"));
  const event = citedEvent();
  if (history.state) {
    $$("details", pane).forEach((fold) => (fold.open = history.state.unfolded.includes(fold.id)));
    stayAt(history.state);
  } else if (event) {
    showEvent(event, pane);
  } else {
    pane.scrollTop = new URLSearchParams(location.search).has("from") ? 0 : pane.scrollHeight;
  }
}

function showEvent(event, pane) {
  const marks = $$("mark", event);
  for (const each of [event, ...marks]) {
    for (let fold = each.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
  }
  event.classList.add("cited");
  event.scrollIntoView({ block: event.offsetHeight < pane.clientHeight ? "center" : "start" });
  bestMark(marks)?.scrollIntoView({ block: "center", inline: "nearest" });
}

// The one that begins the lines with the most of the query. A long output has its common words all over.
function bestMark(marks) {
  const tops = marks.map(topOf);
  let best = { worth: 0 };
  marks.forEach((mark, start) => {
    const words = new Set();
    for (let next = start; next < marks.length && tops[next] - tops[start] < TWO_LINES; next++) {
      words.add(marks[next].textContent.toLowerCase());
    }
    const worth = [...words].join("").length;
    if (worth > best.worth) best = { worth, mark };
  });
  return best.mark;
}
