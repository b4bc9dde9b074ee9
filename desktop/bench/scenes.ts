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

/** Close to the floor of the first room, with a far plane that leaves out nearly all the rest. */
const CLOSE_UP = { orbit: { ...ROOM_ORBIT, pitch: -60, distance: 0.9 }, far: 2.5 };
export const SCENE_SIZE = { width: 640, height: 480 };

/** `name` is small, room, room10, boxesN or the path of a glTF file. It may end in +env, and a room's in +near. */
export async function prepareScene(name: string, site: Site): Promise<Scene> {
  const [suffix = ''] = /\+env$|(?<=^room\d*)\+near$/.exec(name) ?? [];
  const [lit, inside] = [suffix === '+env', suffix === '+near'];
  const source = name.slice(0, name.length - suffix.length);
  const file = await modelFile(source, site);
  const orbit = inside ? CLOSE_UP.orbit : source === 'room' ? ROOM_ORBIT : await orbitOf(file);
  const { position, fov, near, far } = cameraOn(source === 'room10' && !inside ? { ...orbit, pitch: -50 } : orbit);
  return {
    name: basename(source, extname(source)) + suffix,
    job: {
      ...SCENE_SIZE,
      model: site.urlOf(file),
      hdr: lit ? site.urlOf(await site.write('studio.hdr', studioHdr())) : null,
      preload: inside,
      camera: {
        position: position.toArray(),
        target: orbit.target.toArray(),
        fov,
        near,
        far: inside ? CLOSE_UP.far : far,
      },
    },
  };
}

export async function modelFile(source: string, site: Site): Promise<string> {
  const boxes = /^boxes(\d{1,5})$/.exec(source);
  if (boxes) return site.write(`${source}.glb`, await boxesGlb(Number(boxes[1])));
  if (source === 'small') return site.write('small.glb', await chairGlb());
  if (source === 'room') return roomFile();
  if (source === 'room10') return roomFile(10);
  if (/\.gl(b|tf)$/i.test(source)) return fromUser(source);
  throw new Error(`unknown scene "${source}": use small, room, room10, boxesN, or a .glb or .gltf file`);
}

async function orbitOf(file: string): Promise<Orbit> {
  const io = new NodeIO().registerExtensions(ALL_EXTENSIONS).setLogger(new Logger(Logger.Verbosity.SILENT));
  const document = await io.read(file).catch((error: Error) => {
    throw new Error(`cannot use ${file}; the benchmark takes glTF without Draco or meshopt: ${error.message}`);
  });
  const { min, max } = getBounds(document.getRoot().listScenes()[0]);
  return orbitAroundBall(new Box3(new Vector3(...min), new Vector3(...max)).getBoundingSphere(new Sphere()));
}
