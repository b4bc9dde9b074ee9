// A run on another browser proves something only if that browser is what it is said to be.
import { expect, test } from 'vitest';
import { driverOf } from '../../../desktop/src/browser-command.ts';
import { ON_QT, useBrowser } from '../harness.ts';

const open = useBrowser();
const CLAIMS = {
  qt: { decoder: 'validating', gpu: 'in the app', angle: false, renderer: expect.stringMatching(/^llvmpipe/) },
  mesa: { decoder: 'passthrough', gpu: 'in a process', angle: true, renderer: expect.stringMatching(/llvmpipe.*ES 3/) },
  swiftshader: {
    decoder: 'passthrough',
    gpu: 'in a process',
    angle: true,
    renderer: expect.stringMatching(/SwiftShader/),
  },
};
const name = ON_QT ? 'qt' : driverOf({});

test.runIf(name in CLAIMS)(
  `${name} has the decoder, the driver and the place for the GPU that the docs give`,
  async () => {
    const { page, run } = await open({ script: '' });
    const renderer = await run<string>(`{
    const gl = document.createElement('canvas').getContext('webgl2');
    gl.getParameter(gl.getExtension('WEBGL_debug_renderer_info').UNMASKED_RENDERER_WEBGL);
  }`);
    const session = await page.context().browser().newBrowserCDPSession();
    const { passthroughCmdDecoder, inProcessGpu } = (await session.send('SystemInfo.getInfo')).gpu.auxAttributes;
    expect({
      decoder: passthroughCmdDecoder ? 'passthrough' : 'validating',
      gpu: inProcessGpu ? 'in the app' : 'in a process',
      angle: renderer.startsWith('ANGLE'),
      renderer,
    }).toEqual(CLAIMS[name]);
  },
);
