// Unpacks the rows that html_data.py writes.

const data = JSON.parse(byId("data").textContent);
const text = (number) => data.texts[number];
const NONE = "(none)";
const SEVERITIES = ["error", "warning", "info"];

const packages = data.packages.map(([namespace, name], number) => ({
  key: String(number),
  name,
  namespace: namespace || NONE,
  label: namespace ? `${namespace}/${name}` : name,
  nodes: [],
  edges: new Set(),
}));

function placeOf([file, line, column]) {
  return file === undefined ? "" : [text(file), line, line && column].filter(Boolean).join(":");
}

const findings = data.findings.map(([what, about, home, place, excerpt, related, targets, excuse]) => {
  const [severity, rule, message, help, path] = what.map(text);
  const [subject, namespace, owner] = about.map(text);
  return {
    severity, rule, message, help, path, subject,
    namespace: namespace || NONE,
    owner: owner || NONE,
    package: packages[home]?.key,
    place: placeOf(place),
    line: place[1],
    excerpt: excerpt.map(text),
    related: related.map(([note, where]) => [text(note), placeOf(where)]),
    target: targets.map(text),
    excuse: excuse.length ? excuse.map(text) : null,
  };
});

const scores = data.scores.map(([home, owner, objects, passed, total]) => ({
  package: packages[home].key,
  namespace: packages[home].namespace,
  owner: text(owner) || NONE,
  objects, passed, total,
}));

const nodes = data.nodes.map((row) => {
  const [kind, namespace, name, state] = row.slice(0, 4).map(text);
  const node = { kind, namespace, name, state, homes: row.slice(4).map((home) => packages[home]) };
  for (const home of node.homes) home.nodes.push(node);
  return node;
});

// Several fields that name one object make one edge.
const edges = new Map();
for (const [from, to, ...problems] of data.edges) {
  const key = `${from} ${to}`;
  if (!edges.has(key)) edges.set(key, { source: nodes[from], target: nodes[to], problems: [] });
  const edge = edges.get(key);
  for (const [rule, severity, message] of problems.map((problem) => problem.map(text))) {
    if (!edge.problems.some((known) => known.message === message)) edge.problems.push({ rule, severity, message });
  }
  edge.severity = SEVERITIES.find((severity) => edge.problems.some((problem) => problem.severity === severity));
  for (const home of [...edge.source.homes, ...edge.target.homes]) home.edges.add(edge);
}

const labelOf = (facet, value) => (facet === "package" ? packages[value].label : value);
