import fc from 'fast-check';
import { Group, type Object3D } from 'three';
import { expect, test } from 'vitest';
import { find, idOf } from '../src/adapters/three/selection.ts';

const named = (name: string, inFile?: string) => Object.assign(new Group(), { name, userData: { name: inFile } });

test('every object has an id that finds it, whatever the names', () => {
  const names = fc.constantFrom('', 'a', 'a', 'a_1', 'b', 'a/0', '/1', 'b/0/0', '椅子', 'x'.repeat(300));
  const trees = fc.array(fc.tuple(names, fc.nat(), fc.boolean()), { maxLength: 25 });
  const property = fc.property(trees, (nodes) => {
    const all: Object3D[] = [new Group()];
    for (const [name, parent, fromFile] of nodes) {
      const object = fromFile ? named(`${name.replaceAll('/', '')}_${all.length}`, name) : named(name);
      all[parent % all.length].add(object);
      all.push(object);
    }
    for (const object of all.slice(1)) expect(find(all[0], idOf(all[0], object))).toBe(object);
  });
  fc.assert(property, { seed: 814, numRuns: 2000 });
});

test('an id holds when the loader numbers repeated names in another order', () => {
  const load = (names: string[]) => new Group().add(named('Car_1', 'Car 1').add(...names.map((name) => named(name))));
  const [first, second] = [load(['Wheel', 'Wheel_1']), load(['Wheel_1', 'Wheel'])];
  const id = idOf(first, first.children[0].children[1]);
  expect(id).toBe('Car 1/1');
  expect(find(second, id)).toBe(second.children[0].children[1]);
});

test('a name of its own is the id, and an unknown id finds nothing', () => {
  const scene = new Group().add(named('chair_07'), named('chair_08'));
  expect(idOf(scene, scene.children[0])).toBe('chair_07');
  expect(['sofa', 'chair_07/3', ''].map((id) => find(scene, id))).toEqual([null, null, null]);
});
