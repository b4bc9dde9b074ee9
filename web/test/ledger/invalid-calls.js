// Calls that WebGL refuses, for the app of random-calls.js. Each would spoil some state or content if it were replayed.
const GL = WebGL2RenderingContext;
const { TEXTURE_2D, RGBA, UNSIGNED_BYTE, COLOR_ATTACHMENT0, COLOR_BUFFER_BIT, FRAMEBUFFER, ARRAY_BUFFER } = GL;
const WRONG = 0x1234;

export function invalidCalls(app) {
  const { gl } = app;
  const bytes = new Uint8Array(4096).fill(201);
  const floats = new Float32Array(1024).fill(0.7);
  const at = (name) => {
    const { handle } = app.programs.at(-1);
    gl.useProgram(handle);
    return gl.getUniformLocation(handle, name);
  };
  /** 0 is immutable, 2 has one channel, 3 holds floats, 4 is mutable, 6 has layers and 9 is a mutable cube. */
  const on = (index) => {
    app.bind(app.textures[index]);
    app.unpackTightly();
    return app.textures[index].target;
  };
  const attached = (binding, index) => {
    app.attach(binding, binding === GL.READ_FRAMEBUFFER ? app.reader : app.single, app.textures[index]);
    gl.disable(GL.SCISSOR_TEST);
    return binding;
  };
  const layout = () => {
    gl.bindVertexArray(app.layouts[0]);
    gl.bindBuffer(ARRAY_BUFFER, app.buffers[1]);
    return 0;
  };
  const tints = () => {
    gl.bindBuffer(ARRAY_BUFFER, app.buffers[1]);
    return ARRAY_BUFFER;
  };
  const multi = () => {
    gl.bindFramebuffer(FRAMEBUFFER, app.multi);
    return FRAMEBUFFER;
  };
  const incomplete = (work) => () => {
    const small = gl.createRenderbuffer();
    gl.bindFramebuffer(FRAMEBUFFER, gl.createFramebuffer());
    gl.framebufferTexture2D(FRAMEBUFFER, COLOR_ATTACHMENT0, TEXTURE_2D, app.textures[4].handle, 0);
    gl.bindRenderbuffer(GL.RENDERBUFFER, small);
    gl.renderbufferStorage(GL.RENDERBUFFER, GL.DEPTH_COMPONENT16, 2, 2);
    gl.framebufferRenderbuffer(FRAMEBUFFER, GL.DEPTH_ATTACHMENT, GL.RENDERBUFFER, small);
    work();
    gl.bindFramebuffer(FRAMEBUFFER, null);
  };
  const capturing = (buffer, work) => () => {
    gl.bindBufferBase(GL.TRANSFORM_FEEDBACK_BUFFER, 0, buffer());
    work();
    gl.bindBufferBase(GL.TRANSFORM_FEEDBACK_BUFFER, 0, null);
  };
  const gone = { texture: gl.createTexture(), buffer: gl.createBuffer(), layout: gl.createVertexArray() };
  gl.deleteTexture(gone.texture);
  gl.deleteBuffer(gone.buffer);
  gl.deleteVertexArray(gone.layout);
  const unlinked = gl.createProgram();
  gl.linkProgram(unlinked);

  return {
    floatToSampler: () => gl.uniform1f(at('flat2D'), 0),
    noSuchUnit: () => gl.uniform1i(at('cube'), 9999),
    noSuchUnits: () => gl.uniform1iv(at('layers'), [-1]),
    intToFloat: () => gl.uniform1i(at('depth'), 1),
    tooNarrow: () => gl.uniform3f(at('weights[2]'), 1, 1, 1),
    arrayToSingle: () => gl.uniform1fv(at('depth'), [0.9, 0.8]),
    wrongMatrix: () => gl.uniformMatrix4fv(at('place'), false, floats.subarray(0, 16)),
    blockBinding: () => gl.uniformBlockBinding(app.programs.at(-1).handle, 0, 9999),
    unlinked: () => {
      at('depth');
      gl.useProgram(unlinked);
    },

    capability: () => gl.enable(TEXTURE_2D),
    blendFunc: () => gl.blendFunc(GL.ONE, WRONG),
    constantsMixed: () => gl.blendFunc(GL.CONSTANT_COLOR, GL.CONSTANT_ALPHA),
    blendEquation: () => {
      gl.blendEquation(GL.MAX);
      gl.blendEquation(WRONG);
    },
    depthFunc: () => gl.depthFunc(WRONG),
    depthRange: () => {
      gl.depthRange(0.125, 0.875);
      gl.depthRange(1, 0);
    },
    stencilFunc: () => gl.stencilFunc(WRONG, 1, 1),
    stencilOp: () => gl.stencilOp(GL.KEEP, WRONG, GL.KEEP),
    cullFace: () => {
      gl.cullFace(GL.FRONT);
      gl.cullFace(WRONG);
    },
    viewport: () => gl.viewport(0, 0, -1, 4),
    scissor: () => gl.scissor(0, 0, 4, -1),
    colourSpace: () => gl.pixelStorei(GL.UNPACK_COLORSPACE_CONVERSION_WEBGL, WRONG),
    shortAttribute: () => gl.vertexAttrib4fv(5, [1, 1]),

    filter: () => {
      gl.texParameteri(on(0), GL.TEXTURE_MAG_FILTER, GL.NEAREST);
      gl.texParameteri(TEXTURE_2D, GL.TEXTURE_MAG_FILTER, GL.REPEAT);
    },
    baseLevel: () => gl.texParameteri(on(4), GL.TEXTURE_BASE_LEVEL, -1),
    samplerFilter: () => gl.samplerParameteri(app.sampler, GL.TEXTURE_MIN_FILTER, WRONG),
    unit: () => gl.activeTexture(GL.TEXTURE0 + 250),
    faceAsTarget: () => {
      on(9);
      gl.bindTexture(GL.TEXTURE_CUBE_MAP_POSITIVE_X, null);
    },
    otherTarget: () => gl.bindTexture(TEXTURE_2D, app.textures[9].handle),
    deleted() {
      on(0);
      layout();
      gl.bindTexture(TEXTURE_2D, gone.texture);
      gl.bindBuffer(ARRAY_BUFFER, gone.buffer);
      gl.bindVertexArray(gone.layout);
    },

    shortImage: () => gl.texImage2D(on(4), 0, RGBA, 16, 16, 0, RGBA, UNSIGNED_BYTE, bytes.subarray(0, 9)),
    border: () => gl.texImage2D(on(4), 0, RGBA, 16, 16, 1, RGBA, UNSIGNED_BYTE, bytes),
    formats: () => gl.texImage2D(on(4), 0, GL.RGB, 16, 16, 0, RGBA, UNSIGNED_BYTE, bytes),
    hugeImage: () => gl.texImage2D(on(4), 0, RGBA, 60_000, 1, 0, RGBA, UNSIGNED_BYTE, null),
    immutable: () => gl.texImage2D(on(0), 0, RGBA, 16, 16, 0, RGBA, UNSIGNED_BYTE, bytes),
    emptyCanvas: () =>
      gl.texImage2D(on(4), 0, RGBA, RGBA, UNSIGNED_BYTE, Object.assign(document.createElement('canvas'), { width: 0 })),
    oblongFace: () => {
      on(9);
      gl.texImage2D(GL.TEXTURE_CUBE_MAP_POSITIVE_X, 0, RGBA, 16, 8, 0, RGBA, UNSIGNED_BYTE, bytes);
    },
    arrayType: () => gl.texSubImage2D(on(0), 0, 0, 0, 16, 16, RGBA, UNSIGNED_BYTE, floats),
    channels: () => gl.texSubImage2D(on(2), 0, 0, 0, 16, 16, RGBA, UNSIGNED_BYTE, bytes),
    bytesToFloats: () => gl.texSubImage2D(on(3), 0, 0, 0, 16, 16, RGBA, UNSIGNED_BYTE, bytes),
    outside: () => gl.texSubImage2D(on(0), 0, 9, 0, 8, 8, RGBA, UNSIGNED_BYTE, bytes),
    flippedLayers() {
      on(6);
      gl.pixelStorei(GL.UNPACK_FLIP_Y_WEBGL, 1);
      gl.texSubImage3D(GL.TEXTURE_2D_ARRAY, 0, 0, 0, 0, 16, 16, 2, RGBA, UNSIGNED_BYTE, bytes);
    },
    arrayWithBuffer() {
      gl.bindBuffer(GL.PIXEL_UNPACK_BUFFER, app.transit);
      gl.texSubImage2D(on(0), 0, 0, 0, 16, 16, RGBA, UNSIGNED_BYTE, bytes);
      gl.bindBuffer(GL.PIXEL_UNPACK_BUFFER, null);
    },
    unsizedStorage: () => gl.texStorage2D(on(4), 1, RGBA, 16, 16),
    compressed: () => gl.compressedTexImage2D(on(4), 0, WRONG, 16, 16, 0, bytes.subarray(0, 128)),

    usage: () => gl.bufferData(tints(), floats, WRONG),
    pastTheArray: () => gl.bufferData(tints(), floats, GL.DYNAMIC_DRAW, 1020, 16),
    partPastTheArray: () => gl.bufferSubData(tints(), 0, floats, 1020, 8),
    overlappingCopy() {
      gl.bindBuffer(GL.COPY_READ_BUFFER, app.buffers[1]);
      gl.copyBufferSubData(GL.COPY_READ_BUFFER, tints(), 0, 4, 32);
    },
    writeWhileCapturing: capturing(
      () => app.buffers[1],
      () => gl.bufferSubData(tints(), 0, floats, 0, 16),
    ),
    misalignedRange() {
      gl.bindBufferRange(GL.UNIFORM_BUFFER, 2, app.buffers[1], 1, 16);
      // Chromium reports the buffer as bound all the same.
      gl.bindBuffer(GL.UNIFORM_BUFFER, null);
    },
    pointerSize: () => gl.vertexAttribPointer(layout(), 5, GL.FLOAT, false, 0, 0),
    pointerOffset: () => gl.vertexAttribPointer(layout(), 2, GL.FLOAT, false, 0, 2),
    pointerStride: () => gl.vertexAttribPointer(layout(), 2, GL.FLOAT, false, 256, 0),
    floatsAsIntegers: () => gl.vertexAttribIPointer(layout(), 2, GL.FLOAT, 0, 0),
    noSuchAttribute: () => gl.enableVertexAttribArray(200),

    faceOfFlat: () =>
      gl.framebufferTexture2D(multi(), COLOR_ATTACHMENT0, GL.TEXTURE_CUBE_MAP_POSITIVE_X, app.textures[0].handle, 0),
    layerOfFlat: () => gl.framebufferTextureLayer(multi(), COLOR_ATTACHMENT0, app.textures[0].handle, 0, 0),
    framebufferTarget: () => {
      multi();
      gl.framebufferRenderbuffer(WRONG, COLOR_ATTACHMENT0, GL.RENDERBUFFER, null);
    },
    drawBuffers: () => {
      multi();
      gl.drawBuffers([GL.COLOR_ATTACHMENT1]);
    },
    readBuffer: () => {
      multi();
      gl.readBuffer(GL.BACK);
    },
    samples() {
      gl.bindRenderbuffer(GL.RENDERBUFFER, app.renderbuffers.at(-1));
      gl.renderbufferStorageMultisample(GL.RENDERBUFFER, 999, GL.RGBA8, 16, 16);
    },

    clearMask: () => {
      attached(GL.DRAW_FRAMEBUFFER, 0);
      gl.clear(COLOR_BUFFER_BIT | 1);
    },
    clearAsIntegers: () => {
      attached(GL.DRAW_FRAMEBUFFER, 4);
      gl.clearBufferiv(GL.COLOR, 0, [1, 2, 3, 4]);
    },
    clearIncomplete: incomplete(() => gl.clear(COLOR_BUFFER_BIT)),
    drawIncomplete: incomplete(() => {
      at('depth');
      layout();
      on(0);
      gl.drawArrays(GL.TRIANGLES, 0, 3);
    }),
    drawMode: () => {
      attached(GL.DRAW_FRAMEBUFFER, 4);
      on(0);
      gl.drawArrays(WRONG, 0, 3);
    },
    drawWhileCapturing: capturing(
      () => app.buffers[0],
      () => {
        attached(GL.DRAW_FRAMEBUFFER, 4);
        at('depth');
        layout();
        on(0);
        gl.drawArrays(GL.TRIANGLES, 0, 3);
      },
    ),
    blitFilter() {
      attached(GL.READ_FRAMEBUFFER, 0);
      attached(GL.DRAW_FRAMEBUFFER, 4);
      gl.blitFramebuffer(0, 0, 16, 16, 0, 0, 16, 16, COLOR_BUFFER_BIT, WRONG);
    },
    copyMoreChannels: () => {
      attached(GL.READ_FRAMEBUFFER, 2);
      gl.copyTexImage2D(on(4), 0, RGBA, 0, 0, 16, 16, 0);
    },
    copySamples: () => {
      multi();
      gl.copyTexSubImage2D(on(0), 0, 0, 0, 0, 0, 16, 16);
    },
    readAsFloats() {
      attached(GL.READ_FRAMEBUFFER, 0);
      gl.bindBuffer(GL.PIXEL_PACK_BUFFER, app.buffers[1]);
      gl.readPixels(0, 0, 2, 2, RGBA, GL.FLOAT, 0);
      gl.bindBuffer(GL.PIXEL_PACK_BUFFER, null);
    },
    feedbackWithNoBuffer: () => {
      gl.useProgram(app.capture);
      gl.beginTransformFeedback(GL.POINTS);
    },
  };
}
