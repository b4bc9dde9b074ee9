/** Rounding, as between a position and the angles that controls keep of it. */
const EPSILON = 1e-5;
/** Of the way back to where the page put its camera: controls that turn by themselves move on in the first frame. */
const DRIFT_SHARE = 0.05;

/** Whether the camera of a frame is the saved one, in every value. All three are JSON. */
export function isSameCamera(saved: unknown, drawn: unknown, initial: unknown): boolean {
  const vector = asVector(saved);
  if (vector) {
    const distanceTo = (other: unknown): number =>
      Math.hypot(...vector.map((value, index) => value - (asVector(other)?.[index] ?? Number.NaN)));
    return distanceTo(drawn) <= EPSILON * Math.max(1, Math.hypot(...vector)) + DRIFT_SHARE * (distanceTo(initial) || 0);
  }
  // Text that holds JSON, as `toJSON` of camera-controls gives.
  if (typeof saved === 'string' && saved !== drawn) {
    return parse(saved) instanceof Object && isSameCamera(parse(saved), parse(drawn), parse(initial));
  }
  if (!(saved instanceof Object)) return saved === drawn;
  return Object.entries(saved).every(([key, value]) => isSameCamera(value, Object(drawn)[key], Object(initial)[key]));
}

function parse(text: unknown): unknown {
  try {
    return JSON.parse(text as string);
  } catch {
    return undefined;
  }
}

function asVector(value: unknown): number[] | undefined {
  const items = [value].flat();
  return items.every((item) => typeof item === 'number') ? items : undefined;
}
