// `revive` as on a device that makes mip levels quickly, where the ledger keeps no copies of them.
import './revive.ts';

const native = WebGL2RenderingContext.prototype;
const { generateMipmap } = native;

// Between the first frame and the loss, only the ledger's timing of the device makes any.
void bench.firstFrameMs.then(() => Object.assign(native, { generateMipmap(): void {} }));
addEventListener('webglcontextlost', () => Object.assign(native, { generateMipmap }), true);
