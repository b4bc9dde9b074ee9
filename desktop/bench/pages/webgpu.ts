// The example's recipe, with its clock held.
import { revive } from 'scenerevive/webgpu';
// @ts-expect-error: the example is plain JavaScript.
import { webgpu } from '../../../examples/webgpu/recipe.js';
import { timeRawView } from './raw-view.ts';
import { container } from './stopwatch.ts';

revive({ ...webgpu, container, frameloop: 'demand', draw: (gpu, made) => webgpu.draw(gpu, made, 0) });
timeRawView();
