// A product on a floor, under camera-controls. The product may come later than the rest, and is framed when it does.
import CameraControls from 'camera-controls';
import * as THREE from 'three';

CameraControls.install({ THREE });

export function showroom({ renderer }) {
  const floor = new THREE.Mesh(new THREE.BoxGeometry(4, 0.1, 4), new THREE.MeshNormalMaterial());
  floor.position.y = -1;
  const scene = new THREE.Scene();
  scene.background = new THREE.Color(0x205080);
  const camera = new THREE.PerspectiveCamera(45, 4 / 3, 0.1, 50);
  camera.position.set(0, 1, 6);
  const controls = new CameraControls(camera, renderer.domElement);
  controls.smoothTime = controls.draggingSmoothTime = 0.02;
  const product = new THREE.Mesh(new THREE.TorusKnotGeometry(0.6, 0.25, 32, 6), new THREE.MeshBasicMaterial());
  product.name = 'product';
  const colour = () => scene.getObjectByName('product')?.material.color;
  Object.assign(globalThis, {
    controls,
    colour,
    addFloor: () => void scene.add(floor),
    addProduct() {
      scene.add(product);
      controls.fitToSphere(product, false);
    },
  });
  return {
    scene,
    camera,
    controls,
    state: { save: () => colour()?.getHex(), load: (hex) => colour()?.set(hex) },
    select(_id, object) {
      object?.scale.setScalar(1.3);
      if (object) controls.fitToSphere(object, true);
    },
  };
}
