// The picture of one package's references.

const MOST_EDGES = 80;
const MOST_ALIKE = 5;
const STATES = { absent: "missing", external: "external", made: "made in the cluster" };
const drawnPackage = byId("graph-package");

const gravity = (edge) => (edge.severity ? SEVERITIES.length - SEVERITIES.indexOf(edge.severity) : 0);
const nameOf = (node) => `${node.kind} ${[node.namespace, node.name].filter(Boolean).join("/")}`;

function labelsOf(node, home) {
  const elsewhere = node.namespace && node.namespace !== home.namespace && `in ${shortened(node.namespace)}`;
  return [[shortened(node.kind), STATES[node.state] ?? elsewhere].filter(Boolean).join(" · "), shortened(node.name)];
}

function boxWidth(node, home) {
  const [kind, name] = labelsOf(node, home);
  return Math.ceil(Math.max(kind.length * 6.2, name.length * 7.3)) + 22;
}

function drawnNode(node, { x, y, width }, home) {
  const [kind, name] = labelsOf(node, home);
  const isOutside = !node.homes.includes(home);
  const where = STATES[node.state] ?? (isOutside && node.homes.length && `in package ${node.homes[0].label}`);
  return svg(
    "g",
    { class: `node ${node.state}${isOutside ? " outside" : ""}`, transform: `translate(${x} ${y - BOX_HEIGHT / 2})` },
    svg("title", {}, node.members?.map(nameOf).join("\n") ?? [nameOf(node), where && `, ${where}`]),
    svg("rect", { width, height: BOX_HEIGHT, rx: 6 }),
    svg("text", { x: 10, y: 15, class: "kind" }, kind),
    svg("text", { x: 10, y: 30, class: "name" }, name),
  );
}

function drawnEdge({ edge, slots, isBackward }, gap) {
  const [first, last] = [slots[0], slots.at(-1)];
  const start = first.x + first.width;
  let path = `M${start} ${first.y}`;
  slots.slice(1).forEach((slot, index) => {
    const middle = slot.x - gap / 2;
    path += `C${middle} ${slots[index].y} ${middle} ${slot.y} ${slot.x - 6} ${slot.y}`;
    path += `H${slot === last ? slot.x : slot.x + slot.width}`;
  });
  const arrow = isBackward ? `M${start} ${first.y}l7 -3.5v7z` : `M${last.x} ${last.y}l-7 -3.5v7z`;
  const markAt = `translate(${last.x - gap / 2 - 1} ${((slots.at(-2) ?? first).y + last.y) / 2})`;
  return svg(
    "g",
    { class: edge.severity ? `edge broken ${edge.severity}` : "edge" },
    svg("title", {}, [`${nameOf(edge.source)} → ${nameOf(edge.target)}`, ...edge.problems.map((p) => p.message)].join("\n")),
    svg("path", { d: path, class: "route" }),
    svg("path", { d: arrow }),
    edge.severity && svg("g", { transform: markAt }, svg("circle", { r: 8 }), svg("text", { y: 3.5 }, MARKS[edge.severity])),
  );
}

// Many objects of a kind, each with just one sound reference to or from the same object, share a box.
function folded(links, home) {
  const degrees = new Map();
  for (const node of links.flatMap(({ source, target }) => [source, target])) degrees.set(node, (degrees.get(node) ?? 0) + 1);
  const groups = new Map();
  for (const edge of links) {
    const [end, hub] = degrees.get(edge.target) === 1 ? ["target", edge.source] : ["source", edge.target];
    const leaf = edge[end];
    const mayFold = degrees.get(leaf) === 1 && !edge.severity;
    const key = mayFold ? [end, nameOf(hub), labelsOf(leaf, home)[0], leaf.homes.includes(home)].join() : edge;
    if (!groups.has(key)) groups.set(key, { end, alike: [] });
    groups.get(key).alike.push(edge);
  }
  return [...groups.values()].flatMap(({ end, alike }) => {
    if (alike.length <= MOST_ALIKE) return alike;
    const members = alike.map((edge) => edge[end]);
    return { ...alike[0], [end]: { ...members[0], name: counted(members.length, "object"), members } };
  });
}

function picture(home, links) {
  const room = byId("graph").clientWidth;
  const { boxes, routes, gap, width, height } = layOut(links, (node) => boxWidth(node, home), room);
  // The broken ones come last, to lie on top.
  const lines = routes.reverse().map((route) => [route.edge, drawnEdge(route, gap)]);
  const shapes = [...boxes].map(([node, box]) => {
    const shape = drawnNode(node, box, home);
    for (const type of ["pointerenter", "pointerleave"]) {
      shape.addEventListener(type, () => {
        for (const [{ source, target }, line] of lines) {
          line.classList.toggle("faded", type === "pointerenter" && source !== node && target !== node);
        }
      });
    }
    return shape;
  });
  const attributes = { width, height, viewBox: `0 0 ${width} ${height}`, "aria-label": `References of ${home.label}` };
  const drawing = svg("svg", { ...attributes, role: "group" }, lines.map(([, line]) => line), shapes);
  drawing.style.minWidth = `${width * 0.85}px`; // it scrolls before its labels get too small
  return drawing;
}

function brokenItems({ source, problems }) {
  return problems.map(({ severity, message }) =>
    html("li", {}, badge(severity), html("span", {}, html("b", {}, nameOf(source)), `: ${message}`)),
  );
}

function showGraph() {
  const home = packages[drawnPackage.value];
  const isOwn = (edge) => edge.source.homes.includes(home);
  const all = [...home.edges].filter((edge) => edge.source !== edge.target || edge.severity);
  all.sort((a, b) => gravity(b) - gravity(a) || isOwn(b) - isOwn(a));
  const drawable = folded(all, home);
  const links = drawable.slice(0, MOST_EDGES);
  const linked = new Set(all.flatMap(({ source, target }) => [source, target]));
  const alone = home.nodes.filter((node) => !linked.has(node)).length;
  const frame = byId("graph");
  frame.replaceChildren(links.length ? picture(home, links) : html("p", { class: "empty" }, "No references."));
  byId("broken").replaceChildren(...links.flatMap(brokenItems));
  byId("graph-caption").textContent = [
    `${counted(all.length, "reference")}, ${formatted(all.filter(gravity).length)} broken.`,
    drawable.length > links.length && `The picture shows ${links.length}, broken ones first.`,
    alone && `Not drawn: ${counted(alone, "object")} without any.`,
    links.length && "Arrows point to what is needed. Unfilled boxes are outside the package.",
  ].filter(Boolean).join(" ");

  const worst = [...frame.querySelectorAll(".broken circle")].at(-1) ?? frame.querySelector(".node");
  if (worst) centre(frame, worst);
}

function centre(frame, shape) {
  const [outer, inner] = [frame, shape].map((element) => element.getBoundingClientRect());
  frame.scrollBy(inner.x - outer.x - outer.width / 2, inner.y - outer.y - outer.height / 2);
}

// It starts on the package with the gravest break, or else with the most references.
function setUpGraph() {
  const entries = packages.map((home) => {
    const broken = [...home.edges].filter(gravity);
    const own = broken.filter((edge) => edge.source.homes.includes(home));
    const worst = own.reduce((most, edge) => Math.max(most, gravity(edge)), 0);
    return { home, worst, label: home.label + (broken.length ? ` (${broken.length} broken)` : "") };
  });
  entries.sort((a, b) => compare(a.label, b.label));
  addOptions(drawnPackage, entries.map(({ home, label }) => [home.key, label]));
  entries.sort((a, b) => b.worst - a.worst || b.home.edges.size - a.home.edges.size);
  drawnPackage.value = entries[0].home.key;
  drawnPackage.addEventListener("change", showGraph);
  showGraph();
}
