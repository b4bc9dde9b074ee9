import type { Camera, PerspectiveCamera, Vector3 } from 'three';
import type { CameraControls, CameraPose, Controls, SceneParts } from './types.ts';

/** camera-controls keeps the pose itself, and writes it to the camera at each update. */
function isCameraControls(controls: SceneParts['controls']): controls is CameraControls {
  return Boolean(controls && 'setLookAt' in controls);
}

/** Every member of `Controls` is optional, so any controls pass for it. */
export function controlsOf({ controls }: SceneParts): Controls | undefined {
  return (controls ?? undefined) as Controls | undefined;
}

/** The events by which the controls ask for a frame. */
export function moveEvents({ controls }: SceneParts): 'change'[] {
  return (isCameraControls(controls) ? ['control', 'transitionstart', 'update'] : ['change']) as 'change'[];
}

export function saveCamera(parts: SceneParts): CameraPose {
  const { camera, controls } = parts;
  const { zoom, fov } = camera as Partial<PerspectiveCamera>;
  return {
    position: camera.position.toArray(),
    quaternion: camera.quaternion.toArray(),
    up: camera.up.toArray(),
    target: controlsOf(parts)?.target?.toArray(),
    zoom,
    fov,
    ...(isCameraControls(controls) && poseOf(controls, camera)),
  };
}

/** Where the controls are going. Until they are there, the way that the camera faces is no part of that. */
function poseOf(controls: CameraControls, camera: Camera): Partial<CameraPose> {
  const vector = (): Vector3 => camera.position.clone();
  const position = controls.getPosition(vector(), true);
  const target = controls.getTarget(vector(), true);
  const arrived = position.equals(controls.getPosition(vector(), false));
  return {
    position: position.toArray(),
    target: target.toArray(),
    focalOffset: controls.getFocalOffset(vector(), true).toArray(),
    ...(!arrived && { quaternion: undefined }),
  };
}

/** Takes a pose from a checkpoint too, so each part is checked: one NaN would blank the view for good. */
export function loadCamera(parts: SceneParts, saved: unknown): void {
  const { camera, controls } = parts;
  const pose = saved as CameraPose;
  if (!isVector(pose.position, 3)) return;
  // What is left of a damped drag would otherwise carry the camera on from its new place.
  updateAtOnce(controlsOf(parts));
  camera.position.fromArray(pose.position);
  if (isVector(pose.up, 3)) camera.up.fromArray(pose.up);
  if (isVector(pose.quaternion, 4)) camera.quaternion.fromArray(pose.quaternion);
  loadLens(camera, pose);
  if (isCameraControls(controls)) moveControls(controls, camera, pose);
  else if (isVector(pose.target, 3)) controlsOf(parts)?.target?.fromArray(pose.target);
  updateAtOnce(controlsOf(parts));
  camera.updateMatrixWorld();
}

function moveControls(controls: CameraControls, camera: Camera, { position, target, focalOffset }: CameraPose): void {
  const [x, y, z] = position;
  const pivot = isVector(target, 3) ? target : controls.getTarget(camera.position.clone(), true).toArray();
  controls.updateCameraUp();
  controls.setLookAt(x, y, z, pivot[0], pivot[1], pivot[2], false);
  if (isVector(focalOffset, 3)) controls.setFocalOffset(focalOffset[0], focalOffset[1], focalOffset[2], false);
  controls.zoomTo((camera as PerspectiveCamera).zoom, false);
  // It lays the focal offset along the axes that the camera had before the update, so this takes two.
  controls.update(0);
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

function updateAtOnce(controls: Controls = {}): void {
  const { enableDamping } = controls;
  if (enableDamping) controls.enableDamping = false;
  controls.update?.(0);
  if (enableDamping) controls.enableDamping = true;
}

function isVector(value: unknown, length: number): value is number[] {
  return Array.isArray(value) && value.length === length && value.every(Number.isFinite);
}
