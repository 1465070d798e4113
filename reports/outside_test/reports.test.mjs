// What the reports hold. Runs in the folder that ./run has filled.

import assert from 'node:assert/strict';
import fs from 'node:fs';
import {test} from 'node:test';
import Ajv from 'ajv';
import {
  SDIV, awaitFinding, findings, findingsOf, listed, namesOf, open, read, report, sdiv, title,
} from './support.mjs';

test('search and filters narrow the list', async (t) => {
  const page = await open(t, 'campaign/report.html');
  assert.deepEqual((await listed(page)).sort(), namesOf(findings));
  await page.getByLabel('Search').fill('%16 opsnegate %uint_2147483648 OPSDIV 0xffffffff');
  assert.deepEqual(await listed(page), [sdiv.name]);
  await page.getByLabel('Search').fill('no such words');
  await page.getByText('Nothing matches.').waitFor();
  await page.getByLabel('Search').fill('');
  await page.getByLabel('Verdict', {exact: true}).selectOption('wrong-result');
  const wrong = findings.filter((finding) => finding.verdict === 'wrong-result');
  assert.deepEqual((await listed(page)).sort(), namesOf(wrong));
  await page.getByLabel('Tool').selectOption('adds-for-multiplies');
  assert.deepEqual(await listed(page), namesOf(wrong).filter((name) => name.startsWith('adds-')));
});

test('a finding has a link of its own, and shows its evidence', async (t) => {
  const page = await open(t, 'campaign/report.html');
  await page.locator(`#list a[href="#${sdiv.name}"]`).click();
  await awaitFinding(page, sdiv.name);
  await page.reload();
  assert.equal(await title(page).textContent(), SDIV);
  assert.match(await page.locator('.removed').textContent(), /OpSNegate/);
  assert.match(await page.locator('.values tr:has(.bad)').textContent(), /0xffffffff.*0x00000001/);
  assert.equal(await page.locator('.assembly').textContent(), read(`${sdiv.folder}/case.spvasm`));
  assert.equal(await page.locator('.assembly .keyword', {hasText: 'OpSDiv'}).count(), 1);
  await page.screenshot({path: 'finding.png'});
  await page.goBack();
  await awaitFinding(page, (await listed(page))[0]);
});

test('the buttons copy the command, the bug report and the link', async (t) => {
  const page = await open(t, 'campaign/report.html', {fragment: sdiv.name});
  for (const [name, text] of [['Copy command', sdiv.command], ['Copy link', page.url()],
                              ['Copy bug report', read(`${sdiv.folder}/README.md`)]]) {
    const button = await page.getByRole('button', {name}).elementHandle();
    await button.click();
    await page.waitForFunction((clicked) => clicked.textContent === 'Copied', button);
    assert.equal(await page.evaluate(() => navigator.clipboard.readText()), text);
  }
});

test('the keyboard reaches the search and every finding', async (t) => {
  const page = await open(t, 'campaign/report.html');
  const names = await listed(page);
  for (const name of names.slice(1)) {
    await page.keyboard.press('j');
    await awaitFinding(page, name);
  }
  await page.keyboard.press('ArrowUp');
  await awaitFinding(page, names.at(-2));
  await page.keyboard.type('/adds-for\n');
  await awaitFinding(page, names.find((name) => name.startsWith('adds-')));
});

test('images are pictures, in the dark too', async (t) => {
  const {name} = findings.find((finding) => finding.name.startsWith('adds-'));
  const page = await open(t, 'campaign/report.html', {fragment: name, colorScheme: 'dark'});
  const pictures = await page.locator('canvas').evaluateAll((all) => all.map((one) => one.toDataURL()));
  assert.equal(new Set(pictures).size, 3);
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  assert.equal(await background(), 'rgb(20, 23, 28)');
  await page.screenshot({path: 'image.png'});
  await page.getByRole('button', {name: 'Light'}).click();
  assert.equal(await background(), 'rgb(255, 255, 255)');
});

test('the campaign has its plots and tables', async (t) => {
  const page = await open(t, 'campaign/report.html', {fragment: 'campaign'});
  const summary = JSON.parse(read('campaign/campaign.json'));
  assert.equal(await page.locator('.plot .curve').count(), 3);
  const cells = (name) => page.locator('tr', {has: page.getByText(name, {exact: true})})
    .locator('td').allTextContents();
  assert.equal((await cells('spirv-opt'))[2], String(summary.verdicts['spirv-opt'].pass));
  assert.equal((await cells('generate'))[1], String(summary.mutators.generate.cases));
  await page.screenshot({path: 'campaign.png'});
});

test('a comparison filters by standing', async (t) => {
  const page = await open(t, 'all.html');
  await page.getByLabel('Against the baseline').selectOption('still-there');
  assert.deepEqual((await listed(page)).sort(), namesOf(findingsOf('earlier')));
});

test('a case full of markup shows as text', async (t) => {
  const [markup] = findingsOf('markup');
  const page = await open(t, 'all.html', {fragment: markup.name});
  assert.match(await page.locator('.detail').textContent(), /<img src=x onerror=alert\(1\)> \\x1b/);
  assert.match(await page.locator('.assembly').textContent(), /<\/script><!-- <script>alert\(2\)/);
  assert.equal(await page.locator('img, main script, #finding a').count(), 0);
  await page.screenshot({path: 'markup.png'});
});

test('a thousand findings sort, and stay quick', async (t) => {
  for (let index = 0; index < 1000; ++index) {
    const {folder, name, ...stored} = findings[index % findings.length];
    fs.cpSync(folder, `many/findings/${index}`, {recursive: true});
    fs.writeFileSync(`many/findings/${index}/finding.json`, JSON.stringify({
      ...stored, signature: `${stored.signature} copy${index}x`, culprit: 'tool', fingerprint: undefined,
      verdict: 'crash', is_opt_in: false, old_release: 0, count: index + 1, instructions: 1 + (index + 500) % 1000}));
  }
  report('many', '--html', 'many.html');
  const page = await open(t, 'many.html');
  const first = () => page.locator('#list a').first().textContent();
  assert.match(await first(), /copy999x/);
  await page.getByLabel('Order').selectOption('instructions');
  assert.match(await first(), /copy500x/);

  // In CPU time, since machines are shared, and with each change's layout.
  const devtools = await page.context().newCDPSession(page);
  await devtools.send('Performance.enable', {timeDomain: 'threadTicks'});
  const spent = async () => 1000 * (await devtools.send('Performance.getMetrics')).metrics
    .find(({name}) => name === 'TaskDuration').value;
  const start = await spent();
  await page.evaluate(() => {
    for (const words of ['copy77x', '']) {
      document.querySelector('input').value = words;
      document.querySelector('input').dispatchEvent(new Event('input', {bubbles: true}));
      document.body.getBoundingClientRect();
    }
  });
  const milliseconds = await spent() - start;
  const loaded = await page.evaluate(() => performance.getEntriesByType('navigation')[0].duration);
  t.diagnostic(`${fs.statSync('many.html').size} bytes load in ${Math.round(loaded)} ms; ` +
               `searching and clearing take ${Math.round(milliseconds)} ms of CPU`);
  assert.ok(milliseconds < 1000);
  assert.equal((await listed(page)).length, 1000);
});

test('the SARIF follows its schema', () => {
  const schema = read('node_modules/@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json');
  const validate = new Ajv({format: 'full', schemaId: 'auto'})
    .addMetaSchema(JSON.parse(read('node_modules/ajv/lib/refs/json-schema-draft-04.json')))
    .compile(JSON.parse(schema));
  const log = JSON.parse(read('all.sarif'));
  assert.ok(validate(log), JSON.stringify(validate.errors));
  const {results} = log.runs[0];
  const fingerprints = results.map((result) => result.partialFingerprints['signature/v1']);
  assert.equal(new Set(fingerprints).size, findings.length + 1);
  for (const {locations} of results) {
    assert.ok(fs.existsSync(decodeURIComponent(locations[0].physicalLocation.artifactLocation.uri)));
  }
  results[0].baselineState = 'fixed';
  assert.ok(!validate(log));
});

test('the JUnit file is XML, and its names are unique', async (t) => {
  const page = await open(t, 'all.html');
  const {errors, names} = await page.evaluate((text) => {
    const xml = new DOMParser().parseFromString(text, 'application/xml');
    return {errors: xml.querySelector('parsererror')?.textContent,
            names: [...xml.querySelectorAll('testcase')].map((one) => one.getAttribute('name'))};
  }, read('all.xml'));
  assert.equal(errors, undefined);
  assert.equal(new Set(names).size, names.length);
  assert.ok(names.includes(SDIV) && names.length > findings.length);
});
