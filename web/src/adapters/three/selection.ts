// Ids for objects. A name that identifies its object is the id. Any other object is a path of child indices from the
// nearest ancestor that has such a name: "table/2/0". GLTFLoader numbers repeated names in the order that loading
// happens to finish, so a name that it may have numbered identifies nothing.
import type { Object3D } from 'three';
import { isDrawable } from './scene-resources.ts';

const LOADER_SUFFIX = /(_instance)?(_(0|[1-9]\d*))+$/;
const PATH = /(\/\d+)+$/;
/** Longer names would not fit a report. */
const NAME_MAX_CHARS = 64;

export function idOf(scene: Object3D, object: Object3D): string {
  return pathTo(scene, object, uniqueNames(scene));
}

export function find(scene: Object3D, id: string): Object3D | null {
  const path = PATH.exec(id)?.[0] ?? '';
  const head = id.slice(0, id.length - path.length);
  let node = head === '' && path !== '' ? scene : findByName(scene, head);
  for (const step of path.split('/').slice(1)) node = node?.children[Number(step)];
  return node ?? findByName(scene, id) ?? null;
}

export function selectable(scene: Object3D): string[] {
  const names = uniqueNames(scene);
  const ids: string[] = [];
  scene.traverseVisible((object) => {
    if (isDrawable(object)) ids.push(pathTo(scene, object, names));
  });
  return ids;
}

/** The name in the file, where GLTFLoader has kept it. */
function nameOf(object: Object3D): string {
  return typeof object.userData.name === 'string' ? object.userData.name : object.name;
}

function findByName(scene: Object3D, name: string): Object3D | undefined {
  if (name === '') return undefined;
  let found: Object3D | undefined;
  scene.traverse((object) => {
    if (!found && nameOf(object) === name) found = object;
  });
  return found ?? scene.getObjectByName(name);
}

function uniqueNames(scene: Object3D): Map<Object3D, string> {
  const counts = new Map<string, number>();
  const families = new Map<string, number>();
  const count = (map: Map<string, number>, key: string): unknown => map.set(key, (map.get(key) ?? 0) + 1);
  const familyOf = (object: Object3D): string => object.name.replace(LOADER_SUFFIX, '');
  scene.traverse((object) => {
    count(counts, nameOf(object));
    count(families, familyOf(object));
  });
  const names = new Map<Object3D, string>();
  scene.traverse((object) => {
    const name = nameOf(object);
    const family = familyOf(object);
    const numbered = name !== object.userData.name && counts.has(family) && families.get(family) !== 1;
    const fits = name !== '' && name.length <= NAME_MAX_CHARS && !PATH.test(name);
    if (fits && counts.get(name) === 1 && !numbered) names.set(object, name);
  });
  return names;
}

function pathTo(scene: Object3D, object: Object3D, names: Map<Object3D, string>): string {
  let path = '';
  for (let node = object; ; node = node.parent) {
    const name = names.get(node);
    if (name !== undefined || node === scene) return (name ?? '') + path;
    if (!node.parent) throw new Error(`SceneRevive: "${object.name}" is not in the view's scene`);
    path = `/${node.parent.children.indexOf(node)}${path}`;
  }
}
