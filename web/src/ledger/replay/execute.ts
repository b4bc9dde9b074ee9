import type { Buffer } from '../state/buffer.ts';
import { viewAs } from '../webgl/formats.ts';
import { GL, invoke, send } from '../webgl/gl.ts';
import type { Command, DrawCommand, DrawTarget } from './commands.ts';
import { bindTexture, withFramebuffer } from './configure.ts';
import { writePixels } from './pixels.ts';
import type { Replay } from './replay.ts';

/** Draws come in runs, and are made by `DrawRun`. */
export function execute(replay: Replay, command: Exclude<Command, DrawCommand>): void {
  const { gl } = replay;
  if (command.texture) bindTexture(replay, command.texture);
  switch (command.kind) {
    case 'bufferData':
      onBuffer(replay, command.buffer, (target) =>
        invoke(gl, 'bufferData', [target, command.data?.value ?? command.size, command.usage]),
      );
      break;
    case 'bufferSubData':
      onBuffer(replay, command.buffer, (target) =>
        gl.bufferSubData(target, command.offset, command.data.value as Uint8Array),
      );
      break;
    case 'bufferCopy':
      onBuffer(replay, command.buffer, (target) => {
        gl.bufferData(target, command.size, command.usage);
        const { bands } = command;
        for (const [band, { value }] of bands.entries())
          gl.bufferSubData(target, band * bands[0].length, value as Uint8Array);
      });
      break;
    case 'copyBuffer': {
      const { source, destination, from, to, size } = command;
      const copy = (): void => gl.copyBufferSubData(GL.COPY_READ_BUFFER, GL.COPY_WRITE_BUFFER, from, to, size);
      onBuffer(replay, source, () => onBuffer(replay, destination, copy, GL.COPY_WRITE_BUFFER), GL.COPY_READ_BUFFER);
      break;
    }
    case 'readPixels':
      replay.setPixelStore(command.pack);
      withFramebuffer(replay, GL.READ_FRAMEBUFFER, command.source, () =>
        onBuffer(replay, command.buffer, () => send(gl, command.call), GL.PIXEL_PACK_BUFFER),
      );
      break;
    case 'allocateRenderbuffer':
      gl.bindRenderbuffer(GL.RENDERBUFFER, replay.real(command.renderbuffer));
      send(gl, command.call);
      break;
    case 'allocateTexture':
      for (const call of command.calls) send(gl, call);
      break;
    case 'uploadBytes':
      replay.setPixelStore(command.unpack);
      invoke(gl, command.call.method, [...command.call.args, viewAs(command.type, command.data.value as Uint8Array)]);
      break;
    case 'uploadImage': {
      const { method, args } = command.call;
      const { image } = command.data;
      replay.setPixelStore(command.unpack, command.spaces);
      // WebGL 1 takes the size from the image.
      if (image) invoke(gl, method, [...(replay.webgl1 ? args.toSpliced(4, 2) : args), image]);
      break;
    }
    case 'uploadFromBuffer':
      replay.setPixelStore(command.unpack);
      gl.bindBuffer(GL.PIXEL_UNPACK_BUFFER, replay.real(command.buffer));
      send(gl, command.call);
      gl.bindBuffer(GL.PIXEL_UNPACK_BUFFER, null);
      break;
    case 'generateMipmap':
      bindTexture(replay, command.texture, command.parameters);
      if (!command.data?.usable) gl.generateMipmap(command.texture.target);
      else for (const [level, pixels] of command.data.levels) writePixels(replay, level, pixels);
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
    case 'pixels':
      writePixels(replay, command.subresource, command.pixels);
      break;
  }
}

function onTarget(replay: Replay, { settings, framebuffer }: DrawTarget, work: () => void): void {
  replay.setSettings(settings);
  withFramebuffer(replay, GL.DRAW_FRAMEBUFFER, framebuffer, work);
}

function onBuffer(replay: Replay, buffer: Buffer, work: (target: number) => void, target = buffer.target): void {
  replay.gl.bindBuffer(target, replay.real(buffer));
  work(target);
  replay.gl.bindBuffer(target, null);
}
