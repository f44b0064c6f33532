// Draws a SheetView. Users' text is only ever set as text.

const KEY = {
  who: "Who", marks: "Results", used: "Also used", out: "Left out",
  guessed: "A guess", open: "Needs your choice",
};

const PAUSE_MS = 700;
let sentFrom; // The box that sent the last change, which may put a new sheet in this one's place.

function make(tag, parent, text = "", kind = "") {
  const element = parent.appendChild(document.createElement(tag));
  element.textContent = text;
  element.className = kind;
  return element;
}

export default function ({ data, parentElement, setStateValue, setTriggerValue }) {
  const root = parentElement.querySelector(".sheet-view");
  const drawn = JSON.stringify(data);
  if (root.drawn === drawn) return;
  root.drawn = drawn;

  // A new sheet may arrive in mid-word, so the focus and what has been typed outlast it.
  const changes = (root.changes ??= new Map());
  const active = () => root.getRootNode().activeElement;
  const lost = document.activeElement === document.body ? sentFrom : null;
  const { ariaLabel: focused, selectionStart, selectionEnd } = active() ?? lost ?? {};
  sentFrom = null;
  const left = root.querySelector(".sheet")?.scrollLeft ?? 0;
  const opened = [...root.querySelectorAll("details[open] summary")].map((s) => s.textContent);
  root.redrawing = true;
  root.replaceChildren();
  root.redrawing = false;

  function send() {
    if (root.redrawing || !changes.size) return;
    sentFrom = active();
    // On a change of page, Streamlit forgets a component that has no state before it takes this.
    setStateValue("edited", true);
    setTriggerValue("edits", [...changes.values()]);
    changes.clear();
  }

  function control(each, parent) {
    const box = make(each.options.length ? "select" : "input", parent, "", each.basis);
    const note = () => changes.set(each.label, [...each.action, box.value]);
    Object.assign(box, { ariaLabel: each.label, title: each.about });
    if (each.options.length) {
      if (each.value === null) {
        Object.assign(make("option", box, "Choose"), { disabled: true, selected: true });
        box.className = "open";
      }
      for (const [value, label] of each.options) {
        Object.assign(make("option", box, label), { value, selected: value === each.value });
      }
      box.addEventListener("change", () => { note(); send(); });
      return;
    }
    box.value = changes.get(each.label)?.at(-1) ?? each.value;
    box.placeholder = each.placeholder;
    box.addEventListener("input", () => { clearTimeout(root.pause); note(); });
    box.addEventListener("keydown", (event) => {
      if (event.key === "Enter") send();
    });
    // Tab goes from box to box, and all of them are sent as one change when the typing pauses.
    box.addEventListener("blur", ({ relatedTarget: next }) => {
      clearTimeout(root.pause);
      if (root.redrawing) return;
      if (root.contains(next) && next.tagName === "INPUT") root.pause = setTimeout(send, PAUSE_MS);
      else send();
    });
  }

  function groups(titles) {
    for (const title of titles) {
      const folded = data.folded.includes(title);
      const group = make(folded ? "details" : "section", root);
      make(folded ? "summary" : "b", group, title);
      group.open = opened.includes(title);
      const list = make("div", group, "", "controls");
      for (const each of data.groups[title]) {
        const label = make("label", list);
        make("span", label, each.label);
        control(each, label);
      }
    }
  }

  const key = make("div", root, "", "key");
  for (const [kind, meaning] of Object.entries(KEY)) make("span", key, meaning, kind);
  make("i", key, "Point at a box for its reason.");

  const sheet = make("div", root, "", "sheet");
  const table = make("table", sheet);
  const [head, body] = [make("thead", table), make("tbody", table)];
  const fields = { "Column is": data.columns.map((column) => column.control), ...data.fields };
  for (const [name, controls] of Object.entries(fields)) {
    const line = make("tr", head);
    make("th", line, name, "side");
    controls.forEach((each, at) => {
      const cell = make("td", line, "", data.columns[at].kind);
      if (each) control(each, cell);
    });
  }
  for (const row of data.rows) {
    const line = make("tr", body, "", row.kind);
    const side = make("th", line, "", "side");
    make("span", side, row.name);
    if (row.control) control(row.control, side);
    row.cells.forEach((text, at) => { make("td", line, text, data.columns[at].kind).title = text; });
  }
  groups(Object.keys(data.groups));

  sheet.scrollLeft = left;
  const box = [...root.querySelectorAll("input, select")].find((each) => each.ariaLabel === focused);
  box?.focus({ preventScroll: true });
  box?.setSelectionRange?.(selectionStart, selectionEnd);
}
