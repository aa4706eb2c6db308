// A layered layout: what needs something stands to the left of what it needs.

const BOX_HEIGHT = 38;
const ROW_GAP = 10;
const NARROWEST_GAP = 48;
const WIDEST_GAP = 150;
const MARGIN = 16;

// Each node's layer. An edge that closes a cycle is left out of the count.
function layersOf(links) {
  const layers = new Map();
  const onPath = new Set();
  function layerOf(node) {
    if (!layers.has(node)) {
      onPath.add(node);
      const before = links.filter(({ source, target }) => target === node && !onPath.has(source));
      layers.set(node, Math.max(0, ...before.map(({ source }) => layerOf(source) + 1)));
      onPath.delete(node);
    }
    return layers.get(node);
  }
  for (const { source, target } of links) [target, source].forEach(layerOf);
  // Shorten the edges: each node moves up to the nearest thing that it needs.
  for (const [node] of [...layers].sort((a, b) => b[1] - a[1])) {
    const needed = links.filter(({ source }) => source === node).map(({ target }) => layers.get(target));
    if (needed.length) layers.set(node, Math.max(layers.get(node), Math.min(...needed) - 1));
  }
  return layers;
}

// Puts each slot as near to the middle of its neighbours as it can be without overlap.
function settle(column, neighboursOf) {
  const mean = (numbers) => numbers.reduce((a, b) => a + b) / numbers.length;
  for (const slot of column) {
    const neighbours = neighboursOf(slot);
    if (neighbours.length) slot.y = mean(neighbours.map(({ y }) => y));
  }
  column.sort((a, b) => a.y - b.y);
  const runs = []; // slots that touch move as one
  let offset = 0;
  for (const slot of column) {
    slot.offset = offset + slot.height / 2;
    offset += slot.height + ROW_GAP;
    runs.push([slot]);
    while (runs.length > 1 && shiftOf(runs.at(-2)) > shiftOf(runs.at(-1))) runs.push(runs.splice(-2).flat());
  }
  for (const run of runs) {
    const shift = shiftOf(run);
    for (const slot of run) slot.y = slot.offset + shift;
  }
  function shiftOf(run) {
    return mean(run.map((slot) => slot.y - slot.offset));
  }
}

// A box for each node and a route for each edge. A long edge gets a slot of its own in each layer it crosses.
// The layers spread out to fill the room.
function layOut(links, widthOf, room) {
  const columns = [];
  function slotIn(layer, width, height) {
    const column = (columns[layer] ??= []);
    column.push({ layer, width, height, y: column.length * (BOX_HEIGHT + ROW_GAP), left: [], right: [] });
    return column.at(-1);
  }
  const boxes = new Map([...layersOf(links)].map(([node, layer]) => [node, slotIn(layer, widthOf(node), BOX_HEIGHT)]));
  const routes = links.map((edge) => {
    const [first, last] = [boxes.get(edge.source), boxes.get(edge.target)].sort((a, b) => a.layer - b.layer);
    const slots = [first];
    for (let layer = first.layer + 1; layer <= last.layer; layer++) {
      const slot = layer === last.layer ? last : slotIn(layer, 0, 0);
      slot.left.push(slots.at(-1));
      slots.at(-1).right.push(slot);
      slots.push(slot);
    }
    return { edge, slots, isBackward: first !== boxes.get(edge.source) };
  });
  const used = columns.filter(Boolean);
  for (let sweep = 0; sweep < 6; sweep++) {
    for (const column of used) settle(column, (slot) => slot.left);
    for (const column of [...used].reverse()) settle(column, (slot) => slot.right);
  }
  for (const column of used) settle(column, (slot) => [...slot.left, ...slot.right]);

  const top = Math.min(...used.map(([first]) => first.y - first.height / 2)) - MARGIN;
  const widths = used.map((column) => Math.max(...column.map((slot) => slot.width)));
  const spare = widths.reduce((left, width) => left - width, room - 2 * MARGIN);
  const gap = Math.min(Math.max(Math.floor(spare / Math.max(used.length - 1, 1)), NARROWEST_GAP), WIDEST_GAP);
  let x = MARGIN;
  for (const [index, column] of used.entries()) {
    const width = widths[index];
    for (const slot of column) Object.assign(slot, { x, width, y: Math.round(slot.y - top) });
    x += width + gap;
  }
  const height = Math.max(...used.map((column) => column.at(-1).y + column.at(-1).height / 2)) + MARGIN;
  return { boxes, routes, gap, width: x - gap + MARGIN, height };
}
