import { GL } from '../webgl/gl.ts';
import { Resource } from './resource.ts';

export class Query extends Resource<WebGLQuery> {
  target = 0;
  /** Its answer went with a context. */
  resultLost = false;

  constructor() {
    super('Query');
  }

  override suspend(): void {
    super.suspend();
    this.resultLost = this.bound;
  }

  /** An occlusion test that was lost says "visible", which can cost time but never hides anything. */
  get safeAnswer(): number {
    return this.target === GL.ANY_SAMPLES_PASSED || this.target === GL.ANY_SAMPLES_PASSED_CONSERVATIVE ? 1 : 0;
  }
}

export class Sync extends Resource<WebGLSync> {
  override bound = true;

  constructor() {
    super('Sync');
  }
}
