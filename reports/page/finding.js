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
    finding.written > 0 &&
      fact('Bytes compared', `${number(finding.compared)} of ${number(finding.written)}`),
    finding.assumes.length > 0 && fact('Assumes', finding.assumes.join(', ')),
    finding.seed_file && fact('From the seed', html('code', {}, finding.seed_file)),
    fact('Target', html('code', {}, wholeWords(finding.target))));
}

function agreement(finding) {
  const verdicts = Object.entries(finding.agreement);
  const meaning = (verdict) => isFinding(verdict) ? 'Fails'
    : {pass: 'Right', suspect: 'Gives an unlikely value'}[verdict] ?? 'Cannot tell';
  return section('Which targets agree', null,
    table('agreement', ['Target', 'On the minimal case', 'Verdict'],
      verdicts.map(([target, verdict]) => [target, meaning(verdict), badge(verdict)])));
}

function reproduction(finding) {
  const command = finding.command ||
    `spirv-sieve run case.textproto -t ${shellWord(finding.minimal_target)}`;
  return section('To reproduce', copyButton('Copy command', command),
    html('pre', {class: 'command'}, wholeWords(command)),
    html('p', {class: 'quiet'}, 'In ', html('code', {}, finding.path), ', whose ',
      html('code', {}, 'reproduce.sh'), ' also checks the result.'),
    titleOf(finding) !== finding.signature && html('p', {class: 'quiet'},
      'Its signature, for ', html('code', {}, '--known'), ': ', html('code', {}, finding.signature)),
    html('ul', {class: 'quiet'}, finding.versions.map((version) => html('li', {}, version))));
}

function doubt(finding) {
  if (!isSuspect(finding) && !finding.unproven) return null;
  return html('p', {class: 'caveat'},
    isSuspect(finding) ? 'This is a suspect, not a proven fault. ' : 'This is not proven. ',
    finding.unproven);
}

// What binding each of the module's resources has in GLSL for OpenGL, which has no sets.
function bindingNote({glsl_bindings: bindings}) {
  const pairs = Object.entries(bindings).map(([name, binding]) => `${name} is binding ${binding}`);
  return pairs.length > 0 &&
    html('p', {class: 'quiet'}, `The GLSL numbers the module's bindings anew: ${pairs.join('; ')}.`);
}

function findingInFull(finding) {
  const {diff, module, readme, source, values} = finding;
  const kind = isSuspect(finding) ? 'report' : 'bug report';
  return [
    html('div', {class: 'title'},
      html('p', {}, badge(finding.verdict), finding.standing && [' ', badge(finding.standing), ' ',
        html('span', {class: 'quiet'}, finding.standing_reason)]),
      readme && copyButton(`Copy ${kind}`, readme, {id: 'copy-report'}),
      copyButton('Copy link', () => location.href)),
    html('h2', {}, wholeWords(titleOf(finding))),
    doubt(finding),
    facts(finding),
    html('pre', {class: `detail${isSuspect(finding) ? ' doubted' : ''}`}, finding.detail),
    finding.old_release > 0 && html('p', {class: 'caveat'},
      `The blamed release is from ${finding.old_release}. Try a current one before you file this.`),
    finding.is_opt_in && html('p', {class: 'quiet'}, 'Neither -O nor -Os runs this pass.'),
    finding.caveat && html('p', {class: 'caveat'}, finding.caveat),
    finding.races.length > 0 && section('The race', null, finding.races.map(raceInFull)),
    values.length > 0 && valueSection(finding),
    Object.keys(finding.agreement).length > 0 && agreement(finding),
    reproduction(finding),
    diff && (isDiff(diff) ? section(`What ${finding.culprit} changed`, null, listing(diff, 'diff'))
                          : section(`What ${finding.culprit} wrote`, null, listing(diff, 'glsl'))),
    source && section('The GLSL', copyButton('Copy GLSL', source), bindingNote(finding),
      listing(source, 'glsl')),
    module &&
      section('The minimal module', copyButton('Copy module', module), listing(module, 'assembly')),
    // It is Markdown, with what the reference said in backquotes.
    section('Is the shader to blame?', null, html('p', {},
      finding.definedness.split(/`+/).map((part, at) => at % 2 ? html('code', {}, part) : part))),
    readme && html('details', {}, html('summary', {}, `The ${kind}, as Markdown`),
      html('pre', {class: 'readme'}, readme)),
  ];
}
