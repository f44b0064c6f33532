// Draws a SheetView. Users' text is only ever set as text.

function make(tag, parent, text = "", kind = "") {
  const element = parent.appendChild(document.createElement(tag));
  element.textContent = text;
  element.className = kind;
  return element;
}

export default function ({ data, parentElement, setTriggerValue }) {
  const root = parentElement.querySelector(".sheet-view");
  const drawn = JSON.stringify(data);
  if (root.drawn === drawn) return;
  root.drawn = drawn;
  const before = root.querySelector(".sheet");
  const [left, top] = [before?.scrollLeft ?? 0, before?.scrollTop ?? 0];
  const opened = [...root.querySelectorAll("details[open] summary")].map((s) => s.textContent);
  const focused = root.getRootNode().activeElement?.ariaLabel;
  root.replaceChildren();

  // Typing is sent once it leaves the text boxes, or a new sheet would arrive in mid-word.
  const changes = new Map();
  const send = () => {
    if (changes.size) setTriggerValue("edits", [...changes.values()]);
    changes.clear();
  };

  function control(each, parent) {
    const box = make(each.options.length ? "select" : "input", parent, "", each.basis);
    const note = () => changes.set(each, [...each.action, box.value]);
    box.setAttribute("aria-label", each.label);
    box.title = each.about;
    if (each.options.length) {
      if (each.value === null) {
        Object.assign(make("option", box, "Choose"), { disabled: true, selected: true });
        box.className = "open";
      }
      for (const [value, label] of each.options) {
        Object.assign(make("option", box, label), { value, selected: value === each.value });
      }
      box.onchange = () => { note(); send(); };
    } else {
      Object.assign(box, { value: each.value, placeholder: each.placeholder, oninput: note });
      box.addEventListener("keydown", (event) => {
        if (event.key === "Enter") send();
      });
      box.addEventListener("blur", ({ relatedTarget: next }) => {
        if (!(root.contains(next) && next.tagName === "INPUT")) send();
      });
    }
  }

  const sheet = make("div", root, "", "sheet");
  const table = make("table", sheet);
  const [head, body] = [make("thead", table), make("tbody", table)];
  const [roles, names] = [make("tr", head), make("tr", head)];
  make("th", roles, "", "side");
  make("th", names, "", "side");
  for (const column of data.columns) {
    control(column.control, make("td", roles, "", column.kind));
    make("th", names, column.name, column.kind).title = column.name;
  }
  for (const [name, controls] of Object.entries(data.fields)) {
    const line = make("tr", body, "", "field");
    make("th", line, name, "side");
    controls.forEach((each) => { const cell = make("td", line); if (each) control(each, cell); });
  }
  for (const row of data.rows) {
    const line = make("tr", body, "", row.kind);
    const side = make("th", line, "", "side");
    make("span", side, row.name);
    if (row.control) control(row.control, side);
    row.cells.forEach((text, at) => make("td", line, text, data.columns[at].kind));
  }

  for (const [title, controls] of Object.entries(data.groups)) {
    const folded = data.folded.includes(title);
    const group = make(folded ? "details" : "section", root);
    make(folded ? "summary" : "b", group, title);
    group.open = opened.includes(title);
    const list = make("div", group, "", "controls");
    for (const each of controls) {
      const label = make("label", list);
      make("span", label, each.label);
      control(each, label);
    }
  }
  sheet.scrollTo(left, top);
  const boxes = [...root.querySelectorAll("input, select")];
  boxes.find((box) => box.ariaLabel === focused)?.focus({ preventScroll: true });
}
