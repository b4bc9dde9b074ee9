import type { CameraPose } from '../adapters/three/types.ts';
import type { InspectedView } from '../view/inspection.ts';

const TURN_MAX_RADIANS = 0.4;
/** Its multiples spread evenly over [0, 1), so that neighbouring seeds give clearly different moves. */
const GOLDEN_RATIO = 1.618034;

/** Moves start from where the camera first was, so that a long drill does not wander off the scene. */
const initialPoses = new WeakMap<InspectedView, CameraPose>();

export function vary(view: InspectedView, seed: number): void {
  const share = Math.abs(seed * GOLDEN_RATIO) % 1;
  const pose = initialPoses.get(view) ?? (view.camera as CameraPose | undefined);
  if (pose?.position && pose.quaternion) {
    initialPoses.set(view, pose);
    view.camera = turned(pose, pose.quaternion, (share * 2 - 1) * TURN_MAX_RADIANS);
  }
  const others = view.selectable().filter((id) => id !== view.selected);
  if (others.length > 0) view.select(others[Math.floor(share * others.length)]);
}

/** The pose turned about the vertical through its pivot. */
function turned(pose: CameraPose, [x, y, z, w]: number[], angle: number): CameraPose {
  const [pivotX, , pivotZ] = pose.target ?? [0, 0, 0];
  const [dx, height, dz] = [pose.position[0] - pivotX, pose.position[1], pose.position[2] - pivotZ];
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  const [c, s] = [Math.cos(angle / 2), Math.sin(angle / 2)];
  return {
    ...pose,
    position: [pivotX + dx * cos + dz * sin, height, pivotZ - dx * sin + dz * cos],
    quaternion: [c * x + s * z, c * y + s * w, c * z - s * x, c * w - s * y],
  };
}
