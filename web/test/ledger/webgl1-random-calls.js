// As random-calls.js, with only what WebGL 1 and its extensions have.
import { adopted, context, lose, program, sleep } from './webgl1-kit.js';

const GL = WebGLRenderingContext;
const SIDE = 16;
const [HALF_FLOAT_OES, UNSIGNED_INT_24_8_WEBGL] = [0x8d61, 0x84fa];
const UNITS = { [GL.TEXTURE_2D]: 1, [GL.TEXTURE_CUBE_MAP]: 3 };

const VERTEX = `attribute vec2 corner; attribute vec4 tint; uniform mat3 place; uniform float depth; varying vec2 at; varying vec4 shade;
void main() { at = corner * .5 + .5; shade = tint; gl_Position = vec4((place * vec3(corner, 1.)).xy, depth, 1.); }`;
const fragment = (salt) => `#extension GL_EXT_draw_buffers : enable
precision highp float; varying vec2 at; varying vec4 shade; uniform sampler2D flat2D; uniform samplerCube cube; uniform vec4 weights[3];
void main() {
  vec4 colour = fract(shade + ${salt.toFixed(2)} + texture2D(flat2D, at * 2.) * weights[0] + textureCube(cube, vec3(at - .5, .4 - at.y)) * weights[1] + weights[2]);
  gl_FragData[0] = colour; gl_FragData[1] = colour.gbar;
}`;
const SHOW = (type, read, where) => `precision highp float; varying vec2 at; uniform ${type} shown;
void main() { gl_FragColor = fract(${read}(shown, ${where}) * .75 + ${read}(shown, ${where}, 2.) * .2); }`;

const flat = (format, more) => ({ target: GL.TEXTURE_2D, format, type: GL.UNSIGNED_BYTE, layers: 1, ...more });
const cube = (more) => flat(GL.RGBA, { target: GL.TEXTURE_CUBE_MAP, layers: 6, mipmapped: true, ...more });
const TEXTURES = [
  flat(GL.RGBA, { drawn: true, mipmapped: true }),
  flat(GL.RGBA, { drawn: true }),
  flat(GL.RGB, { drawn: true, mipmapped: true }),
  flat(GL.LUMINANCE_ALPHA),
  flat(GL.ALPHA, { mipmapped: true }),
  flat(GL.RGBA, { type: HALF_FLOAT_OES, drawn: true }),
  flat(GL.RGB, { type: GL.FLOAT }),
  flat(GL.RGBA, { type: GL.UNSIGNED_SHORT_4_4_4_4 }),
  cube({ drawn: true }),
  cube({ drawn: true }),
  // No draw touches these, so a restore may leave them out.
  flat(GL.RGBA, { mipmapped: true, spare: true }),
  cube({ spare: true }),
];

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

class App extends Random {
  constructor(gl, seed) {
    super(seed);
    this.gl = gl;
    this.canvasUploads = 0;
    this.pen = new OffscreenCanvas(SIDE, SIDE).getContext('2d');
    this.arrays = {
      [GL.UNSIGNED_BYTE]: new Uint8Array(2048),
      [GL.UNSIGNED_SHORT_4_4_4_4]: new Uint16Array(2048),
      [HALF_FLOAT_OES]: new Uint16Array(2048),
      [GL.FLOAT]: new Float32Array(2048),
    };
    for (const name of ['OES_texture_float', 'OES_texture_half_float', 'WEBGL_depth_texture']) gl.getExtension(name);
    this.layoutCalls = gl.getExtension('OES_vertex_array_object');
    this.instancing = gl.getExtension('ANGLE_instanced_arrays');
    this.drawBuffers = gl.getExtension('WEBGL_draw_buffers');
    this.textures = TEXTURES.map((kind) => this.makeTexture(kind));
    this.buffers = [[-1, -1, 3, -1, -1, 3, 3, 3], this.fractions(16)].map((data) => {
      const buffer = gl.createBuffer();
      gl.bindBuffer(GL.ARRAY_BUFFER, buffer);
      gl.bufferData(GL.ARRAY_BUFFER, new Float32Array(data), GL.DYNAMIC_DRAW);
      return buffer;
    });
    this.layouts = [this.layoutCalls.createVertexArrayOES(), null];
    for (const layout of this.layouts) this.fillLayout(layout);
    this.programs = [this.makeProgram()];
    this.framebuffers = [gl.createFramebuffer(), gl.createFramebuffer(), gl.createFramebuffer()];
    gl.bindFramebuffer(GL.FRAMEBUFFER, this.framebuffers[0]);
    const renderbuffer = gl.createRenderbuffer();
    gl.bindRenderbuffer(GL.RENDERBUFFER, renderbuffer);
    gl.renderbufferStorage(GL.RENDERBUFFER, GL.DEPTH_STENCIL, SIDE, SIDE);
    gl.framebufferRenderbuffer(GL.FRAMEBUFFER, GL.DEPTH_STENCIL_ATTACHMENT, GL.RENDERBUFFER, renderbuffer);
    gl.bindFramebuffer(GL.FRAMEBUFFER, this.framebuffers[1]);
    const depth = this.makeTexture(flat(GL.DEPTH_STENCIL, { type: UNSIGNED_INT_24_8_WEBGL }));
    gl.framebufferTexture2D(GL.FRAMEBUFFER, GL.DEPTH_STENCIL_ATTACHMENT, GL.TEXTURE_2D, depth.handle, 0);
    gl.bindFramebuffer(GL.FRAMEBUFFER, this.framebuffers[2]);
    this.drawBuffers.drawBuffersWEBGL([GL.COLOR_ATTACHMENT0, GL.COLOR_ATTACHMENT0 + 1]);
  }

  /** The same array every time, as an app with a scratch array would. */
  noise(type) {
    const array = this.arrays[type];
    const step = this.below(200) + 7;
    const [scale, base] = { [GL.FLOAT]: [1 / 256, 0], [HALF_FLOAT_OES]: [16, 0x2c00] }[type] ?? [241, 0];
    for (let at = 0; at < array.length; at++) array[at] = base + ((at * step) % 251) * scale;
    return array;
  }

  rect() {
    if (this.random() < 0.4) return [0, 0, SIDE, SIDE];
    return [this.below(8), this.below(8), this.below(8) + 1, this.below(8) + 1];
  }

  face = ({ target }, layer) => (target === GL.TEXTURE_CUBE_MAP ? GL.TEXTURE_CUBE_MAP_POSITIVE_X + layer : target);

  bind({ target, handle }) {
    this.gl.activeTexture(GL.TEXTURE0 + UNITS[target]);
    this.gl.bindTexture(target, handle);
  }

  makeTexture(kind) {
    const { gl } = this;
    const { target, format, type, layers, mipmapped } = kind;
    const texture = { ...kind, handle: gl.createTexture() };
    this.bind(texture);
    for (let face = 0; face < layers; face++)
      gl.texImage2D(this.face(texture, face), 0, format, SIDE, SIDE, 0, format, type, null);
    if (mipmapped) gl.generateMipmap(target);
    else for (const name of [GL.TEXTURE_MIN_FILTER, GL.TEXTURE_MAG_FILTER]) gl.texParameteri(target, name, GL.NEAREST);
    return texture;
  }

  fillLayout(layout) {
    const { gl } = this;
    this.layoutCalls.bindVertexArrayOES(layout);
    for (const [index, size] of [
      [0, 2],
      [5, 4],
    ]) {
      gl.bindBuffer(GL.ARRAY_BUFFER, this.buffers[index && 1]);
      gl.vertexAttribPointer(index, size, GL.FLOAT, false, 0, 0);
      if (!index || this.below(2)) gl.enableVertexAttribArray(index);
    }
    this.instancing.vertexAttribDivisorANGLE(5, this.below(2));
    const indices = gl.createBuffer();
    gl.bindBuffer(GL.ELEMENT_ARRAY_BUFFER, indices);
    gl.bufferData(GL.ELEMENT_ARRAY_BUFFER, new Uint8Array([0, 1, 2, 2, 1, 3]), GL.STATIC_DRAW);
    // A deleted buffer lives on in a vertex array that is not bound.
    this.layoutCalls.bindVertexArrayOES(null);
    if (layout && this.below(2)) gl.deleteBuffer(indices);
  }

  link(source) {
    const handle = program(this.gl, VERTEX, source);
    this.gl.uniformMatrix3fv(this.gl.getUniformLocation(handle, 'place'), false, [1, 0, 0, 0, 1, 0, 0, 0, 1]);
    return handle;
  }

  makeProgram() {
    const { gl } = this;
    const handle = this.link(fragment(this.below(2) / 4));
    const at = (name) => gl.getUniformLocation(handle, name);
    gl.uniform1i(at('flat2D'), UNITS[GL.TEXTURE_2D]);
    gl.uniform1i(at('cube'), UNITS[GL.TEXTURE_CUBE_MAP]);
    gl.uniform4fv(at('weights'), this.fractions(12));
    return { handle, place: at('place'), depth: at('depth'), weights: at('weights[0]'), second: at('weights[1]') };
  }

  attach(framebuffer, ...textures) {
    this.gl.bindFramebuffer(GL.FRAMEBUFFER, framebuffer);
    for (const [index, texture] of textures.entries()) {
      const face = this.face(texture, this.below(texture.layers));
      this.gl.framebufferTexture2D(GL.FRAMEBUFFER, GL.COLOR_ATTACHMENT0 + index, face, texture.handle, 0);
    }
    return textures;
  }

  /** Binds something to draw into, and says which textures those are. */
  aim() {
    const at = this.below(3);
    const textures = at === 2 ? this.textures.slice(0, 2) : [this.pick(this.textures.filter((it) => it.drawn))];
    return this.attach(this.framebuffers[at], ...textures);
  }

  changeSetting({ gl } = this) {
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
      () => gl.vertexAttrib4fv(5, new Float32Array(this.fractions(4))),
    ];
    this.pick(choices)();
  }

  steps = {
    upload: ({ gl } = this) => {
      const texture = this.pick(this.textures);
      this.bind(texture);
      gl.pixelStorei(GL.UNPACK_ALIGNMENT, this.pick([1, 2, 4, 8]));
      gl.pixelStorei(GL.UNPACK_FLIP_Y_WEBGL, this.below(2));
      gl.pixelStorei(GL.UNPACK_PREMULTIPLY_ALPHA_WEBGL, this.below(2));
      const { format, type, layers } = texture;
      // WebGL 1 ignores the offset that WebGL 2 takes last.
      gl.texSubImage2D(this.face(texture, this.below(layers)), 0, ...this.rect(), format, type, this.noise(type), 4);
    },
    uploadCanvas: ({ gl, pen } = this) => {
      // At a steady rate it would soon count as a video, whose earlier pictures are not kept.
      if (this.canvasUploads++ >= 2) return;
      pen.fillStyle = `rgb(${this.fractions(3).map((part) => part * 255)} )`;
      pen.fillRect(...this.rect());
      this.bind(this.textures[1]);
      gl.texImage2D(GL.TEXTURE_2D, 0, GL.RGBA, GL.RGBA, GL.UNSIGNED_BYTE, pen.canvas);
    },
    mipmap: () => {
      const texture = this.pick(this.textures.filter((it) => it.mipmapped));
      this.bind(texture);
      this.gl.generateMipmap(texture.target);
    },
    filter: () => {
      const texture = this.pick(this.textures);
      this.bind(texture);
      const wrap = this.pick([GL.REPEAT, GL.CLAMP_TO_EDGE, GL.MIRRORED_REPEAT]);
      this.gl.texParameteri(texture.target, GL.TEXTURE_WRAP_S, wrap);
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
      gl.bindBuffer(GL.ARRAY_BUFFER, this.buffers[1]);
      gl.bufferSubData(GL.ARRAY_BUFFER, this.below(9) * 4, this.noise(GL.FLOAT).subarray(1, 7), 2);
    },
    setting: () => {
      for (const _ of [1, 2, 3]) this.changeSetting();
    },
    present: ({ gl } = this) => {
      gl.bindFramebuffer(GL.FRAMEBUFFER, null);
      gl.clear(GL.COLOR_BUFFER_BIT);
    },
    clear: ({ gl } = this) => {
      this.aim();
      const bits = [GL.COLOR_BUFFER_BIT, GL.DEPTH_BUFFER_BIT, GL.STENCIL_BUFFER_BIT];
      gl.clear(bits.reduce((mask, bit) => mask | (this.below(2) && bit), 0));
    },
    draw: ({ gl } = this) => {
      const targets = this.aim();
      for (const kind of Object.keys(UNITS))
        this.bind(this.pick(this.textures.filter((it) => !targets.includes(it) && !it.spare && it.target === +kind)));
      const { handle, depth, second, weights, place } = this.pick(this.programs);
      gl.useProgram(handle);
      // No two are alike, since the last bit of a depth may not survive a copy.
      gl.uniform1f(depth, this.random() * 1.8 - 0.9);
      if (this.below(2)) gl.uniform4f(second, ...this.fractions(4));
      if (this.below(2)) gl.uniform4fv(weights, this.fractions(8), 4);
      if (this.below(2)) gl.uniformMatrix3fv(place, false, [this.pick([1, -1]), 0, 0, 0, 1, 0, 0, 0, 1]);
      gl.viewport(...this.rect());
      this.layoutCalls.bindVertexArrayOES(this.pick(this.layouts));
      const form = this.below(3);
      if (form === 0) this.instancing.drawElementsInstancedANGLE(GL.TRIANGLES, 6, GL.UNSIGNED_BYTE, 0, 1);
      else if (form === 1) this.instancing.drawArraysInstancedANGLE(GL.TRIANGLE_STRIP, 0, 4, 2);
      else gl.drawArrays(GL.TRIANGLES, 0, 3);
    },
    copy: ({ gl } = this) => {
      const [x, y, width, height] = this.rect();
      this.attach(this.framebuffers[0], this.pick([this.textures[0], this.textures[8]]));
      const texture = this.textures[1 + this.below(4)];
      this.bind(texture);
      if (this.below(2)) gl.copyTexSubImage2D(GL.TEXTURE_2D, 0, x, y, 0, 0, width, height);
      else gl.copyTexImage2D(GL.TEXTURE_2D, 0, texture.format, 0, 0, SIDE, SIDE, 0);
    },
  };

  step() {
    this.steps[this.pick([...Object.keys(this.steps), 'draw', 'draw', 'draw', 'setting', 'upload'])]();
  }

  describe() {
    const handles = [...this.textures, ...this.programs].map(({ handle }) => handle);
    const objects = handles.concat(this.buffers, this.layouts, this.framebuffers);
    const plain = (value) =>
      ArrayBuffer.isView(value) || Array.isArray(value)
        ? [...value]
        : value instanceof Object
          ? objects.indexOf(value)
          : value;
    const names =
      /^(BLEND($|_COLOR|_SRC|_DST)|\w+_(WRITEMASK|CLEAR_VALUE|TEST|BINDING\w*)|(DEPTH|STENCIL)_(FUNC|REF|FAIL)|SCISSOR_BOX|VIEWPORT|UNPACK_|ACTIVE_TEXTURE|CURRENT_PROGRAM)/;
    const { gl } = this;
    const state = Object.keys(GL).filter((name) => names.test(name) && !name.includes('ATTRIB'));
    return {
      ...Object.fromEntries(state.map((name) => [name, plain(gl.getParameter(GL[name]))])),
      layout: plain(gl.getParameter(this.layoutCalls.VERTEX_ARRAY_BINDING_OES)),
      uniforms: this.programs.map(({ handle, ...at }) =>
        Object.values(at).map((it) => plain(gl.getUniform(handle, it))),
      ),
    };
  }

  /** Draws once more on what is there, then shows every texture on the canvas and reads it. */
  show() {
    const { gl } = this;
    for (const _ of [1, 2, 3]) this.steps.draw();
    for (const capability of [GL.BLEND, GL.DEPTH_TEST, GL.STENCIL_TEST, GL.SCISSOR_TEST]) gl.disable(capability);
    gl.colorMask(true, true, true, true);
    gl.bindFramebuffer(GL.FRAMEBUFFER, null);
    gl.viewport(0, 0, SIDE * 2, SIDE);
    const around = 'vec3(sin(at.x * 6.3), at.y * 4. - 2., cos(at.x * 6.3))';
    const shows = {
      [GL.TEXTURE_2D]: this.link(SHOW('sampler2D', 'texture2D', 'at * vec2(2, 1)')),
      [GL.TEXTURE_CUBE_MAP]: this.link(SHOW('samplerCube', 'textureCube', around)),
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

export async function run(seed, steps) {
  const fresh = () => context(SIDE * 2, SIDE);
  const ledger = adopted(fresh());
  const apps = [fresh(), ledger.gl].map((gl) => new App(gl, seed));
  const faults = new Random(seed + 1e6);
  const both = async (count) => {
    for (let step = 0; step < count; step++) for (const app of apps) app.step();
    await sleep(0);
  };
  for (let done = 10; done <= steps; done += 10) {
    await both(10);
    if (faults.random() < 0.12) while (!ledger.settled) await sleep(20);
    if (faults.random() > 0.2 && done < steps) continue;
    // Calls go on before the loss is known, and after.
    lose(ledger.real);
    await both(faults.below(6));
    ledger.suspend();
    await both(faults.below(6));
    await ledger.restore(fresh(), new AbortController().signal);
  }
  const states = apps.map((app) => app.describe());
  const [expected, actual] = apps.map((app) => app.show());
  const wrong = [...expected.keys()].filter((texture) => expected[texture].join() !== actual[texture].join());
  const errors = apps.map(({ gl }) => gl.getError());
  const { lostContent } = ledger;
  for (const gl of [apps[0].gl, ledger.real]) lose(gl);
  ledger.dispose();
  return { lostContent, wrong, errors, states, colours: new Set(expected.flatMap((pixels) => [...pixels])).size };
}
