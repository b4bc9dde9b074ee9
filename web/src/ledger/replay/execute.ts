import { TEXTURE_TARGETS } from '../state/texture.ts';
import { viewAs } from '../webgl/formats.ts';
import { GL, invoke, send } from '../webgl/gl.ts';
import type { Command, DrawCommand, DrawTarget } from './commands.ts';
import { applyLayout, bindTexture, setSamplerParameters, withFramebuffer } from './configure.ts';
import { writePixels } from './pixels.ts';
import { applyInputs } from './programs.ts';
import type { Replay } from './replay.ts';

export function execute(replay: Replay, command: Command): void {
  const { gl } = replay;
  if (command.texture) bindTexture(replay, command.texture);
  switch (command.kind) {
    case 'bufferData': {
      const { buffer, data, size, usage } = command;
      gl.bindBuffer(buffer.target, replay.real(buffer));
      invoke(gl, 'bufferData', [buffer.target, data?.array ?? size, usage]);
      gl.bindBuffer(buffer.target, null);
      break;
    }
    case 'allocateRenderbuffer':
      gl.bindRenderbuffer(GL.RENDERBUFFER, replay.real(command.renderbuffer));
      send(gl, command.call);
      break;
    case 'allocateTexture':
      for (const call of command.calls) send(gl, call);
      break;
    case 'uploadBytes':
      replay.setPixelStore(command.unpack);
      invoke(gl, command.call.method, [...command.call.args, viewAs(command.type, command.data.array as Uint8Array)]);
      break;
    case 'uploadImage':
      replay.setPixelStore(command.unpack, command.spaces);
      if (command.data.image) invoke(gl, command.call.method, [...command.call.args, command.data.image]);
      break;
    case 'uploadFromBuffer':
      replay.setPixelStore(command.unpack);
      gl.bindBuffer(GL.PIXEL_UNPACK_BUFFER, replay.real(command.buffer));
      send(gl, command.call);
      gl.bindBuffer(GL.PIXEL_UNPACK_BUFFER, null);
      break;
    case 'generateMipmap':
      bindTexture(replay, command.texture, command.parameters);
      gl.generateMipmap(command.texture.target);
      break;
    case 'clear':
      onTarget(replay, command.target, () => send(gl, command.call));
      break;
    case 'blit':
      onTarget(replay, command.target, () =>
        withFramebuffer(replay, GL.READ_FRAMEBUFFER, command.source, () => send(gl, command.call)),
      );
      break;
    case 'copyToTexture':
      withFramebuffer(replay, GL.READ_FRAMEBUFFER, command.source, () => {
        bindTexture(replay, command.destination);
        send(gl, command.call);
      });
      break;
    case 'draw':
      onTarget(replay, command.target, () => draw(replay, command));
      break;
    case 'pixels':
      if (command.pixels) writePixels(replay, command.subresource, command.pixels);
      break;
  }
}

function onTarget(replay: Replay, { settings, framebuffer }: DrawTarget, work: () => void): void {
  replay.setSettings(settings);
  withFramebuffer(replay, GL.DRAW_FRAMEBUFFER, framebuffer, work);
}

function draw(replay: Replay, { call, link, inputs, textures, uniformBuffers, layout }: DrawCommand): void {
  const { gl } = replay;
  const program = replay.use(link);
  if (!program) return;
  applyInputs(gl, program, inputs);
  for (const { unit, slot, texture, parameters, sampler, samplerParameters } of textures) {
    replay.activateUnit(unit);
    if (texture) bindTexture(replay, texture, parameters);
    else gl.bindTexture(TEXTURE_TARGETS[slot], null);
    if (sampler && samplerParameters) setSamplerParameters(replay, sampler, samplerParameters);
    gl.bindSampler(unit, replay.real(sampler));
  }
  replay.bindRanges(GL.UNIFORM_BUFFER, uniformBuffers);
  replay.withVertexArray(() => {
    applyLayout(replay, layout);
    send(gl, call);
  });
}
