// The list of findings, and the form that filters it. The form is the only place that holds the filters.

const FACETS = ["severity", "rule", "namespace", "package", "owner", "target"];
const HIDDEN_BY = {
  ignore: "Ignored in the configuration",
  annotation: "Ignored by an annotation",
  baseline: "In the baseline",
  since: "Known from before",
};
const form = byId("filters");
const filters = form.elements;

function setUpFilters() {
  for (const facet of FACETS) {
    const values = new Set([...findings, ...scores].flatMap((item) => item[facet] ?? []));
    const options = [...values].map((value) => [value, labelOf(facet, value)]);
    if (facet !== "severity") options.sort((a, b) => compare(a[1], b[1]));
    addOptions(filters[facet], options);
  }
  filters.target.hidden = filters.target.length <= 2;
  filters.excused.hidden = !findings.some((finding) => finding.excuse);
}

function setFilter(name, value) {
  filters[name].value = value;
  filters[name].dispatchEvent(new Event("change", { bubbles: true }));
}

function wordsOf(finding) {
  const { rule, message, subject, place, path, help, excerpt } = finding;
  return (finding.words ??= [rule, message, subject, place, path, help, excerpt.join("")].join("\n").toLowerCase());
}

function matchingFindings() {
  const words = filters.search.value.toLowerCase().split(/\s+/).filter(Boolean);
  const chosen = FACETS.map((facet) => [facet, filters[facet].value]).filter(([, value]) => value);
  const excused = filters.excused.value;
  return findings.filter(
    (finding) =>
      (excused === "too" || Boolean(finding.excuse) === (excused === "only")) &&
      chosen.every(([facet, value]) => (facet === "target" ? finding.target.includes(value) : finding[facet] === value)) &&
      words.every((word) => wordsOf(finding).includes(word)),
  );
}

function sourceOf({ line, excerpt: [before, token, after] }) {
  const code = html("code", {}, before, token && html("mark", {}, token), after);
  return html("pre", {}, html("span", { class: "line" }, String(line)), code);
}

function factsOf(finding) {
  const facts = [
    ["Help", finding.help],
    ...finding.related.map(([note, place]) => ["Related", [`${note} at `, html("code", {}, place)]]),
    ["Field", finding.path && html("code", {}, finding.path)],
    ["Targets", !filters.target.hidden && finding.target.join(", ")],
    ["Expects", data.rules[finding.rule]],
    ["Hidden", finding.excuse?.[1]],
  ];
  return facts.flatMap(([name, value]) => (value ? [html("dt", {}, name), html("dd", {}, value)] : []));
}

function findingItem(finding, index) {
  const about = html(
    "span",
    { class: "about" },
    finding.place && html("code", {}, finding.place),
    finding.subject && html("span", {}, finding.subject),
    finding.excuse && html("span", { class: "tag" }, HIDDEN_BY[finding.excuse[0]]),
  );
  const summary = html(
    "summary",
    {},
    badge(finding.severity),
    html("span", { class: "message" }, finding.message),
    html("code", { class: "rule" }, finding.rule),
    about,
  );
  const body = html("div", {}, finding.excerpt.length && sourceOf(finding), html("dl", {}, factsOf(finding)));
  const details = html("details", { class: finding.severity }, summary, body);
  details.open = finding.severity === "error" || index === 0;
  return html("li", {}, details);
}

function whyNone() {
  if (!findings.length) return "No findings.";
  const areAllHidden = !filters.excused.value && findings.every((finding) => finding.excuse);
  return areAllHidden ? "Every finding is ignored or known from before." : "No finding matches.";
}

const pageFindings = paged(
  byId("findings-pager"),
  50,
  (page) => {
    const nothing = html("li", { class: "empty" }, whyNone());
    byId("findings").replaceChildren(...(page.length ? page.map(findingItem) : [nothing]));
  },
  () => byId("findings").querySelector("summary").focus(),
);

function showFindings() {
  const matching = matchingFindings();
  byId("matches").textContent = `${formatted(matching.length)} of ${formatted(findings.length)}`;
  for (const select of form.querySelectorAll("select")) select.classList.toggle("chosen", Boolean(select.value));
  pageFindings(matching);
}
