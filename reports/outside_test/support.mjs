// For the tests beside it.

import assert from 'node:assert/strict';
import {spawnSync} from 'node:child_process';
import fs from 'node:fs';
import {after} from 'node:test';
import {pathToFileURL} from 'node:url';
import {chromium} from 'playwright-core';

export const SDIV =
  'spirv-opt --simplify-instructions: wrong result for OpSNegate of OpSDiv of the constant minimum';

export const read = (path) => fs.readFileSync(path, 'utf8');
export const findingsOf = (campaign) => fs.readdirSync(`${campaign}/findings`).map((name) => {
  const folder = `${campaign}/findings/${name}`;
  return {...JSON.parse(read(`${folder}/finding.json`)), name, folder};
});
export const findings = findingsOf('campaign');
export const sdiv = findings.find((finding) => finding.signature === SDIV);

const browser = await chromium.launch({executablePath: process.env.CHROMIUM});
after(() => browser.close());

// The test fails if the page throws, opens a dialog or asks for any other file.
export async function open(t, file, {fragment = '', ...options} = {}) {
  const context = await browser.newContext({
    offline: true, permissions: ['clipboard-read', 'clipboard-write'],
    viewport: {width: 1360, height: 860}, ...options});
  const page = await context.newPage();
  page.setDefaultTimeout(20_000);
  const url = pathToFileURL(file).href;
  const mishaps = [];
  page.on('pageerror', (error) => mishaps.push(error.stack));
  page.on('console', (message) => mishaps.push(message.text()));
  page.on('dialog', (dialog) => mishaps.push(dialog.message()) && dialog.dismiss());
  page.on('request', (request) => request.url().startsWith(url) || mishaps.push(request.url()));
  t.after(async () => {
    await context.close();
    assert.deepEqual(mishaps, []);
  });
  await page.goto(`${url}#${fragment}`);
  return page;
}

export const listed = (page) =>
  page.locator('#list a').evaluateAll((links) => links.map((link) => link.hash.slice(1).split('?')[0]));
export const namesOf = (some) => some.map((finding) => finding.name).sort();
export const title = (page) => page.locator('#finding h2');
export const awaitFinding = (page, name) => page.waitForFunction(
  (signature) => document.querySelector('#finding h2')?.textContent === signature,
  findings.find((finding) => finding.name === name).signature);

export function report(...words) {
  const {status, stderr} = spawnSync(process.env.SPIRV_SIEVE, ['report', ...words], {encoding: 'utf8'});
  assert.ok(status === 0 || status === 1, stderr);
}
