// Makes the same random, valid calls on a plain context and on a ledger's, and loses only the ledger's.
import { Ledger } from '../../src/ledger/index.ts';

const GL = WebGL2RenderingContext;
const SIDE = 16;
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

const VERTEX = `#version 300 es
in vec2 corner; in vec4 tint; uniform mat3 place; uniform float depth; out vec2 at; out vec4 shade;
void main() { at = corner * .5 + .5; shade = tint; gl_Position = vec4((place * vec3(corner, 1.)).xy, depth, 1.); }`;
const fragment = (salt) => `#version 300 es
precision highp float; in vec2 at; in vec4 shade; out vec4 colour;
uniform sampler2D flat2D; uniform highp sampler2DArray layers; uniform samplerCube cube; uniform vec4 weights[3];
layout(std140) uniform Extra { vec4 extra; };
void main() { colour = fract(shade + extra + ${salt.toFixed(2)} + texture(flat2D, at * 2.) * weights[0]
  + texture(layers, vec3(at, at.x * 2.)) * weights[1] + texture(cube, vec3(at - .5, .4 - at.y)) * weights[2]); }`;
const SHOW = (type, where) => `#version 300 es
precision highp float; in vec2 at; out vec4 colour; uniform highp ${type} shown;
void main() { colour = fract(texture(shown, ${where}) * .75 + textureLod(shown, ${where}, 2.) * .2); }`;

const TEXTURES = [
  { target: GL.TEXTURE_2D, storage: GL.RGBA8, format: GL.RGBA },
  { target: GL.TEXTURE_2D, storage: GL.SRGB8_ALPHA8, format: GL.RGBA },
  { target: GL.TEXTURE_2D, storage: GL.R8, format: GL.RED },
  { target: GL.TEXTURE_2D, storage: GL.RGBA16F, format: GL.RGBA, type: GL.FLOAT },
  { target: GL.TEXTURE_2D, format: GL.RGBA },
  { target: GL.TEXTURE_2D, format: GL.RGB },
  { target: GL.TEXTURE_2D_ARRAY, storage: GL.RGBA8, format: GL.RGBA, layers: 2 },
  { target: GL.TEXTURE_2D_ARRAY, storage: GL.RG8, format: GL.RG, layers: 2 },
  { target: GL.TEXTURE_CUBE_MAP, storage: GL.RGBA8, format: GL.RGBA, layers: 6 },
  { target: GL.TEXTURE_CUBE_MAP, format: GL.RGBA, layers: 6 },
  // No draw touches these, so a restore may leave them out.
  { target: GL.TEXTURE_2D, storage: GL.RGBA8, format: GL.RGBA, spare: true },
  { target: GL.TEXTURE_CUBE_MAP, format: GL.RGBA, layers: 6, spare: true },
];
// The first triangle covers the viewport. An edge inside a pixel would show that samples come back resolved.
const CORNERS = new Float32Array([-1, -1, 3, -1, -1, 3, 3, 3]);
const UNITS = { [GL.TEXTURE_2D]: 1, [GL.TEXTURE_2D_ARRAY]: 2, [GL.TEXTURE_CUBE_MAP]: 3 };

class Random {
  constructor(seed) {
    this.state = seed * 2654435761 + 1;
  }
  random() {
    this.state = (Math.imul(this.state, 1664525) + 1013904223) >>> 0;
    return (this.state >>> 8) / 2 ** 24;
  }
  below = (count) => Math.floor(this.random() * count);
  pick = (list) => list[this.below(list.length)];
  fractions = (count) => Array.from({ length: count }, () => this.below(9) / 8);
}

/** An app that does whatever its seed says. Two with one seed make the same calls. */
class App extends Random {
  constructor(gl, seed) {
    super(seed);
    this.gl = gl;
    this.canvasUploads = 0;
    this.bytes = new Uint8Array(8192);
    this.floats = new Float32Array(8192);
    this.pen = new OffscreenCanvas(SIDE, SIDE).getContext('2d');
    gl.getExtension('EXT_color_buffer_float');
    this.textures = TEXTURES.map((kind) => this.makeTexture(kind));
    this.buffers = [GL.ARRAY_BUFFER, GL.ARRAY_BUFFER, GL.UNIFORM_BUFFER].map((target, at) => {
      const buffer = gl.createBuffer();
      gl.bindBuffer(target, buffer);
      gl.bufferData(target, at ? this.noise(this.floats).subarray(0, 16) : CORNERS, GL.DYNAMIC_DRAW);
      return buffer;
    });
    gl.bindBufferBase(GL.UNIFORM_BUFFER, 2, this.buffers[2]);
    this.layouts = [this.makeLayout(), this.makeLayout()];
    this.programs = [this.makeProgram()];
    this.single = this.makeFramebuffer(0);
    this.multi = this.makeFramebuffer(4);
    this.reader = gl.createFramebuffer();
    this.sampler = gl.createSampler();
    gl.samplerParameteri(this.sampler, GL.TEXTURE_MIN_FILTER, GL.NEAREST);
  }

  /** The same array every time, as an app with a scratch array would. */
  noise(array) {
    const [step, scale] = [this.below(200) + 7, array === this.floats ? 256 : 1];
    for (let at = 0; at < array.length; at++) array[at] = ((at * step) % 251) / scale;
    return array;
  }

  rect() {
    if (this.random() < 0.4) return [0, 0, SIDE, SIDE];
    return [this.below(8), this.below(8), this.below(8) + 1, this.below(8) + 1];
  }

  makeTexture(kind) {
    const { gl } = this;
    const { target, storage, format, layers = 1 } = kind;
    const texture = { ...kind, layers, handle: gl.createTexture() };
    this.bind(texture);
    if (target === GL.TEXTURE_2D_ARRAY) gl.texStorage3D(target, 3, storage, SIDE, SIDE, layers);
    else if (storage) gl.texStorage2D(target, 3.5, storage, SIDE + 0.5, SIDE);
    else
      for (let face = 0; face < layers; face++)
        gl.texImage2D(this.face(texture, face), 0, format, SIDE, SIDE, 0, format, GL.UNSIGNED_BYTE, null);
    gl.generateMipmap(target);
    return texture;
  }
  face = ({ target }, layer) => (target === GL.TEXTURE_CUBE_MAP ? GL.TEXTURE_CUBE_MAP_POSITIVE_X + layer : target);

  bind({ target, handle }) {
    this.gl.activeTexture(GL.TEXTURE0 + UNITS[target]);
    this.gl.bindTexture(target, handle);
  }

  makeLayout() {
    const { gl } = this;
    const layout = gl.createVertexArray();
    gl.bindVertexArray(layout);
    for (const [index, size] of [
      [0, 2],
      [5, 4],
    ]) {
      gl.bindBuffer(GL.ARRAY_BUFFER, this.buffers[index && 1]);
      gl.vertexAttribPointer(index, size, GL.FLOAT, false, 0, 0);
      if (!index || this.below(2)) gl.enableVertexAttribArray(index);
    }
    gl.vertexAttribDivisor(5, this.below(2));
    const indices = gl.createBuffer();
    gl.bindBuffer(GL.ELEMENT_ARRAY_BUFFER, indices);
    gl.bufferData(GL.ELEMENT_ARRAY_BUFFER, new Uint8Array([0, 1, 2, 2, 1, 3]), GL.STATIC_DRAW);
    // A deleted buffer lives on in a vertex array that is not bound.
    gl.bindVertexArray(null);
    if (this.below(2)) gl.deleteBuffer(indices);
    return layout;
  }

  link(source) {
    const { gl } = this;
    const program = gl.createProgram();
    for (const [type, text] of [
      [GL.VERTEX_SHADER, VERTEX],
      [GL.FRAGMENT_SHADER, source],
    ]) {
      const shader = gl.createShader(type);
      gl.shaderSource(shader, text);
      gl.compileShader(shader);
      gl.attachShader(program, shader);
      gl.deleteShader(shader);
    }
    gl.bindAttribLocation(program, 0, 'corner');
    gl.bindAttribLocation(program, 5, 'tint');
    gl.linkProgram(program);
    gl.useProgram(program);
    gl.uniformMatrix3fv(gl.getUniformLocation(program, 'place'), false, [1, 0, 0, 0, 1, 0, 0, 0, 1]);
    return program;
  }

  makeProgram() {
    const { gl } = this;
    const handle = this.link(fragment(this.below(2) / 4));
    const at = (name) => gl.getUniformLocation(handle, name);
    for (const [unit, name] of ['flat2D', 'layers', 'cube'].entries()) gl.uniform1i(at(name), unit + 1);
    gl.uniformBlockBinding(handle, gl.getUniformBlockIndex(handle, 'Extra'), 2);
    gl.uniform4fv(at('weights'), this.fractions(12));
    return { handle, place: at('place'), depth: at('depth'), weights: at('weights[0]'), second: at('weights[1]') };
  }

  makeFramebuffer(samples) {
    const { gl } = this;
    const framebuffer = gl.createFramebuffer();
    gl.bindFramebuffer(GL.FRAMEBUFFER, framebuffer);
    const parts = [
      [GL.DEPTH24_STENCIL8, GL.DEPTH_STENCIL_ATTACHMENT],
      ...(samples ? [[GL.RGBA8, GL.COLOR_ATTACHMENT0]] : []),
    ];
    for (const [format, point] of parts) {
      const renderbuffer = gl.createRenderbuffer();
      gl.bindRenderbuffer(GL.RENDERBUFFER, renderbuffer);
      gl.renderbufferStorageMultisample(GL.RENDERBUFFER, samples, format, SIDE, SIDE);
      gl.framebufferRenderbuffer(GL.FRAMEBUFFER, point, GL.RENDERBUFFER, renderbuffer);
    }
    return framebuffer;
  }

  attach(binding, framebuffer, texture) {
    const { gl } = this;
    const layer = this.below(texture.layers);
    gl.bindFramebuffer(binding, framebuffer);
    if (texture.target === GL.TEXTURE_2D_ARRAY)
      gl.framebufferTextureLayer(binding, GL.COLOR_ATTACHMENT0, texture.handle, 0, layer);
    else gl.framebufferTexture2D(binding, GL.COLOR_ATTACHMENT0, this.face(texture, layer), texture.handle, 0);
  }

  /** Binds something to draw into, and says which texture that is. */
  aim() {
    if (this.random() < 0.25) return void this.gl.bindFramebuffer(GL.DRAW_FRAMEBUFFER, this.multi);
    const texture = this.pick(this.textures.filter((it) => !it.spare));
    this.attach(GL.DRAW_FRAMEBUFFER, this.single, texture);
    return texture;
  }

  steps = {
    upload: ({ gl } = this) => {
      const texture = this.pick(this.textures);
      const { target, format, type = GL.UNSIGNED_BYTE } = texture;
      const [x, y, width, height] = this.rect();
      const layer = this.below(texture.layers);
      const flat = target !== GL.TEXTURE_2D_ARRAY;
      this.bind(texture);
      const skips = this.below(2);
      gl.pixelStorei(GL.UNPACK_ALIGNMENT, this.pick([1, 2, 4, 8]));
      gl.pixelStorei(GL.UNPACK_ROW_LENGTH, skips * 21);
      gl.pixelStorei(GL.UNPACK_SKIP_PIXELS, skips * this.below(4));
      gl.pixelStorei(GL.UNPACK_SKIP_ROWS, skips * this.below(4));
      gl.pixelStorei(GL.UNPACK_IMAGE_HEIGHT, flat ? 0 : 20);
      gl.pixelStorei(GL.UNPACK_FLIP_Y_WEBGL, flat && this.below(2));
      gl.pixelStorei(GL.UNPACK_PREMULTIPLY_ALPHA_WEBGL, flat && this.below(2));
      const data = this.noise(type === GL.FLOAT ? this.floats : this.bytes);
      if (flat)
        gl.texSubImage2D(this.face(texture, layer), 0, x, y, width, height, format, type, data, this.below(3) * 4);
      else gl.texSubImage3D(target, 0, x, y, layer, width, height, 2 - layer, format, type, data);
    },
    uploadCanvas: ({ gl, pen } = this) => {
      // At a steady rate it would soon count as a video, whose earlier pictures are not kept.
      if (this.canvasUploads++ >= 2) return;
      pen.fillStyle = `rgb(${this.fractions(3).map((part) => part * 255)} )`;
      pen.fillRect(...this.rect());
      this.bind(this.textures[4]);
      for (const name of [GL.UNPACK_ROW_LENGTH, GL.UNPACK_SKIP_PIXELS, GL.UNPACK_SKIP_ROWS]) gl.pixelStorei(name, 0);
      gl.texImage2D(GL.TEXTURE_2D, 0, GL.RGBA, GL.RGBA, GL.UNSIGNED_BYTE, pen.canvas);
    },
    mipmap: () => {
      const texture = this.pick(this.textures);
      this.bind(texture);
      this.gl.generateMipmap(texture.target);
    },
    filter: () => {
      const texture = this.pick(this.textures);
      this.bind(texture);
      this.gl.texParameteri(
        texture.target,
        GL.TEXTURE_WRAP_S,
        this.pick([GL.REPEAT, GL.CLAMP_TO_EDGE, GL.MIRRORED_REPEAT]),
      );
      this.gl.bindSampler(1, this.pick([null, this.sampler]));
    },
    replaceTexture: () => {
      const at = this.below(TEXTURES.length);
      this.gl.deleteTexture(this.textures[at].handle);
      this.textures[at] = this.makeTexture(TEXTURES[at]);
    },
    replaceProgram: () => {
      if (this.below(3)) return;
      this.programs.push(this.makeProgram());
      if (this.programs.length > 2) this.gl.deleteProgram(this.programs.shift().handle);
    },
    writeBuffer: ({ gl } = this) => {
      const [from, to] = this.below(2) ? [1, 2] : [2, 1];
      gl.bindBuffer(GL.COPY_READ_BUFFER, this.buffers[from]);
      gl.bindBuffer(GL.COPY_WRITE_BUFFER, this.buffers[to]);
      if (this.below(3))
        gl.bufferSubData(GL.COPY_WRITE_BUFFER, this.below(3) * 4, this.noise(this.floats), this.below(9), 4);
      else gl.copyBufferSubData(GL.COPY_READ_BUFFER, GL.COPY_WRITE_BUFFER, 16, 0, 16);
    },
    setting: ({ gl } = this) => {
      const factor = () => this.pick([GL.ONE, GL.SRC_ALPHA, GL.ONE_MINUS_SRC_COLOR, GL.CONSTANT_COLOR]);
      const test = () => this.pick([GL.LESS, GL.GREATER, GL.EQUAL, GL.NOTEQUAL, GL.ALWAYS]);
      const capability = () => this.pick([GL.BLEND, GL.DEPTH_TEST, GL.STENCIL_TEST, GL.SCISSOR_TEST]);
      const choices = [
        () => gl.enable(capability()),
        () => gl.disable(capability()),
        () => gl.blendFunc(factor(), factor()),
        () => gl.blendFuncSeparate(factor(), factor(), factor(), factor()),
        () => gl.blendColor(...this.fractions(4)),
        () => gl.colorMask(true, this.random() < 0.7, true, true),
        () => gl.depthFunc(test()),
        () => gl.depthMask(this.random() < 0.7),
        () => gl.stencilFunc(test(), this.below(3), 255),
        () => gl.stencilOp(GL.KEEP, this.pick([GL.KEEP, GL.INVERT]), this.pick([GL.INCR, GL.REPLACE, GL.INVERT])),
        () => gl.stencilOpSeparate(GL.FRONT, GL.INCR_WRAP, GL.KEEP, GL.DECR_WRAP),
        () => gl.scissor(...this.rect()),
        () => gl.clearColor(...this.fractions(4)),
        () => gl.clearDepth(this.random()),
        () => gl.vertexAttrib4fv(5, this.noise(this.floats).subarray(1, 5)),
      ];
      for (const _ of [1, 2, 3]) this.pick(choices)();
    },
    present: ({ gl } = this) => {
      gl.bindFramebuffer(GL.DRAW_FRAMEBUFFER, null);
      gl.clear(GL.COLOR_BUFFER_BIT);
    },
    clear: ({ gl } = this) => {
      this.aim();
      if (this.below(3)) gl.clear((this.below(4) && GL.COLOR_BUFFER_BIT) | (this.below(2) && GL.DEPTH_BUFFER_BIT));
      else gl.clearBufferfi(GL.DEPTH_STENCIL, 0, this.random(), this.below(256));
    },
    draw: ({ gl } = this) => {
      const target = this.aim();
      for (const kind of Object.keys(UNITS))
        this.bind(this.pick(this.textures.filter((it) => it !== target && !it.spare && it.target === +kind)));
      const program = this.pick(this.programs);
      gl.useProgram(program.handle);
      if (this.below(2)) gl.uniform1f(program.depth, this.below(7) / 7 - 0.4);
      if (this.below(2)) gl.uniform4f(program.second, ...this.fractions(4));
      if (this.below(2)) gl.uniform4fv(program.weights, this.fractions(4));
      if (this.below(2))
        gl.uniformMatrix3fv(
          program.place,
          true,
          this.pick([
            [0, -1, 0, 1, 0, 0, 0, 0, 1],
            [-1, 0, 0, 0, 1, 0, 0, 0, 1],
          ]),
        );
      gl.viewport(...this.rect());
      gl.bindVertexArray(this.pick(this.layouts));
      if (this.below(2)) gl.drawElements(GL.TRIANGLES, 6, GL.UNSIGNED_BYTE, 0);
      else gl.drawArraysInstanced(GL.TRIANGLE_STRIP, 0, 4, 2);
    },
    resolve: ({ gl } = this) => {
      // Straight after a draw, SwiftShader resolves the whole target whatever the scissor, on a plain context too.
      gl.deleteSync(gl.fenceSync(GL.SYNC_GPU_COMMANDS_COMPLETE, 0));
      gl.finish();
      gl.bindFramebuffer(GL.READ_FRAMEBUFFER, this.multi);
      this.attach(GL.DRAW_FRAMEBUFFER, this.single, this.textures[0]);
      const mask = GL.COLOR_BUFFER_BIT | (this.below(2) && GL.DEPTH_BUFFER_BIT | GL.STENCIL_BUFFER_BIT);
      gl.blitFramebuffer(0, 0, SIDE, SIDE, 0, 0, SIDE, SIDE, mask, GL.NEAREST);
    },
    copy: ({ gl } = this) => {
      const [x, y, width, height] = this.rect();
      this.attach(GL.READ_FRAMEBUFFER, this.reader, this.pick([this.textures[0], this.textures[8]]));
      const texture = this.pick([this.textures[2], this.textures[4], this.textures[6]]);
      this.bind(texture);
      if (texture.layers > 1) gl.copyTexSubImage3D(texture.target, 0, x, y, 1, 0, 0, width, height);
      else if (texture.storage || this.below(2)) gl.copyTexSubImage2D(texture.target, 0, x, y, 0, 0, width, height);
      else gl.copyTexImage2D(texture.target, 0, GL.RGBA, 0, 0, SIDE, SIDE, 0);
    },
  };

  step() {
    const name = this.pick([...Object.keys(this.steps), 'draw', 'draw', 'draw', 'setting', 'upload']);
    this.steps[name]();
  }

  /** The state that can be asked for, with objects as their places in the app's lists. */
  describe() {
    const { gl } = this;
    const objects = [...this.textures, ...this.programs]
      .map(({ handle }) => handle)
      .concat(this.buffers, this.layouts, this.single, this.multi, this.reader, this.sampler);
    const plain = (value) =>
      ArrayBuffer.isView(value)
        ? [...value]
        : value instanceof Object && !Array.isArray(value)
          ? objects.indexOf(value)
          : value;
    const names =
      /^(BLEND($|_COLOR|_SRC|_DST)|(COLOR|DEPTH)_(WRITEMASK|CLEAR_VALUE)|DEPTH_(FUNC|TEST)|STENCIL_(FUNC|REF|TEST|FAIL|PASS|BACK_PASS)|SCISSOR_|VIEWPORT|UNPACK_|ACTIVE_TEXTURE|CURRENT_PROGRAM|TEXTURE_BINDING|(ARRAY_BUFFER|VERTEX_ARRAY|SAMPLER|\w+_FRAMEBUFFER|COPY_\w+|UNIFORM_BUFFER)_BINDING$)/;
    const state = Object.keys(GL)
      .filter((name) => names.test(name))
      .map((name) => [name, plain(gl.getParameter(GL[name]))]);
    const uniforms = this.programs.map(({ handle, ...at }) =>
      Object.values(at).map((location) => plain(gl.getUniform(handle, location))),
    );
    return {
      ...Object.fromEntries(state),
      uniforms,
      constant: plain(gl.getVertexAttrib(5, GL.CURRENT_VERTEX_ATTRIB)),
      error: gl.getError(),
    };
  }

  /** Draws once more on what is there, then shows every texture on the canvas and reads it. */
  show() {
    const { gl } = this;
    for (const name of ['draw', 'draw', 'resolve']) this.steps[name]();
    for (const capability of [GL.BLEND, GL.DEPTH_TEST, GL.STENCIL_TEST, GL.SCISSOR_TEST]) gl.disable(capability);
    gl.colorMask(true, true, true, true);
    gl.bindFramebuffer(GL.FRAMEBUFFER, null);
    gl.viewport(0, 0, SIDE * 2, SIDE);
    const shows = {
      [GL.TEXTURE_2D]: this.link(SHOW('sampler2D', 'at * vec2(2, 1)')),
      [GL.TEXTURE_2D_ARRAY]: this.link(SHOW('sampler2DArray', 'vec3(at * vec2(2, 1), floor(at.x * 2.))')),
      [GL.TEXTURE_CUBE_MAP]: this.link(SHOW('samplerCube', 'vec3(sin(at.x * 6.3), at.y * 4. - 2., cos(at.x * 6.3))')),
    };
    return this.textures.map((texture) => {
      const pixels = new Uint8Array(SIDE * SIDE * 8);
      gl.useProgram(shows[texture.target]);
      gl.uniform1i(gl.getUniformLocation(shows[texture.target], 'shown'), UNITS[texture.target]);
      this.bind(texture);
      gl.drawArrays(GL.TRIANGLE_STRIP, 0, 4);
      gl.readPixels(0, 0, SIDE * 2, SIDE, GL.RGBA, GL.UNSIGNED_BYTE, pixels);
      return pixels;
    });
  }
}

const context = () =>
  Object.assign(document.createElement('canvas'), { width: SIDE * 2, height: SIDE }).getContext('webgl2', {
    antialias: false,
  });
const lose = (gl) => gl?.getExtension('WEBGL_lose_context')?.loseContext();

export async function run(seed, steps) {
  const ledger = new Ledger(context());
  ledger.adopt({});
  const [plain, guarded] = [context(), ledger.gl].map((gl) => new App(gl, seed));
  const faults = new Random(seed + 1e6);
  const both = (count) => {
    for (let step = 0; step < count; step++) for (const app of [plain, guarded]) app.step();
  };
  let losses = 0;
  for (let done = 0; done < steps; done += 10) {
    both(10);
    await sleep(0);
    if (faults.random() < 0.12) while (!ledger.settled) await sleep(20);
    if (faults.random() > 0.2 && done + 10 < steps) continue;
    losses++;
    // Calls go on before the loss is known, and after.
    lose(ledger.real);
    both(faults.below(6));
    await sleep(0);
    ledger.suspend();
    both(faults.below(6));
    await sleep(0);
    await ledger.restore(context(), new AbortController().signal);
  }
  const states = [plain, guarded].map((app) => app.describe());
  const [expected, actual] = [plain, guarded].map((app) => app.show());
  const { lostContent } = ledger;
  const wrong = expected.flatMap((pixels, texture) =>
    pixels.some((byte, at) => byte !== actual[texture][at]) ? [texture] : [],
  );
  const errors = [plain, guarded].map(({ gl }) => gl.getError());
  for (const gl of [plain.gl, ledger.real]) lose(gl);
  ledger.dispose();
  return {
    seed,
    losses,
    lostContent,
    wrong,
    errors,
    states,
    colours: new Set(expected.flatMap((pixels) => [...pixels])).size,
  };
}
