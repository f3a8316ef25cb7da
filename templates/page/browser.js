// The filters, the list of rows and the keys. This file starts the page.

const PAGE_LENGTH = 60;
const MOST_NUMBERS = 100; // A column with more different numbers than this gets no filter.
const DISAGREE = "models disagree";

async function loadSections() {
  const bytes = atob(find("#data").textContent);
  const packed = new Uint8Array(bytes.length);
  for (let place = 0; place < bytes.length; place++) packed[place] = bytes.charCodeAt(place);
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
  const sections = await new Response(stream).json();
  for (const section of sections) {
    section.sentences = section.sentences.map(([text, formula, english, name]) => ({ text, formula, english, name }));
    section.groups = new Map();
    const asksAll = section.rows.every((row) => "answer" in row);
    for (const row of section.rows) {
      if (!asksAll) row.facts.asked = "answer" in row ? "yes" : "no";
      row.sentences = row.sentences.map((number) => section.sentences[number]);
      section.groups.set(row.group, [...(section.groups.get(row.group) ?? []), row]);
    }
  }
  return sections;
}

/** The values by which a row is filtered, as `score` names its groups. A list counts for each item. */
function valuesOf(row, column) {
  const values = [row.facts[column] ?? []].flat().filter((value) => typeof value !== "object");
  return values.map((value) => (value === true ? "True" : value === false ? "False" : value));
}

/** For each column that tells some rows from others, its values in order. */
function facetsOf(rows) {
  const facets = new Map();
  for (const column of new Set(rows.flatMap((row) => Object.keys(row.facts)))) {
    const values = [...new Set(rows.flatMap((row) => valuesOf(row, column)))];
    const isNumber = typeof values[0] === "number";
    if (values.length > 1 && (!isNumber || column === "tier" || values.length <= MOST_NUMBERS)) {
      facets.set(column, values.sort(isNumber ? (a, b) => a - b : undefined).map(String));
    }
  }
  return facets;
}

function hasOutcome(row, model, outcome) {
  const replies = (model === "" ? row.replies : [row.replies[model]]).filter(Boolean);
  const isRight = (samples) => samples.some((sample) => sample.outcome === "right");
  const hasFailed = (samples) => samples.length > 0 && samples.every((sample) => sample.outcome === "failed");
  if (outcome === DISAGREE) return new Set(row.replies.filter((each) => each && !hasFailed(each)).map(isRight)).size > 1;
  if (!outcome) return replies.length > 0;
  return replies.flat().some((sample) => sample.outcome === outcome);
}

class Browser {
  constructor(sections) {
    this.sections = sections;
    // An address such as #2/p0123 opens that row of the third section.
    const follow = () => {
      const [number, id] = location.hash.slice(1).split("/");
      this.show(sections[+number] ? +number : 0, {}, id);
    };
    follow();
    addEventListener("hashchange", follow);
    addEventListener("keydown", (event) => this.press(event));
    for (const tab of findAll("[data-tab]")) tab.onclick = () => this.switchTo(+tab.dataset.tab);
    for (const button of findAll("[data-filter]")) {
      button.onclick = () => {
        this.show(this.number, JSON.parse(button.dataset.filter));
        this.goToRows();
      };
    }
    find(".skip").onclick = () => this.goToRows();
  }

  switchTo(number) {
    this.show(number);
    history.replaceState(null, "", `#${number}`);
  }

  goToRows() {
    find("#rows").scrollIntoView();
    (find("#list [aria-current=true]") ?? find("#search")).focus({ preventScroll: true });
  }

  /** Show a section with these filters: a `column` and its `value`, a `model` and an `outcome`. */
  show(number, { column, value, model = "", outcome = "" } = {}, id = null) {
    Object.assign(this, { number, section: this.sections[number], model: String(model), outcome, pattern: null });
    this.chosen = new Map(column ? [[column, value]] : []);
    for (const tab of findAll("[data-tab]")) tab.setAttribute("aria-pressed", +tab.dataset.tab === number);
    for (const part of findAll("[data-section]")) part.hidden = +part.dataset.section !== number;
    this.drawFilters();
    this.filter(this.section.rows.find((row) => row.id === id));
  }

  drawFilters() {
    const { section } = this;
    section.facets ??= facetsOf(section.rows);
    const select = (name, options, value, choose) => {
      const onchange = ({ target }) => {
        choose(target.value);
        target.classList.toggle("is-set", target.value !== "");
        this.filter();
      };
      const option = ([key, text]) => make("option", { value: key, selected: key === value ? "" : null }, `${name}: ${text}`);
      return make(`select.control${value ? ".is-set" : ""}`, { "aria-label": name, onchange }, [["", "all"], ...options].map(option));
    };
    const same = (values) => values.map((value) => [value, value]);
    const oninput = ({ target }) => {
      const escaped = target.value.trim().replace(/[^\p{L}\p{N}]/gu, (sign) => `\\u{${sign.codePointAt(0).toString(16)}}`);
      this.pattern = escaped ? new RegExp(escaped, "iu") : null;
      this.filter();
    };
    // A bar may stand for a value that no row of the sample has. Its filter must still show.
    const facets = new Map(section.facets);
    for (const [column, value] of this.chosen) facets.set(column, [...new Set([...(facets.get(column) ?? []), value])]);
    const models = section.models.map(({ name }, place) => [String(place), name]);
    const outcomes = same([...Object.keys(SIGNS), ...(models.length > 1 ? [DISAGREE] : [])]);
    const placeholder = models.length ? "Search rows and replies" : "Search rows";
    Object.assign(find("#search"), { value: "", placeholder, oninput });
    fill(
      find("#filters"),
      models.length > 1 && select("model", models, this.model, (value) => (this.model = value)),
      models.length > 0 && select("outcome", outcomes, this.outcome, (value) => (this.outcome = value)),
      [...facets].map(([column, values]) =>
        select(spaced(column), same(values), this.chosen.get(column), (value) => this.chosen.set(column, value)),
      ),
      control("clear", "Clear", () => {
        this.show(this.number, {}, this.view?.row.id);
        find("[data-name=clear]").focus();
      }),
    );
  }

  filter(wanted = null) {
    const { pattern, section } = this;
    const found = new Set(pattern && section.sentences.filter((each) => Object.values(each).some((text) => text && pattern.test(text))));
    const isFound = (row) =>
      row.sentences.some((sentence) => found.has(sentence)) ||
      [row.id, row.answer ?? "", ...Object.values(row.facts).map(factText)].some((text) => pattern.test(text)) ||
      row.replies?.flat().some((sample) => sample && pattern.test(sample.text));
    this.rows = section.rows.filter(
      (row) =>
        [...this.chosen].every(([column, value]) => !value || valuesOf(row, column).map(String).includes(value)) &&
        (!section.models.length || hasOutcome(row, this.model, this.outcome)) &&
        (!pattern || isFound(row)),
    );
    this.place = 0;
    this.open(wanted ?? this.rows.find((row) => "answer" in row) ?? this.rows[0]);
  }

  /** The row may be a member of the open trio that the filters leave out. */
  open(row) {
    if (this.rows.includes(row)) this.place = this.rows.indexOf(row);
    this.view = row && new RowView(this, row);
    this.drawList(row);
    if (row) this.view.draw();
    else fill(find("#row"), make("p.note", {}, "No row on this page matches. Clear a filter to see more."));
  }

  /** Open a row that the reader chose, and put it in the address, which can then be sent along. */
  go(row) {
    if (!row) return;
    this.open(row);
    history.replaceState(null, "", `#${this.number}/${row.id}`);
  }

  move(by) {
    this.go(this.rows[this.place + by]);
  }

  drawList(open) {
    const { rows, place, section } = this;
    const start = place - (place % PAGE_LENGTH);
    const page = rows.slice(start, start + PAGE_LENGTH);
    const hadFocus = find("#list").contains(document.activeElement);
    fill(find("#list"), page.map((row, offset) => this.item(row, page[offset - 1], row === open, row === rows[place])));
    const total = section.rows.length;
    const range = rows.length > PAGE_LENGTH ? `${count(start + 1)}–${count(start + page.length)} of ` : "";
    fill(find("#matches"), `${range}${count(rows.length)} ${rows.length < total ? "matching" : total > 1 ? "rows" : "row"}`);
    for (const [id, target] of [["#earlier", start - PAGE_LENGTH], ["#later", start + PAGE_LENGTH]]) {
      Object.assign(find(id), { disabled: !rows[target], onclick: () => this.go(rows[target]) });
    }
    const current = find("#list [tabindex='0']");
    reveal(find("#list"), current);
    if (hadFocus) current?.focus({ preventScroll: true });
  }

  item(row, previous, isOpen, takesFocus) {
    const { kind, models } = this.section;
    const [startsGroup, { verdict, label, tier }] = [row.group !== previous?.group, row.facts];
    // Puzzles share their question and their opening, so one from the middle tells them apart.
    const title = row.sentences.at(kind === "puzzle" ? (row.sentences.length - 1) / 2 : -1).text;
    const isRepeated = !startsGroup && previous.sentences.at(-1).text === title;
    const tag = (samples, model) => {
      const outcomes = (samples ?? []).map((sample) => sample.outcome);
      const outcome = new Set(outcomes).size === 1 ? outcomes[0] : null;
      const sign = SIGNS[outcome] ?? `${outcomes.filter((each) => each === "right").length}/${outcomes.length}`;
      const attributes = { "data-outcome": outcome, title: `${models[model].name}: ${outcomes.join(", ")}` };
      return outcomes.length > 0 && make("span.tag", attributes, `${models[model].letter} ${sign}`);
    };
    const facts = [verdict ?? label, tier != null && `tier ${tier}`].filter(Boolean).join(" · ");
    const button = make(
      "button",
      { type: "button", "aria-current": isOpen, tabindex: takesFocus ? 0 : -1, onclick: () => this.go(row) },
      !isRepeated && make("span.title", { dir: "auto" }, title),
      make("span.line", {}, make("span.note", {}, facts), make("span.line.end", {}, row.replies?.map(tag))),
    );
    return make(startsGroup ? "li.starts-group" : "li", {}, button);
  }

  press(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, select")) return;
    const actions = {
      j: () => this.move(1),
      k: () => this.move(-1),
      m: () => this.view?.flip(1),
      n: () => this.view?.goToStep(this.view.step + 1),
      b: () => this.view?.goToStep(this.view.step - 1),
      "/": () => find("#search").focus(),
    };
    if (find("#list").contains(event.target)) {
      Object.assign(actions, { ArrowDown: actions.j, ArrowUp: actions.k, ArrowRight: actions.m });
      actions.ArrowLeft = () => this.view?.flip(-1);
    }
    if (!Object.hasOwn(actions, event.key)) return;
    event.preventDefault();
    actions[event.key]();
  }
}

try {
  const sections = await loadSections();
  find("#browser").hidden = false;
  new Browser(sections);
  find("#loading").remove();
} catch (error) {
  fill(find("#loading"), `The rows could not be shown (${error}). They need a whole file and a browser of 2023 or later.`);
  throw error;
}
