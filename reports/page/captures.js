// An application's dispatches, by pipeline.

const verdictOf = ({dispatches, gravest}) =>
  dispatches.find(({file}) => file === gravest)?.judgement.verdict;

function dispatchInFull(folder, {file, judgement}) {
  const {verdict, detail, races} = judgement;
  const isDrivers = isFinding(verdict) || isSuspect(judgement);
  const command = `spirv-sieve triage ${shellWord(`${folder}/${file}`)} -t vulkan --out report`;
  return html('section', {class: 'dispatch'},
    html('div', {class: 'title'}, html('p', {}, badge(verdict), ' ', html('code', {}, file)),
      isDrivers && copyButton('Copy triage command', command)),
    verdict === 'undefined' && html('p', {}, "The bug is the application's: its shader breaks a rule."),
    isDrivers && html('p', {}, verdict === 'wrong-result' ? 'The bug is in the driver.'
      : 'The suspect is the driver, but that is not proven.'),
    races.map(raceInFull),
    html('pre', {class: races.length > 0 ? 'quiet' : ''}, detail));
}

// `key` stands for it in the address.
function pipelineInFull(folder, key, pipeline) {
  const {name, dispatches, obstacles, unbuilt_file: unbuilt} = pipeline;
  const total = (field) => number(sum(dispatches.map(({judgement}) => judgement[field])));
  return html('details', {class: 'pipeline', 'data-key': key},
    html('summary', {}, badge(verdictOf(pipeline) ?? (unbuilt ? 'unfinished' : 'skipped')),
      html('code', {}, name),
      dispatches.length > 0 && html('span', {class: 'count'},
        `${dispatches.length} dispatch${dispatches.length === 1 ? '' : 'es'}, ` +
        `${total('compared')} of ${total('written')} bytes compared`)),
    unbuilt && html('p', {class: 'caveat'},
      `The application ended while the driver built it. Its module is ${folder}/${unbuilt}.`),
    obstacles.map((why) => html('p', {class: 'caveat'}, `Some dispatches were skipped: ${why}.`)),
    dispatches.map((dispatch) => dispatchInFull(folder, dispatch)));
}

function capturesInFull(captures) {
  return captures.map(({folder, ending, pipelines}, capture) => section(folder,
    html('span', {class: 'quiet'}, `The application ${ending}.`),
    pipelines.length === 0 && html('p', {class: 'empty'}, 'No Vulkan compute dispatch was recorded.'),
    pipelines.map((pipeline, at) => pipelineInFull(folder, `${capture}.${at}`, pipeline))));
}

// "12 pipelines: 11 pass, 1 undefined".
function pipelineTally(captures) {
  const pipelines = captures.flatMap((capture) => capture.pipelines);
  const verdicts = pipelines.map(verdictOf);
  const counts = report.verdicts.filter((name) => verdicts.includes(name))
    .map((name) => `${verdicts.filter((verdict) => verdict === name).length} ${name}`);
  return counted(pipelines.length, 'pipeline') + (counts.length > 0 ? `: ${counts.join(', ')}` : '');
}
