// Fills WebGL 1 targets of every kind in a way that no recipe can repeat, so that only a read-back brings them back.
import { budget, setBudget } from '../../src/ledger/index.ts';
import { adopted, context, lose, program, sleep } from './webgl1-kit.js';

const GL = WebGLRenderingContext;
const [HALF, SRGB, INT_24_8] = [0x8d61, 0x8c42, 0x84fa];
const SIDE = 16;
const EXTENSIONS = [
  'OES_texture_float',
  'OES_texture_half_float',
  'EXT_sRGB',
  'WEBGL_depth_texture',
  'WEBGL_color_buffer_float',
  'EXT_color_buffer_half_float',
];
const VERTEX = `attribute vec2 corner; varying vec2 at;
void main() { at = corner * .5 + .5; gl_Position = vec4(corner, corner.x * .2 + corner.y * .11, 1.); }`;
const shader = (body) => `precision highp float; varying vec2 at;
uniform highp sampler2D map; uniform samplerCube cube; void main() { ${body} }`;

class App {
  constructor(gl) {
    this.gl = gl;
    for (const name of EXTENSIONS) gl.getExtension(name);
    gl.bindBuffer(GL.ARRAY_BUFFER, gl.createBuffer());
    gl.bufferData(GL.ARRAY_BUFFER, new Float32Array([-1, -1, 3, -1, -1, 3]), GL.STATIC_DRAW);
    gl.vertexAttribPointer(0, 2, GL.FLOAT, false, 0, 0);
    gl.enableVertexAttribArray(0);
    gl.disable(GL.DITHER);
    gl.pixelStorei(GL.PACK_ALIGNMENT, 8);
    this.programs = {};
    // A copy of a canvas that is not preserved has no recipe, and nor has what is drawn from it.
    this.source = this.texture(gl.getContextAttributes().alpha ? GL.RGBA : GL.RGB);
    this.draw('gl_FragColor = fract(vec4(at * 3.1, at.x * at.y * 7., at.x + .3));');
    gl.copyTexSubImage2D(GL.TEXTURE_2D, 0, 0, 0, 0, 0, SIDE, SIDE);
  }

  draw(body, [width, height] = [SIDE, SIDE]) {
    const { gl } = this;
    this.programs[body] ??= program(gl, VERTEX, shader(body));
    gl.useProgram(this.programs[body]);
    gl.viewport(0, 0, width, height);
    gl.drawArrays(GL.TRIANGLES, 0, 3);
  }

  texture(format, type = GL.UNSIGNED_BYTE, [width, height] = [SIDE, SIDE]) {
    const { gl } = this;
    const texture = gl.createTexture();
    gl.bindTexture(GL.TEXTURE_2D, texture);
    gl.texImage2D(GL.TEXTURE_2D, 0, format, width, height, 0, format, type, null);
    gl.texParameteri(GL.TEXTURE_2D, GL.TEXTURE_MAG_FILTER, GL.NEAREST);
    gl.texParameteri(GL.TEXTURE_2D, GL.TEXTURE_MIN_FILTER, GL.NEAREST);
    for (const wrap of width === SIDE ? [] : [GL.TEXTURE_WRAP_S, GL.TEXTURE_WRAP_T])
      gl.texParameteri(GL.TEXTURE_2D, wrap, GL.CLAMP_TO_EDGE);
    return texture;
  }

  target(texture, face = GL.TEXTURE_2D) {
    const { gl } = this;
    const framebuffer = gl.createFramebuffer();
    gl.bindFramebuffer(GL.FRAMEBUFFER, framebuffer);
    gl.framebufferTexture2D(GL.FRAMEBUFFER, GL.COLOR_ATTACHMENT0, face, texture, 0);
    return framebuffer;
  }

  renderbuffer(format, point) {
    const { gl } = this;
    const renderbuffer = gl.createRenderbuffer();
    gl.bindRenderbuffer(GL.RENDERBUFFER, renderbuffer);
    gl.renderbufferStorage(GL.RENDERBUFFER, format, SIDE, SIDE);
    gl.framebufferRenderbuffer(GL.FRAMEBUFFER, point, GL.RENDERBUFFER, renderbuffer);
  }

  /** False if this browser cannot draw into what is bound. */
  paint(body = 'gl_FragColor = texture2D(map, at) * 1.3 - .1;', size) {
    if (this.gl.checkFramebufferStatus(GL.FRAMEBUFFER) !== GL.FRAMEBUFFER_COMPLETE) return false;
    this.gl.bindTexture(GL.TEXTURE_2D, this.source);
    this.draw(body, size);
    return true;
  }

  read(Type = Uint8Array, [width, height] = [SIDE, SIDE]) {
    const pixels = new Type((width + 1) * height * 4);
    this.gl.readPixels(0, 0, width, height, GL.RGBA, Type === Uint8Array ? GL.UNSIGNED_BYTE : GL.FLOAT, pixels);
    return pixels;
  }

  sampled(texture, body = 'gl_FragColor = texture2D(map, at);') {
    this.target(this.texture(GL.RGBA));
    this.gl.bindTexture(GL.TEXTURE_2D, texture);
    this.draw(body);
    return this.read();
  }
}

const reading = (app, framebuffer, Type, size) => () => {
  app.gl.bindFramebuffer(GL.FRAMEBUFFER, framebuffer);
  return app.read(Type, size);
};
const colourTexture = (format, type, Type, size) => (app) => {
  const framebuffer = app.target(app.texture(format, type, size));
  return app.paint(undefined, size) && reading(app, framebuffer, Type, size);
};
const colourRenderbuffer = (format, Type) => (app) => {
  const framebuffer = app.target(null);
  app.renderbuffer(format, GL.COLOR_ATTACHMENT0);
  return app.paint() && reading(app, framebuffer, Type);
};
const copiedInto = (format) => (app) => {
  app.target(app.source);
  const texture = app.texture(format);
  app.gl.copyTexImage2D(GL.TEXTURE_2D, 0, format, 0, 0, SIDE, SIDE, 0);
  return () => app.sampled(texture);
};
const HOLES = 'if (texture2D(map, at).r < .3) discard; gl_FragColor = vec4(1.);';
const depthTexture = (format, type, point) => (app) => {
  const { gl } = app;
  app.target(app.texture(GL.RGBA));
  const depth = app.texture(format, type);
  gl.framebufferTexture2D(GL.FRAMEBUFFER, point, GL.TEXTURE_2D, depth, 0);
  gl.enable(GL.DEPTH_TEST);
  const painted = app.paint(HOLES);
  gl.disable(GL.DEPTH_TEST);
  return (
    painted && (() => app.sampled(depth, 'gl_FragColor = fract(texture2D(map, at).r * vec4(.99, 9.9, 99.9, 999.9));'))
  );
};

/** Each fills something, and gives the function that reads it. */
const KINDS = {
  rgba: colourTexture(GL.RGBA),
  rgb: colourTexture(GL.RGB),
  rgba4: colourTexture(GL.RGBA, GL.UNSIGNED_SHORT_4_4_4_4),
  rgb565: colourTexture(GL.RGB, GL.UNSIGNED_SHORT_5_6_5),
  srgb: colourTexture(SRGB),
  float: colourTexture(GL.RGBA, GL.FLOAT, Float32Array),
  half: colourTexture(GL.RGBA, HALF, Float32Array),
  rgbFloat: colourTexture(GL.RGB, GL.FLOAT, Float32Array),
  rgbHalf: colourTexture(GL.RGB, HALF, Float32Array),
  twoBands: colourTexture(GL.RGBA, HALF, Float32Array, [401, 333]),
  rgba4Renderbuffer: colourRenderbuffer(GL.RGBA4),
  rgb565Renderbuffer: colourRenderbuffer(GL.RGB565),
  srgbRenderbuffer: colourRenderbuffer(0x8c43),
  floatRenderbuffer: colourRenderbuffer(0x8814, Float32Array),
  halfRenderbuffer: colourRenderbuffer(0x881a, Float32Array),
  alpha: copiedInto(GL.ALPHA),
  luminance: copiedInto(GL.LUMINANCE),
  luminanceAlpha: copiedInto(GL.LUMINANCE_ALPHA),
  depth16: depthTexture(GL.DEPTH_COMPONENT, GL.UNSIGNED_SHORT, GL.DEPTH_ATTACHMENT),
  depth24: depthTexture(GL.DEPTH_STENCIL, INT_24_8, GL.DEPTH_STENCIL_ATTACHMENT),
  stencil(app) {
    const { gl } = app;
    const framebuffer = app.target(app.texture(GL.RGBA));
    app.renderbuffer(GL.DEPTH_STENCIL, GL.DEPTH_STENCIL_ATTACHMENT);
    // In WebGL 1 this is another point, and leaves that one alone.
    gl.framebufferRenderbuffer(GL.FRAMEBUFFER, GL.DEPTH_ATTACHMENT, GL.RENDERBUFFER, null);
    gl.enable(GL.STENCIL_TEST);
    gl.stencilFunc(GL.ALWAYS, 0xa5, 0xff);
    gl.stencilOp(GL.KEEP, GL.KEEP, GL.REPLACE);
    app.paint(HOLES);
    gl.disable(GL.STENCIL_TEST);
    return () => {
      gl.bindFramebuffer(GL.FRAMEBUFFER, framebuffer);
      gl.enable(GL.STENCIL_TEST);
      gl.stencilFunc(GL.EQUAL, 0xa5, 0xff);
      app.draw('gl_FragColor = vec4(at, 0., 1.);');
      gl.disable(GL.STENCIL_TEST);
      return app.read();
    };
  },
  cubeWithMipmaps(app) {
    const { gl } = app;
    const cube = gl.createTexture();
    const faces = [0, 1, 2, 3, 4, 5].map((face) => GL.TEXTURE_CUBE_MAP_POSITIVE_X + face);
    gl.bindTexture(GL.TEXTURE_CUBE_MAP, cube);
    for (const face of faces) gl.texImage2D(face, 0, GL.RGBA, SIDE, SIDE, 0, GL.RGBA, GL.UNSIGNED_BYTE, null);
    for (const face of faces) app.target(cube, face) && app.paint();
    gl.generateMipmap(GL.TEXTURE_CUBE_MAP);
    return () => app.sampled(null, 'gl_FragColor = textureCube(cube, vec3(at * 4. - 2., .7));');
  },
};

async function acrossLoss(make, fill) {
  const ledger = adopted(make());
  const plain = make();
  const readers = await Promise.all([plain, ledger.gl].map(fill));
  do await sleep(20);
  while (!ledger.settled);
  const errors = [ledger.gl.getError()];
  lose(ledger.real);
  await sleep(0);
  await ledger.restore(make(), new AbortController().signal);
  const outcome = ledger.reportRollback() ? { rolledBack: true } : {};
  for (const [name, read] of Object.entries(readers[0])) {
    if (!read) continue;
    const [expected, actual] = [read(), readers[1][name]()];
    const failed = ledger.gl.getError();
    // A float cannot carry the last of 24 bits on every driver, which may tip a byte.
    const tolerance = Number(name === 'depth24');
    const wrong = expected.filter((value, at) => !(Math.abs(value - actual[at]) <= tolerance)).length;
    outcome[name] = new Set(expected).size < 8 ? 'blank' : failed ? 'lost' : wrong ? `${wrong} wrong` : 'same';
  }
  for (const gl of [plain, ledger.real]) lose(gl);
  ledger.dispose();
  return { outcome, errors };
}

export function everyKind(except) {
  return acrossLoss(
    () => context(SIDE, SIDE),
    (gl) => {
      const app = new App(gl);
      return Object.fromEntries(
        Object.entries(KINDS)
          .filter(([name]) => !except.includes(name))
          .map(([name, fill]) => [name, fill(app)]),
      );
    },
  );
}

export function preservedCanvas(alpha) {
  return acrossLoss(
    () => context(SIDE, SIDE, { alpha, preserveDrawingBuffer: true, antialias: true }),
    (gl) => {
      const app = new App(gl);
      for (let draws = 0; draws < 1100; draws++) app.paint();
      return { canvas: reading(app, null) };
    },
  );
}

/** A depth renderbuffer cannot be read. `recorded` says whether its draws have a recipe. */
export function depthRenderbuffer(recorded, frames = 1) {
  return acrossLoss(
    () => context(SIDE, SIDE),
    async (gl) => {
      const app = new App(gl);
      const framebuffer = app.target(app.texture(GL.RGBA));
      app.renderbuffer(GL.DEPTH_COMPONENT16, GL.DEPTH_ATTACHMENT);
      gl.enable(GL.DEPTH_TEST);
      for (let frame = 0; frame < frames; frame++) {
        app.paint(recorded ? 'if (at.x < .5) discard; gl_FragColor = vec4(1.);' : HOLES);
        await sleep(0);
      }
      const tested = () => {
        gl.bindFramebuffer(GL.FRAMEBUFFER, framebuffer);
        app.draw('gl_FragColor = vec4(at, 0., 1.);');
        return app.read();
      };
      return { tested };
    },
  );
}

/** A buffer cannot be read either. This one goes to disk, and is then written more than a chain of patches can hold. */
export function bufferFromDisk() {
  return acrossLoss(
    () => context(SIDE, SIDE),
    async (gl) => {
      const app = new App(gl);
      const data = new Float32Array(2 ** 18);
      data.set([-1, -1, 3, -1, -1, 3]);
      gl.bufferData(GL.ARRAY_BUFFER, data, GL.DYNAMIC_DRAW);
      setBudget(0);
      await budget().review();
      setBudget(2 ** 26);
      for (let write = 0; write < 40; write++) {
        gl.bufferSubData(GL.ARRAY_BUFFER, 32, data.subarray(0, 2 ** 17 + write));
        await sleep(5);
      }
      const drawn = () => {
        app.target(app.texture(GL.RGBA));
        app.draw('gl_FragColor = vec4(at, 0., 1.);');
        return app.read();
      };
      return { drawn };
    },
  );
}

/** Why a restore refuses a context that lacks an extension, when a half-float target and instancing are in use. */
export async function shortfall(lacking) {
  const ledger = adopted(context(SIDE, SIDE));
  const { gl } = ledger;
  const app = Object.assign(Object.create(App.prototype), { gl });
  gl.getExtension('OES_texture_half_float');
  gl.getExtension('ANGLE_instanced_arrays').vertexAttribDivisorANGLE(1, 1);
  gl.getExtension('OES_texture_float');
  app.target(app.texture(GL.RGBA, HALF));
  gl.clear(GL.COLOR_BUFFER_BIT);
  lose(ledger.real);
  const poorer = context(SIDE, SIDE);
  poorer.getExtension = (name) => (name === lacking ? null : GL.prototype.getExtension.call(poorer, name));
  const refusal = await ledger.restore(poorer, new AbortController().signal).catch((error) => error.message);
  lose(poorer);
  ledger.dispose();
  return refusal ?? null;
}

/** What the page can tell of a context, plain and on a ledger that has been through a restore. */
export async function identity() {
  const ledger = adopted(context(SIDE, SIDE));
  const pair = [context(SIDE, SIDE), ledger.gl];
  const refusals = pair.map((gl) => {
    const app = new App(gl);
    app.target(app.texture(GL.RGBA, GL.UNSIGNED_BYTE, [3, 5]));
    return [
      () => gl.bindBuffer(0x8a11, gl.createBuffer()),
      () => gl.bindTexture(0x806f, gl.createTexture()),
      () => gl.bindFramebuffer(0x8ca9, null),
      () => gl.enable(0x8c89),
      () => gl.pixelStorei(0x0cf2, 7),
      () => gl.texParameteri(GL.TEXTURE_2D, 0x813c, 1),
      () => gl.generateMipmap(GL.TEXTURE_2D),
      () => gl.framebufferTexture2D(GL.FRAMEBUFFER, GL.COLOR_ATTACHMENT0, GL.TEXTURE_2D, app.source, 1),
    ].map((call) => call() ?? gl.getError());
  });
  do await sleep(20);
  while (!ledger.settled);
  const errors = pair.map((gl) => gl.getError());
  lose(ledger.real);
  ledger.suspend();
  const versions = pair.map((gl) => gl.getParameter(GL.VERSION));
  await ledger.restore(context(SIDE, SIDE), new AbortController().signal);
  return pair.map((gl, at) => {
    const members = [];
    for (const name in gl) members.push(name);
    return {
      classes: [gl instanceof WebGLRenderingContext, gl instanceof WebGL2RenderingContext],
      members: members.sort(),
      version: versions[at],
      refusals: refusals[at],
      errors: [errors[at], gl.getError()],
      status: gl.checkFramebufferStatus(GL.FRAMEBUFFER),
    };
  });
}
