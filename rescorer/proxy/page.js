// The form, the browser's history, and what the page says above the hits.
"use strict";

const OTHER_INDEX = "";  // the value of the choice that asks for a name
let indexNames = [];
let whyNoIndex = "There is no enriched index to search yet. Run senserank enrich on one.";
let shown = null;  // the search on the screen: { index, q, widen, page, template }

function say(className, ...children) {
  byId("message").className = className;
  byId("message").replaceChildren(...children);
}

const templateOf = (index) => recall(`template ${index}`) ?? "";

// A link never holds a template: it may be long, and would run with the reader's rights.
function record(how, { template, ...inAddress }) {
  const address = `${location.href.split(/[?#]/)[0]}?${new URLSearchParams(inAddress)}`;
  history[how]({ template }, "", address);
}

function searchInAddress() {
  const given = new URLSearchParams(location.search);
  const index = given.get("index") || indexNames[0] || "";
  return {
    index,
    q: (given.get("q") ?? "").trim(),
    widen: given.get("widen") === "true",
    page: given.get("page") ?? "1",
    template: history.state?.template ?? templateOf(index),
  };
}

// Starts the search in the form, with some changes, as a new entry of the history.
function go(changes = {}) {
  const index = byId("index").value || byId("other-index").value.trim();
  const search = { index, q: byId("q").value.trim(), widen: byId("widen").checked, page: "1",
    template: index === shown.index ? byId("template").value.trim() : templateOf(index),
    ...changes };
  const isRepeated = JSON.stringify(search) === JSON.stringify(shown);
  record(isRepeated ? "replaceState" : "pushState", search);
  remember(`template ${search.index}`, search.template);
  scrollTo(0, 0);
  show(search);
}

function fillForm({ index, q, widen, template }) {
  const names = [...new Set([...indexNames, index])].filter(Boolean);
  byId("index").replaceChildren(...names.map((name) => new Option(name, name)),
    new Option("Another name or pattern…", OTHER_INDEX));
  byId("index").value = index;
  byId("other-index").hidden = index !== OTHER_INDEX;
  byId("q").value = q;
  byId("widen").checked = widen;
  byId("template").value = template;
  byId("show-template").textContent = template ? "Edit your template" : "Use your own template";
  document.title = q ? `${q} · senserank` : "senserank";
}

// Shows a search, or the first screen if it has no query.
async function show(search) {
  const isNewIndex = search.index !== shown?.index;
  shown = search;
  fillForm(search);
  showGrades(search.index);
  byId("welcome").hidden = Boolean(search.q);
  if (!search.q || !search.index) byId("results").hidden = true;
  if (isNewIndex) byId("examples").replaceChildren();
  if (!search.index) return say("error", indexNames.length ? "Name an index." : whyNoIndex);
  say("faint", search.q ? "Searching…" : "");
  byId("results").ariaBusy = "true";
  try {
    const { template, ...asked } = search;
    const [examples, answer] = await Promise.all([
      (isNewIndex || !search.q) && load("examples", { index: search.index }),
      search.q && load("compare", asked, template),
    ]);
    if (examples && search.index === shown.index) showExamples(examples);
    if (answer && search === shown) showAnswer(answer);  // a slow earlier answer is dropped
  } catch (error) {
    if (search !== shown) return;
    byId("results").hidden = true;
    say("error", error.message);
  }
}

function showExamples({ queries, template }) {
  const buttons = queries.map((q) => button(q, () => go({ q })));
  byId("examples").replaceChildren(buttons.length ? "Try one from this index:" : "", ...buttons);
  byId("template").placeholder = JSON.stringify(JSON.parse(template), null, 2);
}

function showAnswer(answer) {
  const hasHits = answer.engine.length + answer.senserank.length > 0;
  showHits(answer, shown);
  showGrades(shown.index);
  byId("results").hidden = !hasHits;
  byId("results").ariaBusy = "false";
  byId("page").textContent = `Page ${shown.page}`;
  byId("previous").disabled = shown.page === "1";
  byId("next").disabled = !answer.has_next;
  if (answer.not_rescored) {
    const outcome = hasHits ? "senserank keeps the engine's order" : "Nothing was found";
    say("", `${outcome}: ${answer.not_rescored}.`);
  } else if (answer.senses_would_match) {
    say("", "No document has these words, but some have a synonym. ",
      button("Match by senses", () => go({ ...shown, widen: true, page: "1" })));
  } else if (hasHits) {
    say("faint", "Grade hits from 0 (irrelevant) to 3 (perfect).");
  } else {
    say("", shown.page === "1" ? "No document matches." : "The hits end before this page.");
  }
}

function listen() {
  const on = (id, event, action) => byId(id).addEventListener(event, action);
  const turnPage = (step) => go({ ...shown, page: String(Number(shown.page) + step) });
  on("form", "submit", (event) => {
    event.preventDefault();
    go();
    if (shown.index && !shown.q) say("", "Type a word to search for.");
  });
  on("index", "change", () => {
    if (byId("index").value !== OTHER_INDEX) return go();
    byId("other-index").hidden = false;
    byId("other-index").focus();
  });
  on("widen", "change", () => byId("q").value.trim() && go());
  on("show-template", "click", () => {
    byId("template-editor").hidden = !byId("template-editor").hidden;
    byId("show-template").ariaExpanded = String(!byId("template-editor").hidden);
  });
  on("previous", "click", () => turnPage(-1));
  on("next", "click", () => turnPage(1));
  on("download", "click", () => downloadGrades(shown.index));
  on("clear", "click", () => clearGrades(shown.index));
  addEventListener("popstate", () => show(searchInAddress()));
}

async function start() {
  try {
    indexNames = await load("indexes");
  } catch (error) {
    whyNoIndex = `The indexes can't be listed. ${error.message}`;
  }
  const search = searchInAddress();
  record("replaceState", search);
  listen();
  show(search);
  byId("form").inert = false;
  byId("q").focus();
}

start();
