// The user's grades of hits. The browser keeps each index's as rows of [query, id, grade].
"use strict";

const GRADES = ["irrelevant", "marginal", "relevant", "perfect"];

const gradesOf = (index) => recall(`grades ${index}`) ?? [];

// The buttons that grade one hit. Pressing the chosen one takes the grade back.
function gradeButtons(index, query, id) {
  const buttons = GRADES.map((meaning, grade) => {
    const made = button(String(grade), () => {
      const others = gradesOf(index).filter((row) => row[0] !== query || row[1] !== id);
      saveGrades(index, made.ariaPressed === "true" ? others : [...others, [query, id, grade]]);
    });
    made.title = made.ariaLabel = `Grade ${grade}: ${meaning}`;
    made.dataset.row = JSON.stringify([query, id, grade]);
    return made;
  });
  return element("div", "grade", ...buttons);
}

function saveGrades(index, rows) {
  remember(`grades ${index}`, rows);
  showGrades(index);
}

// Brings the buttons of both lists, and the link to the download, up to date.
function showGrades(index) {
  const rows = new Set(gradesOf(index).map((row) => JSON.stringify(row)));
  for (const made of document.querySelectorAll(".grade button")) {
    made.ariaPressed = String(rows.has(made.dataset.row));
  }
  byId("grades").hidden = !rows.size;
  byId("download").textContent = `Download ${rows.size} ${rows.size === 1 ? "grade" : "grades"}`;
}

function clearGrades(index) {
  if (confirm(`Delete all your grades for ${index}?`)) saveGrades(index, []);
}

// An apostrophe keeps a spreadsheet from reading a cell as a formula.
function csvCell(text) {
  return `"${text.replace(/^[=+\-@\t\r]/, "'$&").replaceAll('"', '""')}"`;
}

function downloadGrades(index) {
  const lines = gradesOf(index).map(([query, id, grade]) =>
    `${csvCell(query)},${csvCell(id)},${grade}\n`);
  const link = element("a", "");
  link.href = URL.createObjectURL(new Blob(["query,docid,rating\n", ...lines], { type: "text/csv" }));
  link.download = "judgments.csv";
  link.click();
}
