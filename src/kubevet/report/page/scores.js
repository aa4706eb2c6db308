// The table of scores. A group's score is that of all its packages' checks together.

const scoreView = { facet: "package", column: "score", direction: 1 };

function scoreRows(facet) {
  const rows = new Map();
  for (const score of scores) {
    const key = score[facet];
    if (!rows.has(key)) {
      rows.set(key, { key, name: facet === "package" ? packages[key].name : key, objects: 0, passed: 0, total: 0, errors: 0, warnings: 0 });
    }
    for (const sum of ["objects", "passed", "total"]) rows.get(key)[sum] += score[sum];
  }
  for (const finding of findings) {
    const row = rows.get(finding[facet]);
    if (row && !finding.excuse && finding.severity !== "info") row[`${finding.severity}s`] += 1;
  }
  return [...rows.values()].map((row) => ({ ...row, score: row.total ? Math.floor((100 * row.passed) / row.total) : 100 }));
}

function scoreRow(row) {
  const count = (number, tone) => html("td", { class: number ? tone : "zero" }, formatted(number));
  const level = html("span", { class: row.score >= 90 ? "passed" : row.score >= 70 ? "warning" : "error" });
  level.style.width = `${row.score}%`;
  const home = scoreView.facet === "package" && packages[row.key];
  const name = home ? [shortened(home.name), " ", html("small", {}, home.namespace)] : row.name;
  const label = labelOf(scoreView.facet, row.key);
  const button = html("button", { type: "button", value: row.key, title: label, "aria-label": label }, name);
  const line = html(
    "tr",
    {},
    html("th", { scope: "row" }, button),
    count(row.objects, ""),
    count(row.errors, "error"),
    count(row.warnings, "warning"),
    row.total
      ? html("td", {}, html("span", { class: "meter" }, level), html("b", {}, `${row.score}%`))
      : html("td", { class: "zero", title: "No scorecard rule applies" }, "–"),
  );
  line.addEventListener("click", () => {
    const { facet } = scoreView;
    setFilter(facet, filters[facet].value === row.key ? "" : row.key);
  });
  return line;
}

function markChosenScore() {
  for (const button of byId("scores").querySelectorAll("tbody button")) {
    button.ariaPressed = button.value === filters[scoreView.facet].value;
  }
}

const pageScores = paged(byId("scores-pager"), 10, (page) => {
  byId("scores").tBodies[0].replaceChildren(...page.map(scoreRow));
  markChosenScore();
});

function showScores() {
  const { facet, column, direction } = scoreView;
  for (const button of byId("groupings").children) button.ariaPressed = button.value === facet;
  for (const button of byId("scores").tHead.querySelectorAll("button")) {
    button.parentElement.ariaSort = button.value !== column ? null : direction > 0 ? "ascending" : "descending";
  }
  const order = column === "name" ? compare : (a, b) => a - b;
  pageScores(scoreRows(facet).sort((a, b) => direction * order(a[column], b[column]) || compare(a.name, b.name)));
}

function setUpScores() {
  for (const button of byId("groupings").children) {
    button.addEventListener("click", () => {
      scoreView.facet = button.value;
      showScores();
    });
  }
  for (const button of byId("scores").tHead.querySelectorAll("button")) {
    button.addEventListener("click", () => {
      const first = ["name", "score"].includes(button.value) ? 1 : -1;
      scoreView.direction = scoreView.column === button.value ? -scoreView.direction : first;
      scoreView.column = button.value;
      showScores();
    });
  }
  showScores();
}
