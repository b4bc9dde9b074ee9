// The content state needs no browser: steps are plain data, and nothing here runs them.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Content } from '../../src/ledger/tracking/content.ts';
import { newStep } from '../../src/ledger/tracking/step.ts';

const step = (rect?) => newStep({ kind: 'unknown' }, [], rect);
const square = (x, side) => ({ x, y: 0, width: side, height: side });

const EVENTS = {
  allocated: (it) => it.allocated(step()),
  replaced: (it) => it.replaced(),
  uploadedWhole: (it) => it.uploaded(step()),
  uploadedPart: (it) => it.uploaded(step(square(0, 1)), square(0, 1)),
  recorded: (it) => it.recorded(step()),
  dirtied: (it) => it.dirtied(),
  rolledBack: (it) => it.rolledBack([step()]),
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
  const partial = Object.keys(EVENTS).filter((name) => !/^(allocated|replaced|uploadedWhole)$/.test(name));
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

test('a recipe keeps the first and the last allocation, and only the uploads that still show', () => {
  const content = new Content();
  const [first, second, third] = [step(), step(), step()];
  for (const allocation of [first, second, third]) content.allocated(allocation);
  const [hidden, beside, cover] = [square(1, 1), square(8, 1), square(0, 4)].map(step);
  for (const upload of [hidden, beside, cover]) content.uploaded(upload, upload.rect);
  expect(content.recipe).toEqual([first, third, beside, cover]);
});

test('an older copy stands in only until its deadline, or until it is replaced', () => {
  const content = new Content();
  content.rolledBack([step()], 40);
  expect([content.expiredAt(40), content.expiredAt(41)]).toEqual([false, true]);
  content.replaced();
  expect(content.expiredAt(41)).toBe(false);
});

test('the last copy outlasts a clear, but not an upload of everything', () => {
  const [content, copy] = [new Content(), step()];
  content.copied(copy);
  content.replaced();
  expect(content.lastCopy).toBe(copy);
  content.uploaded(step());
  expect(content.lastCopy).toBe(null);
});
