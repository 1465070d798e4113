// Views, links and keys. The fragment is "campaign", or a finding's id.

const list = new FindingList(report.findings);

function headline({findings, summary}) {
  const standings = ['new', 'still-there', 'fixed', 'not-seen']
    .map((name) => [findings.filter((finding) => finding.standing === name).length, name])
    .filter(([count]) => count > 0).map(([count, name]) => `${count} ${name.replace('-', ' ')}`);
  return counted(findings.length, 'finding') +
    (standings.length > 0 ? ` (${standings.join(', ')})` : '') +
    (summary.cases > 0 ? ` · ${counted(summary.cases, 'case')} · ${duration(summary.seconds)}` : '');
}

function showFinding(finding) {
  const article = byId('finding');
  article.replaceChildren();
  fill(article, {}, finding ? findingInFull(finding) : [html('p', {class: 'empty'},
    report.findings.length > 0 ? 'This report has no such finding.' : 'No findings.')]);
  article.scrollTop = 0;
  list.select(finding);
}

function route() {
  const id = location.hash.slice(1);
  const isCampaign = id === 'campaign' || (id === '' && report.findings.length === 0);
  for (const [view, isShown] of [['campaign', isCampaign], ['findings', !isCampaign]]) {
    byId(`${view}-view`).hidden = !isShown;
    byId(`to-${view}`).setAttribute('aria-current', isShown ? 'page' : 'false');
  }
  if (isCampaign) return;
  const first = list.shown.find((finding) => finding.standing === 'new') ?? list.shown[0];
  showFinding(id === '' || id === 'findings' ? first : list.find(id));
}

function setTheme(isDark) {
  document.documentElement.style.colorScheme = isDark ? 'dark' : 'light';
  byId('theme').textContent = isDark ? 'Light' : 'Dark';
  byId('theme').onclick = () => setTheme(!isDark);
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || byId('findings-view').hidden) return;
  const {search} = byId('filters').elements;
  const inList = byId('list').contains(event.target);
  const isTyping = byId('filters').contains(event.target);
  if (event.target === search && (event.key === 'ArrowDown' || event.key === 'Enter')) {
    list.select(null);
    list.move(1);
  } else if (isTyping) {
    return;
  } else if (event.key === '/') {
    search.focus();
    search.select();
  } else if (event.key === 'j' || (inList && event.key === 'ArrowDown')) {
    list.move(1);
  } else if (event.key === 'k' || (inList && event.key === 'ArrowUp')) {
    list.move(-1);
  } else if (inList && event.key === 'ArrowRight') {
    byId('finding').focus();
  } else {
    return;
  }
  event.preventDefault();
}

const darkness = matchMedia('(prefers-color-scheme: dark)');
setTheme(darkness.matches);
darkness.addEventListener('change', () => setTheme(darkness.matches));
byId('headline').textContent = headline(report);
fill(byId('campaign-view'), {},
  [campaignInFull(report.summary), html('p', {class: 'quiet'}, `spirv-sieve ${report.version}`)]);
byId('filters').addEventListener('input', () => list.update());
byId('filters').addEventListener('submit', (event) => event.preventDefault());
addEventListener('keydown', onKey);
addEventListener('hashchange', route);
route();
