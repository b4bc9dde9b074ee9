import { basename, extname } from 'node:path';
import { getBounds, Logger, NodeIO } from '@gltf-transform/core';
import { ALL_EXTENSIONS } from '@gltf-transform/extensions';
import { Box3, Sphere, Vector3 } from 'three';
import { roomFile } from '../../entry/viewer/room/make.ts';
import { cameraOn, type Orbit, orbitAroundBall, ROOM_ORBIT } from '../../entry/viewer/src/framing.ts';
import { fromUser } from '../src/paths.ts';
import { boxesGlb, chairGlb, studioHdr } from './models.ts';
import type { Job } from './pages/job.ts';
import type { Site } from './site.ts';

export interface Scene {
  name: string;
  job: Job;
}

const ENVIRONMENT_SUFFIX = '+env';
/** A far plane that leaves out most of what lies behind the first room's walls. */
const ONE_ROOM = 8.5;
export const SCENE_SIZE = { width: 640, height: 480 };

/** `name` is small, room, room10, room10near, boxesN or the path of a glTF file, and may end in +env. */
export async function prepareScene(name: string, site: Site): Promise<Scene> {
  const lit = name.endsWith(ENVIRONMENT_SUFFIX);
  const source = lit ? name.slice(0, -ENVIRONMENT_SUFFIX.length) : name;
  const file = await modelFile(source, site);
  const inside = source === 'room10near';
  const orbit = source === 'room' || inside ? ROOM_ORBIT : await orbitOf(file);
  const { position, fov, near, far } = cameraOn(source === 'room10' ? { ...orbit, pitch: -50 } : orbit);
  return {
    name: basename(source, extname(source)) + (lit ? ENVIRONMENT_SUFFIX : ''),
    job: {
      ...SCENE_SIZE,
      model: site.urlOf(file),
      hdr: lit ? site.urlOf(await site.write('studio.hdr', studioHdr())) : null,
      preload: inside,
      camera: { position: position.toArray(), target: orbit.target.toArray(), fov, near, far: inside ? ONE_ROOM : far },
    },
  };
}

export async function modelFile(source: string, site: Site): Promise<string> {
  const boxes = /^boxes(\d{1,5})$/.exec(source);
  if (boxes) return site.write(`${source}.glb`, await boxesGlb(Number(boxes[1])));
  if (source === 'small') return site.write('small.glb', await chairGlb());
  if (source === 'room') return roomFile();
  if (source === 'room10' || source === 'room10near') return roomFile(10);
  if (/\.gl(b|tf)$/i.test(source)) return fromUser(source);
  throw new Error(`unknown scene "${source}": use small, room, room10, room10near, boxesN, or a .glb or .gltf file`);
}

async function orbitOf(file: string): Promise<Orbit> {
  const io = new NodeIO().registerExtensions(ALL_EXTENSIONS).setLogger(new Logger(Logger.Verbosity.SILENT));
  const document = await io.read(file).catch((error: Error) => {
    throw new Error(`cannot use ${file}; the benchmark takes glTF without Draco or meshopt: ${error.message}`);
  });
  const { min, max } = getBounds(document.getRoot().listScenes()[0]);
  return orbitAroundBall(new Box3(new Vector3(...min), new Vector3(...max)).getBoundingSphere(new Sphere()));
}
