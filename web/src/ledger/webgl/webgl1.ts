// Lets the ledger call a WebGL 1 context by the names of WebGL 2. The page holds only the proxy, and sees none of this.
import { type Gl, invoke } from './gl.ts';

const VERTEX_ARRAYS = 'OES_vertex_array_object';
/** Without it, no level but the first can be attached to a framebuffer. */
export const RENDER_MIPMAP = 'OES_fbo_render_mipmap';

function named(suffix: string, ...names: string[]): Record<string, string> {
  return Object.fromEntries(names.map((name) => [name + suffix, name]));
}

/** By extension: its methods that WebGL 2 took over, each with its name there. */
export const PROMOTED: Readonly<Record<string, Readonly<Record<string, string>>>> = {
  [VERTEX_ARRAYS]: named('OES', 'createVertexArray', 'deleteVertexArray', 'isVertexArray', 'bindVertexArray'),
  ANGLE_instanced_arrays: named('ANGLE', 'drawArraysInstanced', 'drawElementsInstanced', 'vertexAttribDivisor'),
  WEBGL_draw_buffers: named('WEBGL', 'drawBuffers'),
  EXT_disjoint_timer_query: {
    ...named('EXT', 'createQuery', 'deleteQuery', 'isQuery', 'beginQuery', 'endQuery', 'getQuery'),
    getQueryObjectEXT: 'getQueryParameter',
  },
};

/** The ledger's own work calls these only to set aside or flush what WebGL 1 does not have. */
const NEEDLESS = [
  'bindSampler',
  'bindTransformFeedback',
  'createTransformFeedback',
  'deleteTransformFeedback',
  'deleteSync',
  'fenceSync',
  'readBuffer',
];

/**
 * Call again after each restore in place, which ends the context's extension objects. An extension is switched on only
 * if it is among the engine's, but for vertex arrays, which the ledger's own work needs.
 */
export function addWebGL2Names(gl: Gl, enabled: ReadonlyMap<string, unknown>): void {
  const methods = gl as unknown as Record<string, (...args: unknown[]) => unknown>;
  for (const name of NEEDLESS) methods[name] = (): null => null;
  for (const [extension, names] of Object.entries(PROMOTED)) {
    let real: object | null = null;
    for (const [method, name] of Object.entries(names)) {
      methods[name] = (...args): unknown => {
        if (!real && (extension === VERTEX_ARRAYS || enabled.has(extension))) real = gl.getExtension(extension);
        return real && invoke(real, method, args);
      };
    }
  }
}
