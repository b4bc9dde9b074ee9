// Workloads that change vertex data.
import { DynamicDrawUsage, InstancedMesh, Mesh, MeshBasicMaterial, MeshNormalMaterial, PlaneGeometry } from 'three';
import { random, type Workload } from './workload.ts';

/** Instances of which a different quarter moves in each frame. Only that range goes up. */
export const crowd: Workload = {
  usual: 4000,
  unit: 'instances',
  start({ scene, size }) {
    const mesh = new InstancedMesh(new PlaneGeometry(0.03, 0.03), new MeshBasicMaterial(), size);
    const matrices = mesh.instanceMatrix.setUsage(DynamicDrawUsage);
    const quarter = size / 4;
    mesh.frustumCulled = false;
    scene.add(mesh);
    return (frame) => {
      const first = (frame % 4) * quarter;
      for (let index = first; index < first + quarter; index++) {
        const [radius, angle] = [index / size, index + frame / 100];
        matrices.array[index * 16 + 12] = radius * Math.cos(angle);
        matrices.array[index * 16 + 13] = radius * Math.sin(angle);
      }
      matrices.addUpdateRange(first * 16, quarter * 16);
      matrices.needsUpdate = true;
    };
  },
};

/** Streamed ground: in every second frame a new chunk of 4,225 vertices takes the place of the oldest. */
export const terrain: Workload = {
  usual: 40,
  unit: 'chunks',
  start({ scene, size }) {
    const template = new PlaneGeometry(0.3, 0.3, 64, 64);
    template.setDrawRange(0, 6 * 64 * 4);
    const material = new MeshNormalMaterial();
    const chunk = (): PlaneGeometry => template.clone().translate(random(), random(), 0);
    const meshes = Array.from({ length: size }, () => new Mesh(chunk(), material));
    scene.add(...meshes);
    return (frame) => {
      if (frame % 2) return;
      const oldest = meshes[(frame / 2) % size];
      oldest.geometry.dispose();
      oldest.geometry = chunk();
    };
  },
};
