// The two lists of hits.
"use strict";

// Fills both lists with the proxy's answer to a search.
function showHits(answer, { index, q }) {
  for (const list of ["engine", "senserank"]) {
    const items = answer[list].map((hit, at) => {
      const rank = answer.first_rank + at;
      const moved = list === "engine" ? move(rank, hit.other_rank) : move(hit.other_rank, rank);
      const title = hit.title.join("") ? marked(hit.title) : [hit.id];
      return element("li", "hit",
        element("span", "rank faint", String(rank)), element("span", "title", ...title), moved,
        element("span", "passage", ...marked(hit.passage)), gradeButtons(index, q, hit.id),
        hit.why ? explanation(hit.why, hit.id) : "");
    });
    byId(list).querySelector("ol").replaceChildren(...items);
  }
}

// Every second piece of a text is a matching word.
function marked(pieces) {
  return pieces.map((piece, at) => (at % 2 ? element("mark", "", piece) : piece));
}

// The badge for how a hit moved from the engine's rank to ours. null is "not among the top hits".
function move(from, to) {
  if (from === null) return element("span", "move up", "new");
  if (to === null) return element("span", "move down", "▼ far down");
  if (from === to) return element("span", "move", "same");
  const [kind, arrow] = to < from ? ["up", "▲"] : ["down", "▼"];
  return element("span", `move ${kind}`, `${arrow} ${from} → ${to}`);
}

// How each word of the query matches, and the parts that add up to the score.
function explanation({ score, parts, matches, lexicon }, id) {
  const row = (points, ...words) =>
    element("tr", "", element("td", "", points), element("td", "", ...words));
  const faint = (text) => element("span", "faint", text);
  const words = matches.map(({ query_word, document_word, reason }) => element("li", "",
    element("strong", "", document_word ? `${query_word} → ${document_word}` : query_word),
    faint(` · ${reason}`)));
  const notes = lexicon.map((note) => element("li", "", `By your lexicon, ${note}`));
  const rows = parts.map(({ points, signal, meaning }) =>
    row(points, capitalised(meaning), faint(signal && ` (${signal})`)));
  return element("details", "", element("summary", "", `Why it scores ${score}`),
    element("div", "why", element("ul", "matches", ...words, ...notes),
      element("table", "", element("tbody", "", ...rows),
        element("tfoot", "", row(score, "Score", faint(` · id ${id}`))))));
}
