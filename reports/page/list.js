// The list of findings: search, filters, order and groups.

const ORDERS = {
  count: (one, other) => other.count - one.count,
  instructions: (one, other) => one.instructions - other.instructions,
  seconds: (one, other) => other.seconds - one.seconds,
  // The findings come in this order, and sorting is stable.
  signature: () => 0,
};
const GROUPED_BY = ['tool', 'verdict', 'is_opt_in', 'old_release'];
const FILTERS = {tool: 'All tools', verdict: 'All verdicts', standing: 'New and old'};

// The part of a title that its group's heading does not say.
function shortTitle(finding) {
  const {culprit, tool} = finding;
  const title = titleOf(finding);
  if (!title.startsWith(`${culprit}: `)) return [title];
  const pass = culprit.slice(tool.length).trim();
  const gist = title.slice(culprit.length + 2).replace(/^(?:wrong result:?|[a-z ]{4,22}:) /, '');
  return [pass && html('code', {}, wholeWords(pass)), pass && ' ', gist];
}

function groupHeading({tool, verdict, is_opt_in: isOptIn, old_release: year}) {
  const notes = [year > 0 && `a release of ${year}`, isOptIn && 'not in -O or -Os'].filter(Boolean);
  return html('h2', {}, tool, badge(verdict), html('span', {class: 'quiet'}, notes.join(', ')));
}

function tally(findings) {
  const suspects = findings.filter(isSuspect).length;
  return counted(findings.length - suspects, 'finding') +
    (suspects > 0 ? `, ${counted(suspects, 'suspect')}` : '');
}

class FindingList {
  #fields = byId('filters').elements;
  // By id: the finding, its link, and the text that search looks through.
  #entries = new Map();
  #selected = null;
  // The address without a finding that the list was last made for.
  #madeFor = null;
  // The findings that pass the filters, as listed.
  shown = [];

  constructor(findings) {
    for (const finding of findings) {
      const link = html('a', {tabindex: -1},
        html('span', {}, shortTitle(finding)), html('span', {class: 'count'},
          finding.standing && [badge(finding.standing), ' '], `${number(finding.count)}×`));
      const {signature, verdict, detail, target, versions, module, source, diff} = finding;
      const text = [signature, verdict, detail, target, versions, module, source, diff].join('\n');
      this.#entries.set(finding.id, {finding, link, text: text.toLowerCase()});
    }
    for (const [name, all] of Object.entries(FILTERS)) {
      const values = [...new Set(findings.map((finding) => finding[name]).filter(Boolean))].sort();
      fill(this.#fields[name], {},
        [html('option', {value: ''}, all), values.map((value) => html('option', {value}))]);
      this.#fields[name].hidden = values.length === 0;
    }
  }

  find(id) {
    return this.#entries.get(id)?.finding;
  }

  // What the form asks for, as a part of the state.
  wanted() {
    return Object.fromEntries([...this.#fields].map(({name, value}) => [name, value]));
  }

  // Returns the state without the choices that this report does not have.
  update(asked) {
    for (const field of this.#fields) {
      if (field.value !== asked[field.name]) field.value = asked[field.name];
      if (field.selectedIndex < 0) field.selectedIndex = 0;
    }
    const state = {...asked, ...this.wanted()};
    const address = addressOf({...state, finding: '', view: 'findings'});
    if (address === this.#madeFor) return state;
    this.#madeFor = address;

    const words = state.search.toLowerCase().split(/\s+/);
    const found = [...this.#entries.values()]
      .filter(({text}) => words.every((word) => text.includes(word))).map(({finding}) => finding);
    const passing = (names) => found.filter((finding) =>
      names.every((name) => state[name] === '' || state[name] === finding[name]));
    const names = Object.keys(FILTERS);
    for (const name of names) this.#count(name, passing(names.filter((other) => other !== name)));
    const rank = (finding) => report.verdicts.indexOf(finding.verdict);
    this.shown = passing(names).sort((one, other) =>
      isSuspect(one) - isSuspect(other) || (one.old_release > 0) - (other.old_release > 0) ||
      one.tool.localeCompare(other.tool) || one.is_opt_in - other.is_opt_in ||
      rank(one) - rank(other) || ORDERS[state.order](one, other));
    this.#draw(address.slice(1));
    return state;
  }

  // Each choice says how many findings it would leave.
  #count(name, findings) {
    const counts = new Map();
    for (const {[name]: value} of findings) counts.set(value, (counts.get(value) ?? 0) + 1);
    for (const option of [...this.#fields[name].options].slice(1)) {
      const label = name === 'tool' ? option.value : nameOf(option.value);
      option.textContent = printable(`${label} (${counts.get(option.value) ?? 0})`);
    }
  }

  #draw(query) {
    const groups = [];
    for (const finding of this.shown) {
      const first = groups.at(-1)?.[0];
      if (GROUPED_BY.some((field) => first?.[field] !== finding[field])) groups.push([]);
      groups.at(-1).push(finding);
    }
    const firstSuspect = this.shown.find(isSuspect);
    const linkTo = ({id}) => fill(this.#entries.get(id).link, {href: `#${id}${query}`}, []);
    byId('list').replaceChildren();
    fill(byId('list'), {}, [
      groups.map((group) => [
        group[0] === firstSuspect && html('p', {id: 'suspects'},
          html('b', {}, 'Suspects'), ' are very likely faults, but not proven.'),
        html('section', {},
          groupHeading(group[0]), group.map(linkTo))]),
      groups.length === 0 && html('p', {class: 'empty'}, 'Nothing matches.')]);
    byId('shown').textContent = this.shown.length === this.#entries.size ? tally(this.shown)
      : `${number(this.shown.length)} of ${number(this.#entries.size)} shown`;
  }

  // The list is one stop for Tab: the open finding's link, or else the first.
  select(finding) {
    this.#selected?.removeAttribute('aria-current');
    this.#selected?.setAttribute('tabindex', -1);
    this.#selected = this.#entries.get((finding ?? this.shown[0])?.id)?.link;
    this.#selected?.setAttribute('tabindex', 0);
    if (finding) this.#selected.setAttribute('aria-current', 'true');
  }

  // Without moving the window, which on a phone is at the finding.
  reveal() {
    if (!this.#selected) return;
    const frame = byId('list').getBoundingClientRect();
    const link = this.#selected.getBoundingClientRect();
    const heading = this.#selected.parentNode.firstChild.offsetHeight;
    byId('list').scrollTop +=
      Math.min(link.top - frame.top - heading, Math.max(link.bottom - frame.bottom, 0));
  }

  focus() {
    this.#selected?.focus({preventScroll: true});
  }
}
