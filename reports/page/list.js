// The list of findings: search, filters, order and groups.

const ORDERS = {
  count: (one, other) => other.count - one.count,
  instructions: (one, other) => one.instructions - other.instructions,
  seconds: (one, other) => other.seconds - one.seconds,
  // The findings come in this order, and sorting is stable.
  signature: () => 0,
};
const FILTERS = {tool: 'All tools', verdict: 'All verdicts', standing: 'New and old'};

// The part of a signature that its group's heading does not say.
function shortTitle({signature, culprit, tool}) {
  if (!signature.startsWith(`${culprit}: `)) return [signature];
  const pass = culprit.slice(tool.length).trim();
  const rest = signature.slice(culprit.length + 2);
  const gist = rest.replace(/^(?:wrong result:?|[a-z ]{4,22}:) /, '');
  return [pass && html('code', {}, pass), pass && ' ', gist];
}

class FindingList {
  #fields = byId('filters').elements;
  // By id: the finding, its link, and the text that search looks through.
  #entries = new Map();
  #selected = null;
  // The findings that pass the filters, as listed.
  shown = [];

  constructor(findings) {
    for (const finding of findings) {
      const link = html('a', {href: `#${finding.id}`},
        html('span', {}, shortTitle(finding)), finding.standing && badge(finding.standing),
        html('span', {class: 'count'}, `${number(finding.count)}×`));
      const {signature, verdict, detail, target, versions, module, source, diff} = finding;
      const text = [signature, verdict, detail, target, versions, module, source, diff].join('\n');
      this.#entries.set(finding.id, {finding, link, text: text.toLowerCase()});
    }
    for (const [name, all] of Object.entries(FILTERS)) {
      const counts = new Map();
      for (const {[name]: value} of findings) {
        if (value) counts.set(value, (counts.get(value) ?? 0) + 1);
      }
      fill(this.#fields[name], {}, [html('option', {value: ''}, all), [...counts.keys()].sort().map(
        (value) => html('option', {value}, `${value} (${counts.get(value)})`))]);
      this.#fields[name].hidden = counts.size === 0;
    }
    this.update();
  }

  find(id) {
    return this.#entries.get(id)?.finding;
  }

  update() {
    const fields = this.#fields;
    const words = fields.search.value.toLowerCase().split(/\s+/);
    const passes = ({finding, text}) => words.every((word) => text.includes(word)) &&
      Object.keys(FILTERS).every((name) => [finding[name], ''].includes(fields[name].value));
    const rank = (finding) => report.verdicts.indexOf(finding.verdict);
    this.shown = [...this.#entries.values()].filter(passes).map((entry) => entry.finding).sort(
      (one, other) => one.tool.localeCompare(other.tool) || rank(one) - rank(other) ||
        ORDERS[fields.order.value](one, other));

    const groups = [];
    for (const finding of this.shown) {
      const first = groups.at(-1)?.[0];
      if (first?.tool !== finding.tool || first.verdict !== finding.verdict) groups.push([]);
      groups.at(-1).push(finding);
    }
    byId('list').replaceChildren(...groups.map((group) => html('section', {},
      html('h2', {}, group[0].tool, badge(group[0].verdict)),
      group.map((finding) => this.#entries.get(finding.id).link))));
    if (groups.length === 0) byId('list').append(html('p', {class: 'empty'}, 'Nothing matches.'));
    byId('shown').textContent =
      `${number(this.shown.length)} of ${counted(this.#entries.size, 'finding')}`;
  }

  select(finding) {
    this.#selected?.link.removeAttribute('aria-current');
    this.#selected = this.#entries.get(finding?.id);
    this.#selected?.link.setAttribute('aria-current', 'true');
    this.#selected?.link.scrollIntoView({block: 'nearest'});
  }

  // Follows the link that lies `steps` from the selected one.
  move(steps) {
    const next = this.shown[this.shown.indexOf(this.#selected?.finding) + steps];
    if (!next) return;
    this.select(next);
    this.#selected.link.focus();
    location.replace(`#${next.id}`);
  }
}
