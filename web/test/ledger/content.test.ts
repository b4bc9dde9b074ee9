// The content state needs no browser: steps are plain data, and nothing here runs them.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Content } from '../../src/ledger/tracking/content.ts';
import { Step } from '../../src/ledger/tracking/step.ts';

const step = () => new Step({ kind: 'unknown' });

const EVENTS = {
  allocated: (it) => it.allocated(step()),
  replaced: (it) => it.replaced(),
  uploadedWhole: (it) => it.uploaded(step()),
  uploadedPart: (it) => it.patched(step()),
  skipped: (it) => it.skipped(),
  recorded: (it) => it.recorded(step()),
  dirtied: (it) => it.dirtied(),
  rolledBack: (it) => it.rolledBack(step(), 1),
  lost: (it) => it.lost('texture #1'),
  postponed: (it) => it.postponed(),
  resumed: (it) => it.resumed(),
};
const STATES = ['recorded', 'pending', 'gpuDirty', 'lost'];
const WAY_INTO = { recorded: 'replaced', pending: 'postponed', gpuDirty: 'dirtied', lost: 'lost' };

test.each([
  ['allocated', 'recorded recorded recorded recorded'],
  ['replaced', 'recorded recorded recorded recorded'],
  ['uploadedWhole', 'recorded recorded recorded recorded'],
  ['uploadedPart', 'recorded pending gpuDirty lost'],
  ['skipped', 'gpuDirty gpuDirty gpuDirty gpuDirty'],
  ['recorded', 'recorded recorded recorded lost'],
  ['dirtied', 'gpuDirty gpuDirty gpuDirty lost'],
  ['rolledBack', 'recorded recorded recorded lost'],
  ['lost', 'lost lost lost lost'],
  ['postponed', 'pending pending gpuDirty lost'],
  ['resumed', 'recorded recorded gpuDirty lost'],
])('%s leads from recorded, pending, gpuDirty and lost to %s', (event, expected) => {
  const reached = STATES.map((state) => {
    const content = new Content();
    EVENTS[WAY_INTO[state]](content);
    expect(content.state).toBe(state);
    EVENTS[event](content);
    return content.state;
  });
  expect(reached.join(' ')).toBe(expected);
});

test('lost content stays lost, under its first name, until all of it is replaced', () => {
  const partial = Object.keys(EVENTS).filter((name) => !/^(allocated|replaced|uploadedWhole|skipped)$/.test(name));
  const property = fc.property(fc.array(fc.constantFrom(...partial)), (events) => {
    const content = new Content();
    content.lost('texture #7');
    for (const event of events) EVENTS[event](content);
    expect([content.reproducible, content.lostWith]).toEqual([false, 'texture #7']);
    content.replaced();
    expect([content.reproducible, content.lostWith]).toEqual([true, null]);
  });
  fc.assert(property, { seed: 1 });
});

test('a recipe keeps the first and the last allocation, and the last step that was recorded', () => {
  const content = new Content();
  const [first, second, third, whole, part] = [step(), step(), step(), step(), step()];
  for (const allocation of [first, second, third]) content.allocated(allocation);
  content.uploaded(whole);
  content.patched(part);
  content.dirtied();
  content.patched(step());
  expect(content.recipe).toEqual([first, third, part]);
});

test('an older copy stands in only until its deadline, or until it is replaced', () => {
  const content = new Content();
  content.rolledBack(step(), 300, 40);
  expect([content.expiredAt(40), content.expiredAt(41), content.rolledBackMs]).toEqual([false, true, 300]);
  content.replaced();
  expect([content.expiredAt(41), content.rolledBackMs]).toEqual([false, 0]);
});

test('the last copy outlasts a clear, but not an upload of everything', () => {
  const [content, copy] = [new Content(), step()];
  content.copied(copy);
  content.replaced();
  expect(content.lastCopy).toBe(copy);
  content.uploaded(step());
  expect(content.lastCopy).toBe(null);
});
