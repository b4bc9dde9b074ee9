// The example's recipe, with its clock held.
import { revive } from 'scenerevive/webgl2';
// @ts-expect-error: the example is plain JavaScript.
import { webgl2 } from '../../../examples/webgl2/recipe.js';
import { timeRawView } from './raw-view.ts';
import { container } from './stopwatch.ts';

revive({ ...webgl2, container, frameloop: 'demand', draw: (gpu, made) => webgl2.draw(gpu, made, 0) });
timeRawView();
