// Three boxes, one of them textured: the least that has a camera, a selection and something to upload.
import { BoxGeometry, Color, DataTexture, Mesh, MeshBasicMaterial, PerspectiveCamera, Scene } from 'three';
import type { Built } from '../../../../web/src/adapters/three/types.ts';

export default function build(): Built {
  const scene = new Scene();
  scene.background = new Color(0x203040);
  const map = new DataTexture(
    new Uint8Array([255, 80, 0, 255, 0, 200, 90, 255, 40, 90, 255, 255, 250, 240, 0, 255]),
    2,
    2,
  );
  map.needsUpdate = true;
  const boxes = [{ color: 0xe05050 }, { map }, { color: 0x50a0e0 }].map((look, index) => {
    const box = new Mesh(new BoxGeometry(), new MeshBasicMaterial(look));
    box.name = `box_${index}`;
    box.position.x = (index - 1) * 1.3;
    return box;
  });
  scene.add(...boxes);
  const camera = new PerspectiveCamera(50, 4 / 3, 0.1, 50);
  camera.position.set(1, 1.5, 3.5);
  camera.lookAt(0, 0, 0);
  const select: Built['select'] = (_id, chosen) => {
    for (const box of boxes) box.scale.y = box === chosen ? 1.6 : 1;
  };
  return { scene, camera, select };
}
