// Makes the page show what the address says, and turns clicks and keys into addresses.

const list = new FindingList(report.findings);
const darkness = matchMedia('(prefers-color-scheme: dark)');
const narrowness = matchMedia('(max-width: 800px)');

// What the page shows.
let state = null;
// How far each finding, and each other view, was scrolled. The history keeps them over a reload.
const places = {...history.state};
// Whether the address is one that typing in the search made. A search is one step back.
let isSearching = false;

const placeName = ({view, finding}) => view === 'findings' ? `finding ${finding}` : view;
const scroller = ({view}) => narrowness.matches ? document.scrollingElement
                                                : byId(view === 'findings' ? 'finding' : `${view}-view`);
const pipelineElements = () => [...document.querySelectorAll('.pipeline')];
const isDark = () => state.theme ? state.theme === 'dark' : darkness.matches;

function headline({findings, summary, captures}) {
  return [(findings.length > 0 || captures.length === 0) && tally(findings),
    summary.cases > 0 && `${counted(summary.cases, 'case')} · ${duration(summary.seconds)}`,
    captures.length > 0 && pipelineTally(captures)].filter(Boolean).join(' · ');
}

function comparison({findings, folders, baselines, releases}) {
  const named = (names) => names.map((name, at) => [at > 0 && ', ', html('code', {}, name)]);
  const count = (standing) => findings.filter(
    (finding) => finding.standing === standing && !isSuspect(finding)).length;
  return [
    html('span', {}, named(folders.length > 0 ? folders : releases), ' against the baseline ',
      named(baselines), ':'),
    ['new', 'still-there', 'fixed', 'not-seen'].map((standing) =>
      html('span', {class: 'badge', 'data-name': count(standing) > 0 ? standing : ''},
        `${count(standing)} ${nameOf(standing)}`))];
}

// A finding that the filters remove gives way to one that they leave. An unknown one stays, so that
// the page can say so.
function findingToOpen(id) {
  if (id !== '' && (!list.find(id) || list.shown.includes(list.find(id)))) return id;
  return (list.shown.find(({standing}) => standing === 'new') ?? list.shown[0])?.id ?? '';
}

function showFinding(id) {
  const why = id !== '' ? 'This report has no such finding.'
    : report.findings.length > 0 ? 'No finding passes the filters.' : 'No findings.';
  byId('finding').replaceChildren();
  fill(byId('finding'), {},
    list.find(id) ? findingInFull(list.find(id)) : [html('p', {class: 'empty'}, why)]);
}

function showTheme() {
  document.documentElement.style.colorScheme = isDark() ? 'dark' : 'light';
  byId('theme').textContent = isDark() ? 'Light' : 'Dark';
}

function keepPlace() {
  if (state) places[placeName(state)] = scroller(state).scrollTop;
}

function show(asked) {
  keepPlace();
  const before = state;
  state = list.update(asked);
  state.finding = findingToOpen(state.finding);
  for (const view of VIEWS) {
    byId(`${view}-view`).hidden = view !== state.view;
    fill(byId(`to-${view}`),
      {href: addressOf({...state, view}), 'aria-current': view === state.view && 'page'}, []);
  }
  const finding = list.find(state.finding);
  if (state.finding !== before?.finding) showFinding(state.finding);
  list.select(finding);
  list.reveal();
  showTheme();
  for (const pipeline of pipelineElements()) {
    pipeline.open = state.pipelines.split(' ').includes(pipeline.dataset.key);
  }
  const subject = state.view === 'findings' ? finding && titleOf(finding) : byId(`to-${state.view}`).textContent;
  document.title = printable([subject, report.folders.join(', '), 'spirv-sieve'].filter(Boolean).join(' · '));
  if (!before || placeName(before) !== placeName(state)) {
    scroller(state).scrollTop = places[placeName(state)] ?? 0;
  }
}

function go(change, {replaces = false} = {}) {
  const before = addressOf(state);
  show({...state, ...change});
  isSearching = false;
  const isStep = !replaces && addressOf(state) !== before;
  history[isStep ? 'pushState' : 'replaceState'](places, '', addressOf(state));
}

function followAddress() {
  const asked = readAddress();
  const isBare = location.hash.length <= 1;
  if (!VIEWS.includes(asked.view)) asked.view = 'findings';
  if (isBare && report.findings.length === 0) asked.view = VIEWS.at(-1);
  // Going back does not undo the choice of a theme.
  asked.theme = state?.theme || (['dark', 'light'].includes(asked.theme) ? asked.theme : '');
  show(asked);
  go({}, {replaces: true});
}

function move(steps) {
  const next = list.shown[list.shown.indexOf(list.find(state.finding)) + steps];
  if (next) go({finding: next.id});
  list.focus();
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || state.view !== 'findings') return;
  const {search} = byId('filters').elements;
  const inList = byId('list').contains(event.target);
  if (event.target === search && (event.key === 'ArrowDown' || event.key === 'Enter')) {
    go({finding: list.shown[0]?.id ?? ''}, {replaces: isSearching});
    list.focus();
  } else if (byId('filters').contains(event.target)) {
    return;
  } else if (event.key === '/') {
    search.focus();
    search.select();
  } else if (event.key === 'j' || (inList && event.key === 'ArrowDown')) {
    move(1);
  } else if (event.key === 'k' || (inList && event.key === 'ArrowUp')) {
    move(-1);
  } else if (event.key === 'c') {
    byId('copy-report')?.click();
  } else if (inList && event.key === 'ArrowRight') {
    byId('finding').focus();
  } else {
    return;
  }
  event.preventDefault();
}

function onFilter({target}) {
  const isSearch = target.name === 'search';
  go(list.wanted(), {replaces: isSearch && isSearching});
  isSearching = isSearch;
}

// On a phone the finding lies below the list.
function onListClick(event) {
  const link = event.target.closest('a');
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  go({finding: link.hash.slice(1).split('?')[0]});
  if (narrowness.matches) byId('finding').scrollIntoView();
}

function onPipelineToggle() {
  const open = pipelineElements().filter((pipeline) => pipeline.open);
  go({pipelines: open.map(({dataset}) => dataset.key).join(' ')}, {replaces: true});
}

history.scrollRestoration = 'manual';
byId('headline').textContent = headline(report);
byId('comparison').hidden =
  report.baselines.length === 0 && !report.findings.some(({standing}) => standing);
fill(byId('comparison'), {}, comparison(report));
fill(byId('campaign-view'), {},
  [campaignInFull(report.summary), html('p', {class: 'quiet'}, `spirv-sieve ${report.version}`)]);
fill(byId('captures-view'), {}, capturesInFull(report.captures));
byId('to-captures').hidden = !VIEWS.includes('captures');
byId('captures-view').addEventListener('toggle', onPipelineToggle, {capture: true});
byId('filters').addEventListener('input', onFilter);
byId('filters').addEventListener('submit', (event) => event.preventDefault());
byId('list').addEventListener('click', onListClick);
byId('theme').addEventListener('click', () => go({theme: isDark() ? 'light' : 'dark'}, {replaces: true}));
byId('skip').addEventListener('click', () => {
  go({view: 'findings'});
  (byId('copy-report') ?? byId('finding')).focus();
});
darkness.addEventListener('change', showTheme);
addEventListener('keydown', onKey);
addEventListener('popstate', followAddress);
addEventListener('beforeunload', () => {
  keepPlace();
  history.replaceState(places, '');
});
followAddress();
