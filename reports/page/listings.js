// Highlighted assembly, GLSL and diffs.

// Each group's name is the class of what it matches.
const GRAMMARS = {
  assembly: new RegExp([
    /(?<string>"(?:[^"\\]|\\.)*")/,
    /(?<comment>;.*)/,
    /(?<id>%[\w.]+)/,
    /(?<keyword>\bOp[A-Z]\w*)/,
    /(?<number>-?\b\d[\w.+-]*)/,
  ].map((part) => part.source).join('|'), 'g'),
  glsl: new RegExp([
    /(?<comment>\/\/.*|^\s*#.*)/,
    /(?<keyword>\b(?:break|buffer|case|const|continue|default|do|else|for|if|in|inout|layout|out|precise|return|shared|struct|switch|uniform|while)\b)/,
    /(?<id>\b(?:void|bool|u?int(?:\d+_t)?|float(?:\d+_t)?|double|[biudf]?\d*(?:vec|mat)[\dx]+|[iu]?image\w*[12]D\w*)\b)/,
    /(?<number>\b\d[\w.]*)/,
  ].map((part) => part.source).join('|'), 'g'),
};

function highlighted(line, grammar) {
  const parts = [];
  let end = 0;
  for (const match of line.matchAll(grammar)) {
    const [kind] = Object.entries(match.groups).find(([, text]) => text !== undefined);
    parts.push(line.slice(end, match.index), html('span', {class: kind}, match[0]));
    end = match.index + match[0].length;
  }
  return [parts, line.slice(end)];
}

const isDiff = (text) => /^[ +-] /.test(text);

function listing(text, language) {
  const marks = language === 'diff' ? {'+': ' added', '-': ' removed'} : {};
  const grammar = GRAMMARS[language] ?? GRAMMARS.assembly;
  const lines = text.trimEnd().split('\n').map((line) =>
    html('span', {class: `line${marks[line[0]] ?? ''}`}, highlighted(line, grammar), '\n'));
  return html('pre', {class: `listing ${language}${lines.length > 90 ? ' long' : ''}`, tabindex: 0},
    html('code', {}, lines));
}
