// Builds elements. A child that is a string becomes a text node, so nothing is ever parsed as markup.

const byId = (id) => document.getElementById(id);
const formatted = new Intl.NumberFormat("en").format;
const counted = (number, noun) => `${formatted(number)} ${noun}${number === 1 ? "" : "s"}`;
const compare = new Intl.Collator("en", { numeric: true }).compare;
const MARKS = { error: "✕", warning: "!", info: "i" };
const LONGEST_LABEL = 26;

// The middle goes, because paths and generated names differ at the end.
function shortened(label) {
  const half = LONGEST_LABEL / 2;
  return label.length > LONGEST_LABEL ? `${label.slice(0, half - 1)}…${label.slice(-half)}` : label;
}

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.flat().filter(Boolean));
  return element;
}

function html(tag, attributes, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

function svg(tag, attributes, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function addOptions(select, options) {
  for (const [value, label] of options) select.append(html("option", { value }, label));
}

function badge(severity) {
  return html("span", { class: `badge ${severity}` }, html("i", { "aria-hidden": true }, MARKS[severity]), severity);
}

// Returns a function that shows a list from its first page. Only one page is ever in the document.
function paged(nav, size, draw, afterTurning = () => {}) {
  const [status, previous, next] = nav.children;
  let items = [];
  let start = 0;
  function show() {
    const end = Math.min(start + size, items.length);
    draw(items.slice(start, end));
    nav.hidden = items.length <= size;
    status.textContent = `${formatted(start + 1)}–${formatted(end)} of ${formatted(items.length)}`;
    // Not `disabled`, which would drop the keyboard's focus.
    previous.ariaDisabled = start === 0;
    next.ariaDisabled = end === items.length;
  }
  for (const [button, step] of [[previous, -size], [next, size]]) {
    button.addEventListener("click", () => {
      if (button.ariaDisabled === "true") return;
      start += step;
      show();
      afterTurning();
    });
  }
  return (all) => {
    items = all;
    start = 0;
    show();
  };
}
