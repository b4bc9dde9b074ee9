import type { Camera, PerspectiveCamera } from 'three';
import type { CameraPose, Controls, SceneParts } from './types.ts';

export function saveCamera({ camera, controls }: SceneParts): CameraPose {
  const { zoom, fov } = camera as Partial<PerspectiveCamera>;
  return {
    position: camera.position.toArray(),
    quaternion: camera.quaternion.toArray(),
    up: camera.up.toArray(),
    target: controls?.target?.toArray(),
    zoom,
    fov,
  };
}

/** Takes a pose from a checkpoint too, so each part is checked: one NaN would blank the view for good. */
export function loadCamera({ camera, controls }: SceneParts, saved: unknown): void {
  const pose = saved as CameraPose;
  if (!isVector(pose.position, 3)) return;
  // What is left of a damped drag would otherwise carry the camera on from its new place.
  if (controls) updateAtOnce(controls);
  camera.position.fromArray(pose.position);
  if (isVector(pose.up, 3)) camera.up.fromArray(pose.up);
  if (isVector(pose.target, 3)) controls?.target?.fromArray(pose.target);
  if (isVector(pose.quaternion, 4)) camera.quaternion.fromArray(pose.quaternion);
  loadLens(camera, pose);
  if (controls) updateAtOnce(controls);
  camera.updateMatrixWorld();
}

function loadLens(camera: Camera, pose: CameraPose): void {
  const lens = camera as PerspectiveCamera;
  for (const name of ['zoom', 'fov'] as const) {
    const value = pose[name];
    if (typeof value !== 'number' || !(value > 0) || !(name in lens) || lens[name] === value) continue;
    lens[name] = value;
    lens.updateProjectionMatrix();
  }
}

function updateAtOnce(controls: Controls): void {
  const { enableDamping } = controls;
  if (enableDamping) controls.enableDamping = false;
  controls.update?.(0);
  if (enableDamping) controls.enableDamping = true;
}

function isVector(value: unknown, length: number): value is number[] {
  return Array.isArray(value) && value.length === length && value.every(Number.isFinite);
}
