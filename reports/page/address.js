// All of the page's state, which lives in the address: "#FINDING?search=words&view=campaign".

const DEFAULTS = {
  finding: '', view: 'findings', search: '', tool: '', verdict: '', standing: '', order: 'count',
  theme: '', pipelines: '',
};
const VIEWS = ['findings', 'campaign', ...report.captures.length > 0 ? ['captures'] : []];

function readAddress() {
  const [, finding, query] = /^#?([^?]*)\??(.*)$/s.exec(location.hash);
  const state = {...DEFAULTS, finding};
  for (const [name, value] of new URLSearchParams(query)) {
    if (Object.hasOwn(DEFAULTS, name)) state[name] = value;
  }
  // A view's name may stand in place of a finding's.
  return VIEWS.includes(finding) ? {...state, finding: '', view: finding} : state;
}

function addressOf({finding, ...rest}) {
  const query = String(new URLSearchParams(
    Object.entries(rest).filter(([name, value]) => value !== DEFAULTS[name])));
  return `#${finding}${query && '?'}${query}`;
}
