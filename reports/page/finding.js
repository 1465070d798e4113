// One finding in full.

const shellWord = (word) =>
  /^[\w%+,./:=@][\w%+,./:=@-]*$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

function facts(finding) {
  const fact = (name, value) => html('div', {}, html('dt', {}, name), html('dd', {}, value));
  return html('dl', {},
    fact('Seen', finding.count === 1 ? 'once' : counted(finding.count, 'time')),
    finding.seconds > 0 && fact('First after', duration(finding.seconds)),
    finding.instructions > 0 && fact('Instructions', [number(finding.instructions),
      finding.original_instructions > 0 && `, from ${number(finding.original_instructions)}`]),
    finding.reruns > 0 && fact('Reruns that fail', `${finding.failed_reruns} of ${finding.reruns}`),
    fact('Target', html('code', {}, finding.target)));
}

function agreement(finding) {
  const verdicts = Object.entries(finding.agreement);
  const meaning = (verdict) =>
    verdict === 'pass' ? 'Right' : isFinding(verdict) ? 'Fails' : 'Cannot tell';
  return section('Which targets agree', null,
    table('agreement', ['Target', 'On the minimal case', 'Verdict'],
      verdicts.map(([target, verdict]) => [target, meaning(verdict), badge(verdict)])));
}

function reproduction(finding) {
  const command = finding.command ||
    `spirv-sieve run case.textproto -t ${shellWord(finding.minimal_target)}`;
  return section('To reproduce', copyButton('Copy command', command),
    html('pre', {class: 'command'}, command),
    html('p', {class: 'quiet'}, 'In ', html('code', {}, finding.path), ', whose ',
      html('code', {}, 'reproduce.sh'), ' also checks the result.'),
    html('ul', {class: 'quiet'}, finding.versions.map((version) => html('li', {}, version))));
}

function findingInFull(finding) {
  const link = new URL(`#${finding.id}`, location.href).href;
  const {diff, module, readme, source, values} = finding;
  return [
    html('div', {class: 'title'},
      html('p', {}, badge(finding.verdict), finding.standing && [' ', badge(finding.standing), ' ',
        html('span', {class: 'quiet'}, finding.standing_reason)]),
      copyButton('Copy link', link), readme && copyButton('Copy bug report', readme)),
    html('h2', {}, finding.signature),
    facts(finding),
    html('pre', {class: 'detail'}, finding.detail),
    finding.caveat && html('p', {class: 'caveat'}, finding.caveat),
    values.length > 0 && section('Expected against actual', null, values.map(resourceValues)),
    Object.keys(finding.agreement).length > 0 && agreement(finding),
    diff && (isDiff(diff) ? section(`What ${finding.culprit} changed`, null, listing(diff, 'diff'))
                          : section(`What ${finding.culprit} wrote`, null, listing(diff, 'glsl'))),
    source && section('The GLSL', copyButton('Copy GLSL', source), listing(source, 'glsl')),
    module &&
      section('The minimal module', copyButton('Copy module', module), listing(module, 'assembly')),
    // It is Markdown, with what the reference said in backquotes.
    section('Is the shader to blame?', null, html('p', {},
      finding.definedness.split(/`+/).map((part, at) => at % 2 ? html('code', {}, part) : part))),
    reproduction(finding),
    readme && html('details', {}, html('summary', {}, 'The bug report, as Markdown'),
      html('pre', {class: 'readme'}, readme)),
  ];
}
