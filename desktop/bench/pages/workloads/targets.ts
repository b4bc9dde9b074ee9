// Workloads that draw into textures which outlast the frame.
import {
  BufferAttribute,
  BufferGeometry,
  CircleGeometry,
  Group,
  HalfFloatType,
  LineBasicMaterial,
  LineSegments,
  Mesh,
  MeshBasicMaterial,
  StreamDrawUsage,
  WebGLRenderTarget,
} from 'three';
import { drawInto, panel, random, type Workload } from './workload.ts';

/** A drawing board: each frame adds brush marks to a 1024 x 1024 target that is never cleared. */
export const sketch: Workload = {
  usual: 8,
  unit: 'marks a frame',
  start(setup) {
    const paper = new WebGLRenderTarget(1024, 1024, { depthBuffer: false });
    const tip = new CircleGeometry(0.01, 8);
    const marks = Array.from({ length: setup.size }, () => new Mesh(tip, new MeshBasicMaterial()));
    const stroke = new Group().add(...marks);
    setup.scene.add(panel(paper.texture));
    return (frame) => {
      for (const { position, material } of marks) {
        position.set(random(), random(), 0);
        material.color.setHSL(frame / 200, 1, 0.5);
      }
      drawInto(setup, paper, stroke);
    };
  },
};

/** A cached map, drawn anew in every 20th frame. Its routes stream one after another through one 96 KB buffer. */
export const minimap: Workload = {
  usual: 30,
  unit: 'routes',
  start(setup) {
    const { renderer, scene, size } = setup;
    const map = new WebGLRenderTarget(512, 512, { depthBuffer: false });
    const points = new BufferAttribute(new Float32Array(8192 * 3), 3).setUsage(StreamDrawUsage);
    const route = new LineSegments(new BufferGeometry().setAttribute('position', points), new LineBasicMaterial());
    const used = 32;
    route.geometry.setDrawRange(0, used);
    route.frustumCulled = false;
    scene.add(panel(map.texture));
    return (frame) => {
      if (frame % 20) return;
      renderer.setRenderTarget(map);
      renderer.clear();
      for (let index = 0; index < size; index++) {
        const [x, y] = [random(), random()];
        for (let point = 0; point < used; point++) points.setXY(point, x + random() / 40, y + random() / 40);
        points.addUpdateRange(0, used * 3);
        points.needsUpdate = true;
        drawInto(setup, map, route);
      }
    };
  },
};

/** Motion trails: two half-float targets take turns, each drawn from the other, dimmed, with a moving light on top. */
export const afterimage: Workload = {
  usual: 48,
  unit: 'rows of 256',
  start(setup) {
    const create = (): WebGLRenderTarget =>
      new WebGLRenderTarget(256, setup.size, { type: HalfFloatType, depthBuffer: false });
    const targets = [create(), create()];
    const [previous, shown] = [panel(targets[1].texture), panel(targets[0].texture)];
    const light = new Mesh(new CircleGeometry(0.15), new MeshBasicMaterial({ color: 'cyan' }));
    previous.material.color.setScalar(0.95);
    light.renderOrder = 1;
    const pass = new Group().add(previous, light);
    setup.scene.add(shown);
    return (frame) => {
      const [write, read] = frame % 2 ? targets.toReversed() : targets;
      previous.material.map = read.texture;
      shown.material.map = write.texture;
      light.position.set(0.7 * Math.cos(frame / 10), 0.7 * Math.sin(frame / 10), 0);
      drawInto(setup, write, pass);
    };
  },
};
