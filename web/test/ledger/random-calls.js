// Makes the same random calls on a plain context and on a ledger's, and loses only the ledger's.
import { Ledger } from '../../src/ledger/index.ts';
import { invalidCalls } from './invalid-calls.js';
import { sleep, steppedVideo } from './raw-page.js';

const GL = WebGL2RenderingContext;
const SIDE = 16;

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

const CAPTURE = `#version 300 es
uniform float salt; out vec4 shade;
void main() { shade = fract(vec4(.125, .25, .375, .5) * float(gl_VertexID + 1) + salt); }`;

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
  constructor(gl, seed, video) {
    super(seed);
    this.gl = gl;
    this.video = video;
    this.glyphs = glyphCanvas();
    this.sourceUploads = { canvas: 0, glyphs: 0, video: 0 };
    this.errors = new Set();
    /** Each read's bytes, or 'failed' if the app could tell that it had none. */
    this.reads = [];
    this.fences = new Set();
    this.heap = new Uint8Array(4096);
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
    this.renderbuffers = [];
    this.single = this.makeFramebuffer(0);
    this.multi = this.makeFramebuffer(4);
    this.reader = gl.createFramebuffer();
    this.sampler = gl.createSampler();
    gl.samplerParameteri(this.sampler, GL.TEXTURE_MIN_FILTER, GL.NEAREST);
    this.capture = this.link('#version 300 es\nvoid main() {}', CAPTURE, ['shade']);
    this.transit = gl.createBuffer();
    gl.bindBuffer(GL.COPY_WRITE_BUFFER, this.transit);
    gl.bufferData(GL.COPY_WRITE_BUFFER, SIDE * SIDE * 4, GL.DYNAMIC_COPY);
    gl.bindBuffer(GL.COPY_WRITE_BUFFER, null);
    this.invalid = invalidCalls(this);
  }

  takeErrors() {
    const errors = [];
    for (let error = this.gl.getError(); error; error = this.gl.getError()) errors.push(error);
    return errors;
  }

  /** Makes a read that fills part of the heap, and notes what came of it. */
  readInto(id, read) {
    for (const error of this.takeErrors()) this.errors.add(error);
    read();
    this.reads[id] = this.takeErrors().length ? 'failed' : this.heap.subarray(64, 128).join();
  }

  /** It uses no random number, since a fence passes later on one context than on the other. */
  pollFences() {
    const { gl } = this;
    for (const read of this.fences) {
      const status = gl.clientWaitSync(read.sync, 0, 0);
      if (status === GL.TIMEOUT_EXPIRED) continue;
      this.fences.delete(read);
      gl.bindBuffer(GL.PIXEL_PACK_BUFFER, read.buffer);
      // As three.js does, it takes a fence that has passed for proof, and asks for no error.
      if (status !== GL.WAIT_FAILED) gl.getBufferSubData(GL.PIXEL_PACK_BUFFER, 0, this.heap, 64, 64);
      this.reads[read.id] = status === GL.WAIT_FAILED ? 'failed' : this.heap.subarray(64, 128).join();
      gl.deleteBuffer(read.buffer);
      gl.deleteSync(read.sync);
    }
  }

  /** The validating decoder takes a texture for incomplete if its levels were given one format by different calls. */
  redefine(call) {
    call();
    this.gl.generateMipmap(GL.TEXTURE_2D);
  }

  unpackTightly() {
    const names = ['ROW_LENGTH', 'SKIP_PIXELS', 'SKIP_ROWS', 'IMAGE_HEIGHT', 'FLIP_Y_WEBGL', 'PREMULTIPLY_ALPHA_WEBGL'];
    for (const name of names) this.gl.pixelStorei(GL[`UNPACK_${name}`], 0);
    this.gl.pixelStorei(GL.UNPACK_ALIGNMENT, 4);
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

  link(source, vertex = VERTEX, varyings = []) {
    const { gl } = this;
    const program = gl.createProgram();
    for (const [type, text] of [
      [GL.VERTEX_SHADER, vertex],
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
    gl.transformFeedbackVaryings(program, varyings, GL.INTERLEAVED_ATTRIBS);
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
      this.renderbuffers.push(renderbuffer);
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
    uploadSource: ({ gl, pen } = this) => {
      const kind = this.pick(['canvas', 'video', 'video', 'glyphs']);
      // At a steady rate a canvas would soon count as a stream, whose earlier pictures are not kept.
      if (this.sourceUploads[kind]++ >= { canvas: 2, video: 3, glyphs: 1 }[kind]) return;
      pen.fillStyle = `rgb(${this.fractions(3).map((part) => part * 255)} )`;
      pen.fillRect(...this.rect());
      this.bind(this.textures[{ canvas: 4, video: this.pick([0, 10]), glyphs: 10 }[kind]]);
      this.unpackTightly();
      gl.pixelStorei(GL.UNPACK_FLIP_Y_WEBGL, this.below(2));
      if (kind === 'canvas')
        this.redefine(() => gl.texImage2D(GL.TEXTURE_2D, 0, GL.RGBA, GL.RGBA, GL.UNSIGNED_BYTE, pen.canvas));
      else
        gl.texSubImage2D(
          GL.TEXTURE_2D,
          0,
          0,
          0,
          GL.RGBA,
          GL.UNSIGNED_BYTE,
          kind === 'video' ? this.video : this.glyphs.canvas,
        );
    },
    invalid: () => {
      for (const _ of [1, 2, 3]) this.pick(Object.values(this.invalid))();
    },
    read: ({ gl } = this) => {
      this.attach(GL.READ_FRAMEBUFFER, this.reader, this.pick([this.textures[0], this.textures[8]]));
      const args = [this.below(8), this.below(8), 4, 4, GL.RGBA, GL.UNSIGNED_BYTE];
      const id = this.reads.push('pending') - 1;
      if (this.below(2)) return this.readInto(id, () => gl.readPixels(...args, this.heap, 64));
      const buffer = gl.createBuffer();
      gl.bindBuffer(GL.PIXEL_PACK_BUFFER, buffer);
      gl.bufferData(GL.PIXEL_PACK_BUFFER, 64, GL.STREAM_READ);
      gl.readPixels(...args, 0);
      gl.bindBuffer(GL.PIXEL_PACK_BUFFER, null);
      this.fences.add({ id, buffer, sync: gl.fenceSync(GL.SYNC_GPU_COMMANDS_COMPLETE, 0) });
      gl.flush();
    },
    uploadFromHeap: ({ gl } = this) => {
      this.bind(this.textures[0]);
      this.unpackTightly();
      this.noise(this.heap.subarray(1024));
      gl.texSubImage2D(GL.TEXTURE_2D, 0, 0, 0, 8, 8, GL.RGBA, GL.UNSIGNED_BYTE, this.heap, 1024);
    },
    throughBuffer: ({ gl } = this) => {
      const [x, y, width, height] = this.rect();
      this.attach(GL.READ_FRAMEBUFFER, this.reader, this.textures[8]);
      gl.bindBuffer(GL.PIXEL_PACK_BUFFER, this.transit);
      gl.readPixels(x, y, width, height, GL.RGBA, GL.UNSIGNED_BYTE, 0);
      gl.bindBuffer(GL.PIXEL_PACK_BUFFER, null);
      this.bind(this.textures[0]);
      this.unpackTightly();
      gl.bindBuffer(GL.PIXEL_UNPACK_BUFFER, this.transit);
      gl.texSubImage2D(GL.TEXTURE_2D, 0, y, x, height, width, GL.RGBA, GL.UNSIGNED_BYTE, 0);
      gl.bindBuffer(GL.PIXEL_UNPACK_BUFFER, null);
    },
    feedback: ({ gl } = this) => {
      gl.bindVertexArray(null);
      gl.bindFramebuffer(GL.DRAW_FRAMEBUFFER, null);
      gl.useProgram(this.capture);
      gl.bindBufferRange(GL.TRANSFORM_FEEDBACK_BUFFER, 0, this.transit, 0, 64);
      gl.enable(GL.RASTERIZER_DISCARD);
      gl.beginTransformFeedback(GL.POINTS);
      // The buffer has room for four points, and a draw that would overflow it is refused.
      for (const count of [1, this.below(5), 1]) {
        gl.uniform1f(gl.getUniformLocation(this.capture, 'salt'), this.below(8) / 8);
        gl.drawArrays(GL.POINTS, 0, count);
      }
      gl.endTransformFeedback();
      gl.disable(GL.RASTERIZER_DISCARD);
      gl.bindBufferBase(GL.TRANSFORM_FEEDBACK_BUFFER, 0, null);
      gl.bindBuffer(GL.COPY_READ_BUFFER, this.transit);
      gl.bindBuffer(GL.COPY_WRITE_BUFFER, this.buffers[1]);
      gl.copyBufferSubData(GL.COPY_READ_BUFFER, GL.COPY_WRITE_BUFFER, 0, 0, 32);
      gl.bindBuffer(GL.COPY_READ_BUFFER, null);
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
      else this.redefine(() => gl.copyTexImage2D(texture.target, 0, GL.RGBA, 0, 0, SIDE, SIDE, 0));
    },
  };

  step() {
    const name = this.pick([...Object.keys(this.steps), 'draw', 'draw', 'draw', 'setting', 'upload', 'read']);
    this.steps[name]();
  }

  /** The state that can be asked for, with objects as their places in the app's lists. */
  describe() {
    const { gl } = this;
    const objects = [...this.textures, ...this.programs]
      .map(({ handle }) => handle)
      .concat(this.buffers, this.renderbuffers, this.layouts, this.single, this.multi, this.reader, this.sampler);
    const plain = (value) =>
      ArrayBuffer.isView(value)
        ? [...value]
        : value instanceof Object && !Array.isArray(value)
          ? objects.indexOf(value)
          : value;
    const names =
      /^(BLEND($|_COLOR|_SRC|_DST)|(COLOR|DEPTH)_(WRITEMASK|CLEAR_VALUE)|DEPTH_(FUNC|TEST|RANGE)|CULL_FACE|FRONT_FACE|LINE_WIDTH|BLEND_EQUATION|RENDERBUFFER_BINDING|TRANSFORM_FEEDBACK_(ACTIVE|PAUSED)|STENCIL_(FUNC|REF|TEST|FAIL|PASS|BACK_PASS)|SCISSOR_|VIEWPORT|UNPACK_|ACTIVE_TEXTURE|CURRENT_PROGRAM|TEXTURE_BINDING|(ARRAY_BUFFER|VERTEX_ARRAY|SAMPLER|\w+_FRAMEBUFFER|COPY_\w+|UNIFORM_BUFFER)_BINDING$)/;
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

const context = (attributes, width = SIDE * 2) =>
  Object.assign(document.createElement('canvas'), { width, height: SIDE }).getContext('webgl2', {
    antialias: false,
    ...attributes,
  });
const lose = (gl) => gl?.getExtension('WEBGL_lose_context')?.loseContext();

/** It has colour where its alpha is zero, as an atlas with a glyph in each channel has. */
function glyphCanvas() {
  const gl = context({ premultipliedAlpha: false, preserveDrawingBuffer: true }, SIDE);
  gl.enable(GL.SCISSOR_TEST);
  for (const alpha of [0, 1]) {
    gl.scissor(0, 0, SIDE >> alpha, SIDE >> alpha);
    gl.clearColor(0.2, 0.4, 0.6, alpha);
    gl.clear(GL.COLOR_BUFFER_BIT);
  }
  return gl;
}

/** `gl`, whose context can be set to go just before one of its next calls. */
function withFuse(ledger) {
  const fuse = { calls: Infinity };
  fuse.gl = new Proxy(ledger.gl, {
    get(gl, name) {
      if (!fuse.calls--) lose(ledger.real);
      return gl[name];
    },
  });
  return fuse;
}

export async function run(seed, steps) {
  const ledger = new Ledger(context());
  ledger.adopt({});
  const fuse = withFuse(ledger);
  const video = await steppedVideo();
  const apps = [context(), fuse.gl].map((gl) => new App(gl, seed, video));
  const faults = new Random(seed + 1e6);
  const differentErrors = [];
  const notRefused = [];
  let losses = 0;

  /** A context that is lost raises no errors, and so they are compared only while it is not. */
  const onBoth = (name, work) => {
    const [expected, actual] = apps.map((app) => {
      work(app);
      const errors = new Set([...app.errors, ...app.takeErrors()]);
      app.errors.clear();
      return [...errors].sort().join();
    });
    if (ledger.real?.isContextLost() === false && expected !== actual)
      differentErrors.push(`${name}: ${expected} / ${actual}`);
    return expected;
  };
  const both = (count) =>
    onBoth('steps', (app) => {
      app.pollFences();
      for (let step = 0; step < count; step++) app.step();
    });
  const everyInvalidCall = () => {
    for (const name in apps[0].invalid) if (!onBoth(name, (app) => app.invalid[name]())) notRefused.push(name);
  };

  for (let done = 0; done < steps; done += 10) {
    const last = done + 10 >= steps;
    both(10);
    await (faults.below(3) ? sleep(0) : video.next());
    if (faults.random() < 0.12) while (!ledger.settled) await sleep(20);
    if (faults.random() > 0.2 && !last) continue;
    losses++;
    if (last && seed % 2) everyInvalidCall();
    // The loss comes in the middle of a frame. Calls go on before it is known, and after.
    fuse.calls = faults.below(40);
    while (fuse.calls >= 0) both(1);
    both(faults.below(6));
    await sleep(0);
    ledger.suspend();
    both(faults.below(6));
    if (last && !(seed % 2)) everyInvalidCall();
    await video.next();
    await ledger.restore(context(), new AbortController().signal);
  }
  onBoth('deleted objects', (app) => app.invalid.deleted());
  while (apps.some((app) => app.fences.size)) {
    await sleep(4);
    both(0);
  }
  const states = apps.map((app) => app.describe());
  const [expected, actual] = apps.map((app) => app.show());
  const { lostContent } = ledger;
  const wrong = expected.flatMap((pixels, texture) =>
    pixels.some((byte, at) => byte !== actual[texture][at]) ? [texture] : [],
  );
  const errors = apps.flatMap((app) => app.takeErrors());
  const reads = apps[1].reads.map((read, id) =>
    read === 'failed' ? read : read === apps[0].reads[id] ? 'right' : 'wrong',
  );
  for (const gl of [apps[0].gl, ledger.real, ...apps.map((app) => app.glyphs)]) lose(gl);
  ledger.dispose();
  video.remove();
  const colours = new Set(expected.flatMap((pixels) => [...pixels])).size;
  return { seed, losses, lostContent, wrong, errors, differentErrors, notRefused, reads, states, colours };
}
