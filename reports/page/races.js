// A data race: its two accesses side by side, and what would have ordered them.

function raceInFull({place, earlier, later, cause}) {
  const side = ({action, instruction, invocation, line, source}) => html('div', {},
    html('b', {}, `The ${action}`),
    html('pre', {}, source ? [html('span', {class: 'quiet'}, `${line}  `), highlighted(source, GRAMMARS.glsl)]
                           : highlighted(instruction, GRAMMARS.assembly)),
    html('p', {class: 'quiet'}, source && `${instruction}, `, `in ${invocation}`));
  return html('figure', {class: 'race'},
    html('figcaption', {}, `A race on ${place}: ${cause}.`),
    html('div', {class: 'beside'}, side(earlier), side(later)));
}
