// Draws through every sampler type, and notes the form in which each call reaches the browser.
import { Ledger } from '../../src/ledger/index.ts';

const GL = WebGL2RenderingContext;
const context = () => new OffscreenCanvas(1, 1).getContext('webgl2');
const lose = (gl) => gl.getExtension('WEBGL_lose_context').loseContext();

const SHAPES = { '2D': GL.TEXTURE_2D, '3D': GL.TEXTURE_3D, Cube: GL.TEXTURE_CUBE_MAP, '2DArray': GL.TEXTURE_2D_ARRAY };
const TEXELS = {
  '': [GL.RGBA8, GL.RGBA, GL.UNSIGNED_BYTE, new Uint8Array([90, 0, 0, 0])],
  i: [GL.RGBA8I, GL.RGBA_INTEGER, GL.BYTE, new Int8Array([90, 0, 0, 0])],
  u: [GL.RGBA8UI, GL.RGBA_INTEGER, GL.UNSIGNED_BYTE, new Uint8Array([90, 0, 0, 0])],
  Shadow: [GL.DEPTH_COMPONENT32F, GL.DEPTH_COMPONENT, GL.FLOAT, new Float32Array([0.75])],
};
export const SAMPLERS = Object.keys(SHAPES).flatMap((shape) =>
  [`sampler${shape}`, `isampler${shape}`, `usampler${shape}`].concat(shape === '3D' ? [] : `sampler${shape}Shadow`),
);

function link(gl, head, colour) {
  const program = gl.createProgram();
  for (const [type, text] of [
    [GL.VERTEX_SHADER, 'void main() { gl_Position = vec4(0, 0, 0, 1); gl_PointSize = 1.; }'],
    [GL.FRAGMENT_SHADER, `precision highp float; ${head} out vec4 colour; void main() { colour = ${colour}; }`],
  ]) {
    const shader = gl.createShader(type);
    gl.shaderSource(shader, `#version 300 es\n${text}`);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
  }
  gl.linkProgram(program);
  gl.useProgram(program);
  return (name) => gl.getUniformLocation(program, name);
}

function fill(gl, unit, target, kind) {
  const [internal, format, type, data] = TEXELS[kind];
  gl.activeTexture(GL.TEXTURE0 + unit);
  gl.bindTexture(target, gl.createTexture());
  for (const filter of [GL.TEXTURE_MIN_FILTER, GL.TEXTURE_MAG_FILTER]) gl.texParameteri(target, filter, GL.NEAREST);
  if (kind === 'Shadow') gl.texParameteri(target, GL.TEXTURE_COMPARE_MODE, GL.COMPARE_REF_TO_TEXTURE);
  if (target === GL.TEXTURE_2D) gl.texImage2D(target, 0, internal, 1, 1, 0, format, type, data);
  else if (target !== GL.TEXTURE_CUBE_MAP) gl.texImage3D(target, 0, internal, 1, 1, 1, 0, format, type, data);
  else
    for (let face = 0; face < 6; face++)
      gl.texImage2D(GL.TEXTURE_CUBE_MAP_POSITIVE_X + face, 0, internal, 1, 1, 0, format, type, data);
}

function draw(gl) {
  const pixel = new Uint8Array(4);
  gl.drawArrays(GL.POINTS, 0, 1);
  gl.readPixels(0, 0, 1, 1, GL.RGBA, GL.UNSIGNED_BYTE, pixel);
  return { pixel: [...pixel], error: gl.getError() };
}

/** Runs `setUp` on a ledger, and gives what `look` sees before a loss and after the restore. */
async function acrossLoss(setUp, look, first = context(), second = context()) {
  const ledger = new Ledger(first);
  ledger.adopt({});
  setUp(ledger.gl);
  const before = look(ledger.gl);
  lose(first);
  await ledger.restore(second, new AbortController().signal);
  const after = look(ledger.gl);
  lose(second);
  ledger.dispose();
  return { before, after };
}

/** Unit 0 holds another kind of texture, so a sampler that stays there draws the wrong colour or nothing. */
export function sample(type, form) {
  const [, prefix, shape, shadow = ''] = /^(.?)sampler(.+?)(Shadow)?$/.exec(type);
  const size = (shape === '2D' ? 2 : 3) + Boolean(shadow);
  const read = (at) => `vec4(texture(maps[${at}], vec${size}(.25))).r${prefix ? ' / 255.' : ''}`;
  return acrossLoss((gl) => {
    const at = link(
      gl,
      `uniform highp ${type} maps[2]; uniform samplerCube other; uniform sampler2D plain;`,
      `vec4(${read(0)}, ${read(1)}, texture(other, vec3(1)).r * texture(plain, vec2(0)).r, 1)`,
    );
    fill(gl, 0, GL.TEXTURE_2D, '');
    fill(gl, 1, GL.TEXTURE_CUBE_MAP, '');
    for (const unit of [2, 3]) fill(gl, unit, SHAPES[shape], prefix || shadow);
    gl.uniform1i(at('other'), 1);
    if (form === 'uniform1iv') gl.uniform1iv(at('maps'), [2, 3]);
    else for (const element of [0, 1]) gl.uniform1i(at(`maps[${element}]`), 2 + element);
  }, draw);
}

/** The calls that have more than one form, as text. */
function spy(gl, calls) {
  const described = {
    uniform: (_, ...values) => values.flatMap((it) => (it?.length ? [...it] : (it ?? []))),
    texParameter: (_, ...rest) => rest,
    samplerParameter: (_, ...rest) => rest,
    copyTex: (...args) => args,
    bufferData: (target) => target,
    framebufferRenderbuffer: (_, point) => point,
  };
  for (const method of Object.keys(GL.prototype)) {
    const describe = described[Object.keys(described).find((start) => method.startsWith(start))];
    if (!describe) continue;
    gl[method] = (...args) => {
      calls.add(`${method} ${describe(...args)}`);
      return GL.prototype[method].apply(gl, args);
    };
  }
  return gl;
}

export async function callsAcrossLoss() {
  const [made, replayed] = [new Set(), new Set()];
  const setUp = (gl) => {
    const at = link(
      gl,
      'uniform vec2 v[4]; uniform uvec3 u; uniform ivec4 i; uniform float f; uniform bool b[2]; uniform mat2x3 m[2]; uniform mat4 t;',
      'vec4(v[0] + v[1] + v[2] + v[3], u.x, i.x) * f * float(b[0] && b[1]) * t + vec4(m[0][0] + m[1][1], 1)',
    );
    gl.uniform2f(at('v'), 1, 2);
    gl.uniform2fv(at('v[2]'), [3, 4, 5, 6]);
    gl.uniform3ui(at('u'), 1, 2, 3);
    gl.uniform4iv(at('i'), [1, 2, 3, 4]);
    gl.uniform1f(at('f'), 0.25);
    gl.uniform1i(at('b[0]'), 1);
    gl.uniform1f(at('b[1]'), 0.5);
    gl.uniformMatrix2x3fv(at('m[1]'), true, [1, 2, 3, 4, 5, 6]);
    gl.uniformMatrix4fv(at('t'), true, [...Array(16).keys()]);
    for (const target of [GL.ARRAY_BUFFER, GL.ELEMENT_ARRAY_BUFFER, GL.UNIFORM_BUFFER, GL.PIXEL_PACK_BUFFER]) {
      gl.bindBuffer(target, gl.createBuffer());
      gl.bufferData(target, new Uint8Array(16), GL.STATIC_DRAW);
    }
    const sampler = gl.createSampler();
    gl.bindSampler(0, sampler);
    gl.samplerParameteri(sampler, GL.TEXTURE_MAX_LOD, 2.5);
    gl.samplerParameterf(sampler, GL.TEXTURE_MIN_LOD, 0.5);
    const [source, copy] = [gl.createTexture(), gl.createTexture()];
    gl.bindTexture(GL.TEXTURE_2D, source);
    gl.texStorage2D(GL.TEXTURE_2D, 1, GL.RGBA8, 2, 2);
    gl.bindFramebuffer(GL.FRAMEBUFFER, gl.createFramebuffer());
    gl.framebufferTexture2D(GL.FRAMEBUFFER, GL.COLOR_ATTACHMENT0, GL.TEXTURE_2D, source, 0);
    const depth = gl.createRenderbuffer();
    gl.bindRenderbuffer(GL.RENDERBUFFER, depth);
    gl.renderbufferStorage(GL.RENDERBUFFER, GL.DEPTH24_STENCIL8, 2, 2);
    gl.framebufferRenderbuffer(GL.FRAMEBUFFER, GL.DEPTH_STENCIL_ATTACHMENT, GL.RENDERBUFFER, depth);
    gl.bindTexture(GL.TEXTURE_2D, copy);
    gl.copyTexImage2D(GL.TEXTURE_2D, 0, GL.RGBA, 0, 0, 2, 2, 0);
    gl.texParameteri(GL.TEXTURE_2D, GL.TEXTURE_MAX_LOD, 2.5);
    gl.texParameterf(GL.TEXTURE_2D, GL.TEXTURE_MIN_LOD, 0.5);
  };
  const errors = await acrossLoss(setUp, (gl) => gl.getError(), spy(context(), made), spy(context(), replayed));
  return { made: [...made].sort(), replayed: [...replayed].sort(), errors };
}
