import { join } from 'node:path';
import { PNG } from 'pngjs';
import { describe, expect, test } from 'vitest';
import { BadInput } from '../src/drill/bad-input.ts';
import { defaultFaults } from '../src/drill/faults.ts';
import { preparePage, withAct } from '../src/drill/input.ts';
import { externalFiles } from '../src/drill/model-files.ts';
import { readOptions, schedule } from '../src/drill/options.ts';
import { growths, phases } from '../src/drill/soak-plan.ts';
import { difference, isBlank } from '../src/pictures.ts';
import { folderWith, runDrill, triangle } from './support.ts';

function glb(text) {
  const json = Buffer.from(text);
  const header = new Uint32Array([0x46546c67, 2, 20 + json.length, json.length, 0x4e4f534a]);
  return Buffer.concat([Buffer.from(header.buffer), json]);
}

describe('flags', () => {
  test('rounds take the faults in turn, and the default starts with a real GPU crash', () => {
    expect(schedule(readOptions(['--faults', 'lose, Leave', '--rounds=3']), [])).toEqual(['lose', 'leave', 'lose']);
    expect(schedule(readOptions(['--faults', 'lose,leave']), [])).toEqual(['lose', 'leave']);
    const defaults = schedule(readOptions([]), defaultFaults('runtime', true));
    expect(defaults[0]).toBe('gpu-crash');
    expect(defaults).toEqual(expect.arrayContaining(['crash-in-gesture', 'crash-in-change', 'crash-in-load']));
  });

  test.each([
    ['--rounds 0', /--rounds takes a whole number/],
    ['--rounds 1.5', /--rounds takes a whole number/],
    ['--rounds 1e9', /--rounds takes a whole number/],
    ['--rounds', /--rounds/],
    ['--act=', /a path is empty/],
    ['--seed x', /--seed takes a whole number/],
    ['--faults lose,melt', /no fault "melt"/],
    ['--faults ,', /names no fault/],
    ['--size 640', /WIDTHxHEIGHT/],
    ['--round 3', /Unknown option '--round'/],
    ['my chair.glb', /quote a path that has spaces/],
  ])('%s is refused', (line, message) => {
    expect(() => readOptions(line.split(' '))).toThrow(message);
    expect(() => readOptions(line.split(' '))).toThrow(BadInput);
  });
});

describe('models', () => {
  const { text, buffer, image } = triangle('a.bin', 'a.png');

  test.each([
    ['an empty file', { 'm.glb': '' }, /is empty/],
    ['a GLB cut in its header', { 'm.glb': glb(text).subarray(0, 10) }, /is truncated/],
    ['a GLB cut short', { 'm.glb': glb(text).subarray(0, 99) }, /is truncated: it has 99 of its \d+ bytes/],
    ['JSON cut short', { 'm.gltf': text.slice(0, 99) }, /is truncated or damaged/],
    ['a picture', { 'm.glb': image }, /is not glTF/],
    ['other JSON', { 'm.gltf': '{"name":"x"}' }, /is not glTF/],
    ['glTF 1', { 'm.gltf': '{"asset":{"version":"1.0"}}' }, /only glTF 2/],
    ['a Git LFS pointer', { 'm.glb': 'version https://git-lfs.github.com/spec/v1\n' }, /git lfs pull/],
    ['a missing buffer', { 'm.gltf': text, 'a.png': image }, /needs a\.bin, which is missing/],
    ['a missing image of a GLB', { 'm.glb': glb(text), 'a.bin': buffer }, /needs a\.png, which is missing/],
    ['a short buffer', { 'm.gltf': text, 'a.bin': buffer.subarray(4) }, /a\.bin, which is truncated/],
    ['another format', { 'm.fbx': 'x' }, /is not a glTF model/],
    ['a module that does not compile', { 'm.js': 'export default (' }, /m\.js:1: /],
    ['a module that imports what is not there', { 'm.js': 'import "./gone.js"' }, /gone\.js/],
  ])('%s is refused by its cause', async (_, files, message) => {
    const refused = preparePage(join(folderWith(files), Object.keys(files)[0]), 'GL-0814');
    await expect(refused).rejects.toThrow(message);
    await expect(refused).rejects.toThrow(BadInput);
  });

  test.each([
    ['my%20%E6%9C%A8.bin', 'm/my 木.bin'],
    ['my 木.bin', 'm/my 木.bin'],
    ['100%.bin', 'm/100%.bin'],
    ['a%20b.bin', 'm/a%20b.bin'],
    ['data\\a.bin', 'm/data/a.bin'],
    ['../a.bin', 'a.bin'],
  ])('the URI %s finds %s', (uri, name) => {
    const folder = folderWith({ 'm/m.gltf': `\ufeff${triangle(uri, 'data:,').text}`, [name]: buffer });
    expect([...externalFiles(join(folder, 'm/m.gltf'))]).toEqual([[uri, join(folder, name)]]);
  });

  test("bad input is one line and exit 2, and a path starts at the user's folder", async () => {
    const folder = folderWith();
    const { code, output } = await runDrill(folder, 'gone.glb');
    expect({ code, output }).toEqual({ code: 2, output: `drill: ${join(folder, 'gone.glb')} does not exist\n` });
  });
});

test.each([
  ['is missing', {}, /--act .*act\.js is not a file/],
  ['does not compile', { 'act.js': 'export default (' }, /act\.js:1: /],
])('an --act module that %s is refused by its cause', async (_, files, message) => {
  const refused = withAct({ files: {} }, join(folderWith(files), 'act.js'));
  await expect(refused).rejects.toThrow(message);
  await expect(refused).rejects.toThrow(BadInput);
});

test('pictures are compared by the share of pixels that differ', () => {
  const picture = (redPixels, width = 100) => {
    const png = new PNG({ width, height: 100 });
    png.data.fill(255);
    for (let at = 0; at < redPixels; at++) png.data.set([255, 0, 0], at * 4);
    return PNG.sync.write(png);
  };
  expect(difference(picture(0), picture(25))).toBe(0.0025);
  expect(difference(picture(0), picture(0, 99))).toBe(1);
  expect([isBlank(picture(10)), isBlank(picture(11))]).toEqual([true, false]);
});

test('the soak mixes all faults but blocked, and tells growth from noise', () => {
  const [mixed, oneDocument, exits] = phases(1000, 200, 1);
  expect([mixed.faults.length + oneDocument.faults.length, exits.faults.length]).toEqual([1000, 200]);
  expect(new Set(mixed.faults).size).toBe(14);
  const samples = (listeners) =>
    listeners.map((count) => ({ listeners: count, jsHeapBytes: 0, nativeBytes: 0, canvases: 1 }));
  expect(growths(samples([3, 9, 10, 11, 9]))).toEqual([]);
  expect(growths(samples([3, 9, 10, 11, 12]))).toEqual(['listeners grew from 9 to 11']);
});
