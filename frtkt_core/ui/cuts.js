// The cuts on the fine curve. Every figure comes from Python: this only looks them up and draws.

const SEND_AFTER_MS = 120;
const STEPS = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1, PageDown: -5, PageUp: 5, Home: -100, End: 100 };
const FRAME = `
  <div class="pictures">
    <div class="plot curve"><svg viewBox="0 0 100 100" preserveAspectRatio="none"><polygon/><polyline/></svg>
      <div class="ticks"></div><div class="bins"></div><div class="handles"></div></div>
    <div class="axis"><span>← Faster</span><span class="scale"></span><span>Slower →</span></div>
    <div class="about"></div>
    <div class="plot valley"><svg viewBox="0 0 100 100" preserveAspectRatio="none"><polyline/></svg>
      <div class="ticks"></div><i></i></div>
  </div>
  <div class="figures"><dl></dl><table></table><div class="typed"></div></div>`;

function make(tag, parent, text = "", style = {}) {
  const element = parent.appendChild(document.createElement(tag));
  element.textContent = text;
  Object.assign(element.style, style);
  return element;
}

const percent = (share, places = 0) => `${(100 * share).toFixed(places)}%`;

// Where a value lies in a plot, in percent from its top. The plot spans at least `least`.
function scale(values, least) {
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const span = Math.max(high - low, least);
  return (value) => 50 - (80 * (value - (low + high) / 2)) / span;
}

function ticks(plot, values, y, write) {
  const place = plot.querySelector(".ticks");
  place.replaceChildren();
  for (const value of values) make("span", place, write(value), { top: `${y(value)}%` });
}

class Cuts {
  constructor(root) {
    root.innerHTML = FRAME;
    Object.assign(this, { root, cuts: [], sent: 0, inHand: 0, busy: false, timer: null });
  }

  find(selector) {
    return this.root.querySelector(selector);
  }

  // The page's cuts replace ours only once it has heard of our latest move, so no press is lost.
  receive(data, send) {
    Object.assign(this, { data, send });
    if (!this.busy && data.seen >= this.sent) {
      Object.assign(this, { cuts: [...data.cuts], sent: data.seen });
    }
    this.find(".scale").textContent = `Time on the previous answer, ${data.bySd ? "in standard deviations" : "as a percentile"}`;
    const handles = this.find(".handles");
    if (handles.children.length !== this.cuts.length) {
      handles.replaceChildren();
      this.find(".typed").replaceChildren();
      this.inHand = 0;
      this.cuts.forEach((_, number) => this.addControls(number));
    }
    const shares = data.moves.flat().flatMap((row) => row.shares);
    this.y = scale([...data.curve.map((point) => point[1]), ...shares], 0.1);
    const line = (column) => data.curve.map((point) => `${point[0]},${this.y(point[column])}`);
    this.find(".curve polyline").setAttribute("points", line(1));
    this.find(".curve polygon").setAttribute("points", [...line(2), ...line(3).reverse()]);
    const tenths = [...Array(11).keys()].map((n) => n / 10).filter((at) => Math.abs(this.y(at) - 50) < 48);
    ticks(this.find(".curve"), tenths, this.y, percent);
    this.draw();
  }

  addControls(number) {
    const handle = make("div", this.find(".handles"));
    Object.assign(handle, { role: "slider", tabIndex: 0, ariaLabel: `Cut ${number + 1}` });
    make("b", handle);
    const follow = ({ clientX }) => {
      const { left, width } = this.find(".curve").getBoundingClientRect();
      this.move(number, Math.round((100 * (clientX - left)) / width) - this.cuts[number]);
    };
    handle.addEventListener("focus", () => this.move(number, 0));
    handle.addEventListener("pointerdown", (event) => {
      handle.setPointerCapture(event.pointerId);
      handle.focus({ preventScroll: true });
      this.busy = true;
    });
    handle.addEventListener("pointermove", (event) => handle.hasPointerCapture(event.pointerId) && follow(event));
    for (const end of ["lostpointercapture", "blur"]) handle.addEventListener(end, () => this.release());
    handle.addEventListener("keydown", (event) => {
      if (!(event.key in STEPS)) return;
      event.preventDefault();
      this.busy = true;
      this.move(number, STEPS[event.key]);
      clearTimeout(this.timer);
      this.timer = setTimeout(() => this.release(), SEND_AFTER_MS);
    });
    const box = make("input", make("label", this.find(".typed"), `Cut ${number + 1}`));
    Object.assign(box, { type: "number", step: "any", ariaLabel: `Cut ${number + 1}, typed` });
    box.addEventListener("input", () => (box.typing = true));
    box.addEventListener("change", () => {
      box.typing = false;
      this.inHand = number;
      if (box.value === "") return this.draw();
      if (!this.data.bySd) this.cuts[number] = box.valueAsNumber;
      const sd = this.data.bySd ? [number, box.valueAsNumber] : null; // which Python turns into a cut
      this.tell(sd);
      this.draw();
    });
    make("span", box.parentElement);
  }

  // A cut stops at the last whole percentile before its neighbour.
  range(number) {
    return [Math.floor(this.cuts[number - 1] ?? 0) + 1, Math.ceil(this.cuts[number + 1] ?? 100) - 1];
  }

  move(number, by) {
    const [low, high] = this.range(number);
    if (by && low <= high) this.cuts[number] = Math.min(Math.max(Math.round(this.cuts[number] + by), low), high);
    this.inHand = number;
    this.draw();
  }

  tell(sd = null) {
    this.send("moved", { cuts: [...this.cuts], sd, number: ++this.sent });
  }

  release() {
    clearTimeout(this.timer);
    const unheard = this.data.seen < this.sent;
    if (this.busy && (unheard || !this.isAsSent())) this.tell();
    this.busy = false;
    this.draw();
  }

  // Whether the cuts are those that the page has worked out, but for any one.
  isAsSent(except = -1) {
    const { cuts } = this.data;
    return cuts.length === this.cuts.length && cuts.every((at, number) => number === except || at === this.cuts[number]);
  }

  draw() {
    const { cuts, inHand, data } = this;
    const rows = this.isAsSent(inHand) ? data.moves[inHand] : [];
    const row = rows.find(({ at }) => at === cuts[inHand]);
    cuts.forEach((at, number) => {
      const [handle, box] = [this.find(".handles").children[number], this.root.querySelectorAll("input")[number]];
      const sd = data.bySd && data.moves[number]?.find((each) => each.at === at)?.sd;
      const [ariaValueMin, ariaValueMax] = this.range(number);
      handle.firstChild.textContent = data.bySd && sd !== undefined ? `${sd.toFixed(2)} SD` : `${at}%`;
      Object.assign(handle, { ariaValueNow: at, ariaValueMin, ariaValueMax, ariaValueText: handle.textContent });
      // Beside a close neighbour, its label steps down so that both can be read and taken hold of.
      const crowded = at - cuts[number - 1] < (data.bySd ? 15 : 9) && !handle.previousSibling.classList.contains("lower");
      handle.classList.toggle("lower", crowded);
      handle.classList.toggle("in-hand", number === inHand);
      handle.style.left = `${at}%`;
      if (!box.typing) box.value = data.bySd ? (sd?.toFixed(2) ?? "") : at;
      box.nextSibling.textContent = data.bySd ? " SD" : " %";
    });
    this.root.classList.toggle("waiting", !row);
    if (row) {
      this.drawBins(row);
      this.drawValley(rows, row);
      this.drawFigures(row);
    }
  }

  drawBins({ names, shares, answers }) {
    const [bins, table, edges] = [this.find(".bins"), this.find("table"), [0, ...this.cuts, 100]];
    bins.replaceChildren();
    table.innerHTML = "<tr><th>Time on the previous answer<th>Answers<th>Next right";
    shares.forEach((share, at) => {
      const colour = this.data.colours[at];
      const place = { left: `${edges[at]}%`, width: `${edges[at + 1] - edges[at]}%`, top: `${this.y(share)}%` };
      const label = edges[at + 1] - edges[at] < 4 ? "" : percent(share); // the table has them all
      if (answers[at]) make("span", make("div", bins, "", { ...place, background: colour }), label);
      const cells = table.insertRow();
      make("td", cells, names[at], { borderLeftColor: colour });
      make("td", cells, answers[at].toLocaleString("en"));
      make("td", cells, answers[at] ? percent(share, 1) : "–");
    });
  }

  // Its scale is never under 0.001, so that a flat valley looks flat.
  drawValley(rows, row) {
    const errors = rows.map(({ combined }) => combined);
    const [y, low, high] = [scale(errors, 0.001), Math.min(...errors), Math.max(...errors)];
    this.find(".about").textContent = `Combined's error wherever cut ${this.inHand + 1} is put. Lower is better.`;
    this.find(".valley polyline").setAttribute("points", rows.map(({ at, combined }) => `${at},${y(combined)}`));
    const reach = Math.max(high - low, 0.001) / 2;
    ticks(this.find(".valley"), [-reach, reach].map((by) => (low + high) / 2 + by), y, (at) => at.toFixed(4));
    Object.assign(this.find(".valley i").style, { left: `${row.at}%`, top: `${y(row.combined)}%` });
  }

  drawFigures({ frt, combined }) {
    const ahead = { "FRT RMSE": frt.toFixed(4), "KT RMSE": this.data.exact["KT RMSE"], "Combined RMSE": combined.toFixed(4) };
    const list = this.find("dl");
    list.replaceChildren();
    for (const [name, exact] of Object.entries(this.data.exact)) {
      const pair = make("div", list);
      make("dt", pair, name);
      make("dd", pair, this.isAsSent() ? exact : (ahead[name] ?? "…"));
    }
  }
}

export default function ({ data, parentElement, setTriggerValue }) {
  const root = parentElement.querySelector(".cuts-view");
  (root.cuts ??= new Cuts(root)).receive(data, setTriggerValue);
}
