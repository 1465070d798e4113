// Races and captures in the page.

import assert from 'node:assert/strict';
import {test} from 'node:test';
import {open, report} from './support.mjs';

const summaries = (page) => page.locator('.pipeline > summary').allInnerTexts();

test('a capture opens on its pipelines, each with its verdict', async (t) => {
  const page = await open(t, 'captured/report.html');
  assert.match(await page.locator('#headline').innerText(), /^\d pipelines: \d pass, 1 undefined$/);
  // The program that was captured probes the device first.
  const [first, second] = (await summaries(page)).slice(-2);
  assert.match(first, /^pass.*1 dispatch, 8 of 8 bytes compared$/s);
  assert.match(second, /^undefined/);
});

test('a race shows its two lines, and an open pipeline outlasts a reload', async (t) => {
  const page = await open(t, 'captured/report.html', {viewport: {width: 390, height: 844}});
  await page.locator('.pipeline > summary').last().click();
  await page.waitForFunction(() => location.hash.includes('pipelines='));
  await page.reload();
  const race = page.locator('.race').first();
  assert.match(await race.locator('figcaption').innerText(), /shared memory: a barrier is missing/);
  assert.deepEqual((await race.locator('pre').allInnerTexts()).sort(),
    ['11  words[own] = tile[1 - own];', '7  tile[own] = words[own];']);
  assert.ok(await race.isVisible());
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390);
});

test('report sets captures beside findings, and a dropped barrier shows its race', async (t) => {
  report('barrier', 'captured', '--html', 'both.html');
  const page = await open(t, 'both.html');
  const actions = await page.locator('#finding .race b').allInnerTexts();
  assert.deepEqual(actions.map((action) => action.split(' ')[1]).sort(), ['read', 'write']);
  await page.getByRole('link', {name: 'Captures'}).click();
  await page.locator('.pipeline').first().waitFor();
  assert.match((await summaries(page)).at(-1), /^undefined/);
});

test('a report without captures has no view of them', async (t) => {
  const page = await open(t, 'campaign/report.html', {fragment: '?view=captures'});
  assert.ok(await page.locator('#to-captures').isHidden());
  assert.ok(await page.locator('#finding h2').isVisible());
});
