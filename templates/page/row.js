// The open row: its sentences, its proof or table, and the models' replies.

const SIGNS = { right: "✓", wrong: "✗", "cut off": "…", unreadable: "?", failed: "!" };
const MANY_PREMISES = 80; // A longer row at first shows only those that are marked.
const MOST_ABSENT = 6;
const LONGEST_READ = 80; // A longer answer is not repeated above its reply.
// As in "premise 3" or "premises 1, 4 and 7".
const CITATION = /\bpremises? \d+(?:(?:, | and |, and )\d+)*/gi;

/** What the reader has switched on. It lasts from row to row. */
const switches = { formulas: false, isBrief: null, prompt: false };

const premisesOf = (row) => row.sentences.slice(0, -1);
const citedIn = (step) => (step.match(CITATION) ?? []).join().match(/\d+/g)?.map((n) => n - 1) ?? [];

function factText(value) {
  if (Array.isArray(value)) return value.map(factText).join(typeof value[0] === "object" ? "; " : ", ");
  if (typeof value !== "object" || value === null) return String(value);
  return Object.entries(value).map(([name, each]) => `${name} ${factText(each)}`).join(", ");
}

function factList(facts) {
  const entries = Object.entries(facts).filter(([, value]) => value != null);
  const item = ([name, value]) => make("div", {}, make("dt", {}, spaced(name)), make("dd", {}, factText(value)));
  return make("dl.facts", {}, entries.map(item));
}

function part(title, controls, ...children) {
  const heading = make("div.line", {}, make("h3", {}, title), make("span.line.end", {}, controls));
  return make("section.part", {}, heading, children);
}

/** A box that scrolls must take the focus, or the keyboard could not move it. */
const scrolling = (label, child) => make("div.scrolls", { tabindex: 0, role: "group", "aria-label": label }, child);

class RowView {
  constructor(browser, row) {
    const { section, pattern } = browser;
    Object.assign(this, { browser, section, row, pattern, step: -1 });
    this.members = section.groups.get(row.group);
    this.steps = row.steps?.split("\n") ?? [];
    this.core = new Set(row.core ?? (section.kind === "puzzle" ? [] : this.steps.flatMap(citedIn)));
    const others = this.members.filter((member) => member !== row);
    const compare = (start, end) => {
      const textsOf = (member) => member.sentences.slice(start, end).map((sentence) => sentence.text);
      return differences(textsOf(row), others.map(textsOf));
    };
    this.differences = { premises: compare(0, -1), goal: compare(-1) };
  }

  draw() {
    const top = find("#premises")?.parentNode.scrollTop ?? 0;
    redraw(find("#row"), this.heading(), this.body(), factList({ ...this.row.facts, id: this.row.id }));
    // Flipping between members leaves the premises where they were, if a change is in sight there.
    const box = find("#premises")?.parentNode;
    if (box && RowView.lastGroup === this.members) {
      box.scrollTop = top;
      const changed = findAll("#premises li:has(mark)");
      const isInSight = ({ offsetTop }) => offsetTop >= top && offsetTop < top + box.clientHeight;
      if (!changed.some(isInSight)) reveal(box, changed[0]);
    } else reveal(box, find("#premises .in-core, #premises mark")?.closest("li"));
    RowView.lastGroup = this.members;
    for (const reply of findAll(".reply .scrolls")) {
      // A reply opens at its bad step, or else at its end, where the answer is.
      reply.scrollTop = (reply.querySelector(".bad-step")?.offsetTop ?? reply.scrollHeight) - reply.clientHeight / 2;
    }
    this.goToStep(this.step);
  }

  body() {
    const isPuzzle = this.section.kind === "puzzle";
    const problem = isPuzzle ? [this.premises(), this.goal()] : [this.goal(), this.premises()];
    const reasons = isPuzzle ? [this.world(), this.proof()] : [this.proof(), this.world()];
    const answers = [this.answer(), this.replies()];
    const halves = (selector, ...parts) => make(selector, {}, parts.map((each) => make("div", {}, each)));
    if (this.row.is_altered) {
      // The proof is the row's own, and its numbers may not be those of the question.
      const source = make("h3.source", {}, "The row that the question was made from");
      return [halves("div.halves", this.prompts(), answers), source, halves("div.halves", problem, reasons)];
    }
    const selector = this.section.models.length ? "div.halves.has-replies" : "div.halves";
    return halves(selector, [problem, this.prompts()], answers, reasons);
  }

  heading() {
    const { members, row, browser } = this;
    const button = (member, place) =>
      control(`member-${place}`, member.facts.verdict, () => browser.go(member), { "aria-pressed": member === row });
    const arrow = (name, sign, by) => control(name, sign, () => browser.move(by), { "aria-label": `The ${name} row` });
    const title = ["Row", "Pair", "Trio"][Math.min(members.length, 3) - 1];
    return make(
      "div.line.heading",
      {},
      make("h3", {}, row.facts.tier == null ? title : `${title} of tier ${row.facts.tier}`),
      members.length > 1 && make("span.line.members", {}, members.map(button)),
      make("span.line.end", {}, arrow("previous", "↑", -1), arrow("next", "↓", 1)),
    );
  }

  flip(by) {
    const { members } = this;
    this.browser.go(members[(members.indexOf(this.row) + by + members.length) % members.length]);
  }

  sentence({ text, formula, english, name }, { changed }) {
    const found = this.pattern?.test(text) ? ".is-found" : "";
    return make(
      "span",
      {},
      make(`span.sentence${found}`, { dir: "auto" }, marked(text, changed.get(text))),
      name && make("span.beside.reading", {}, make("i", {}, `${name}, as logicgen reads it: `), english),
      switches.formulas && formula && make("code.beside", {}, formula),
    );
  }

  goal() {
    const title = { entailment: "Hypothesis", puzzle: "Question", relation: "Statement" }[this.section.kind];
    const length = this.section.kind === "puzzle" ? "" : ".is-short";
    return part(title, [], make(`div.goal${length}`, {}, this.sentence(this.row.sentences.at(-1), this.differences.goal)));
  }

  premises() {
    if (this.section.kind === "relation") return null;
    const { changed, absent } = this.differences.premises;
    const premises = premisesOf(this.row);
    const matters = (premise, place) => this.core.has(place) || changed.has(premise.text);
    const canBeBrief = premises.some(matters);
    const isBrief = canBeBrief && (switches.isBrief ?? premises.length > MANY_PREMISES);
    const item = (premise, place) =>
      make(
        this.core.has(place) ? "li.in-core" : "li",
        { "data-place": place },
        make("span.number", {}, `${changed.has(premise.text) ? "≠ " : ""}${place + 1}`),
        this.sentence(premise, this.differences.premises),
      );
    const isShown = (premise, place) => !isBrief || matters(premise, place) || this.pattern?.test(premise.text);
    const items = premises.map((premise, place) => isShown(premise, place) && item(premise, place));
    const toggle = (name, text, isOn) => {
      const flip = () => {
        switches[name] = !isOn;
        this.draw();
      };
      return control(name, text, flip, { "aria-pressed": isOn });
    };
    const legend = [
      this.core.size > 0 && [make("span.sample-core", {}, "Core"), ` The proof uses ${this.core.size} of them. `],
      changed.size > 0 && [make("mark", {}, "≠"), " Differs in another member."],
    ];
    const added = absent.slice(0, MOST_ABSENT).map((text) => [make("mark", {}, text), " "]);
    const more = absent.length - MOST_ABSENT;
    const shown = isBrief ? `${count(items.filter(Boolean).length)} of ` : "";
    return part(
      `Premises (${shown}${count(premises.length)})`,
      [canBeBrief && toggle("isBrief", "Only marked", isBrief), toggle("formulas", "Formulas", switches.formulas)],
      scrolling("Premises", make("ol.sentences", { id: "premises" }, items)),
      make("p.note", {}, legend),
      absent.length > 0 && make("p.note", {}, "Another member adds: ", added, more > 0 && `And ${count(more)} more.`),
    );
  }

  prompts() {
    const { row, section } = this;
    const listing = premisesOf(row).map(({ text }, place) => `${place + 1}. ${text}`);
    const ontoggle = (event) => row.is_altered || (switches.prompt = event.target.open);
    const title = (models) =>
      models.length
        ? `The prompt that ${listed(models.map((model) => section.models[model].letter))} saw`
        : `logicgen's prompt for the task ${section.task}`;
    return row.prompts?.map(({ parts, models }) =>
      make(
        "details.part.prompt",
        { open: row.is_altered || switches.prompt ? "" : null, ontoggle },
        make("summary.note", {}, title(models)),
        scrolling("Prompt", make("pre", {}, parts.join(listing.join("\n")))),
      ),
    );
  }

  answer() {
    const unasked = `The task ${this.section.task} does not ask this row.`;
    const { answer } = this.row;
    return part("Right answer", [], answer == null ? make("p.note", {}, unasked) : make("div.answer", {}, answer));
  }

  replies() {
    if (!this.section.models.length) return null;
    const cards = this.row.replies.flatMap((samples, model) =>
      (samples ?? []).map((sample, place) => this.reply(sample, model, samples.length > 1 && place + 1)),
    );
    const silent = this.section.models.filter((_, model) => !this.row.replies[model]?.length);
    const note = silent.length > 0 && make("p.note", {}, `No reply from ${listed(silent.map(({ name }) => name))}.`);
    return part("Replies", [], cards, note);
  }

  reply({ outcome, text, read, tokens, fault, bad_line: badLine }, model, number) {
    const { name, letter, colour } = this.section.models[model];
    const lines = text.split("\n");
    const parts = lines.map((line, place) => [place > 0 && "\n", place === badLine ? make("mark.bad-step", {}, line) : line]);
    return make(
      "article.reply",
      { "data-outcome": outcome },
      make(
        "header.line",
        {},
        make("b", {}, make("span.key", { style: `--series: var(--series-${colour})` }, letter), name),
        make("span.tag.end", {}, `${SIGNS[outcome]} ${outcome}`),
      ),
      factList({ sample: number || null, read_as: read?.length > LONGEST_READ ? null : read, tokens: tokens == null ? null : count(tokens) }),
      fault && make("p.fault", {}, fault),
      text ? scrolling("Reply", make("pre", { dir: "auto" }, badLine == null ? text : parts)) : make("p.note", {}, "The reply is empty."),
    );
  }

  world() {
    if (!this.row.table) return null;
    const [header, ...lines] = this.row.table;
    const truth = (value) => (header.length > 2 ? (value ? "✓" : "–") : value ? "✓ true" : "false");
    const cell = (value) =>
      typeof value === "boolean" ? make(`td.is-${value}`, { "aria-label": value }, truth(value)) : make("td", {}, value);
    const table = make(
      "table.world",
      {},
      make("thead", {}, make("tr", {}, header.map((name) => make("th", { scope: "col" }, name)))),
      make("tbody", {}, lines.map(([name, ...values]) => make("tr", {}, make("th", { scope: "row" }, name), values.map(cell)))),
    );
    if (this.section.kind === "puzzle") return part("Solution", [], scrolling("Solution", table));
    const note = `Here every premise is true and the hypothesis is false.${header[0] ? "" : " Whatever has no ✓ is false."}`;
    const world = [make("p.note", {}, note), scrolling("Countermodel", table)];
    // Beside a proof that the hypothesis is false, one world in which it is false says little.
    if (this.steps.length) return make("details.part", {}, make("summary.note", {}, "A countermodel"), world);
    return part("Countermodel", [], world);
  }

  proof() {
    const title = this.section.kind === "puzzle" ? "Search" : "Proof";
    if (this.row.no_steps) return part(title, [], make("p.note", {}, this.row.no_steps));
    if (!this.steps.length) return null;
    const item = (step, place) =>
      make("li", { style: `--indent: ${Math.min(16, step.search(/\S|$/))}`, onclick: () => this.goToStep(place) }, step.trim());
    const controls = [
      make("span.note", { id: "step", "aria-live": "polite" }),
      control("back", "‹ Back", () => this.goToStep(this.step - 1)),
      control("on", "Step ›", () => this.goToStep(this.step + 1)),
    ];
    return part(title, controls, scrolling(title, make("ol.steps", { id: "steps" }, this.steps.map(item))));
  }

  /** Show a step with the premises that it cites. Step −1 is none. */
  goToStep(step) {
    if (step < -1 || step >= this.steps.length || !this.steps.length) return;
    this.step = step;
    const [list, premises] = [find("#steps"), premisesOf(this.row)];
    const cited = [...new Set(citedIn(this.steps[step] ?? ""))].filter((place) => premises[place]);
    for (const quote of findAll("#steps .beside")) quote.remove();
    list.querySelector("[aria-current]")?.removeAttribute("aria-current");
    const current = list.children[step];
    current?.setAttribute("aria-current", "step");
    current?.append(...cited.map((place) => make("span.beside", {}, `${place + 1}. ${premises[place].text}`)));
    reveal(list.parentNode, current);
    for (const item of findAll("#premises li")) item.classList.toggle("is-cited", cited.includes(+item.dataset.place));
    for (const item of findAll("#premises .is-cited")) reveal(find("#premises").parentNode, item);
    const { length } = this.steps;
    fill(find("#step"), step < 0 ? `${length} step${length > 1 ? "s" : ""}` : `${step + 1} of ${length}`);
  }
}
