// One product in a studio. There is no recovery code here.
import CameraControls from 'camera-controls';
import * as THREE from 'three';
import { RoomEnvironment } from 'three/addons/environments/RoomEnvironment.js';
import { FABRICS, WOODS } from './catalogue.js';
import { dimensionsOf, Label } from './labels.js';

CameraControls.install({ THREE });

function weave() {
  const side = 64;
  const data = new Uint8Array(side * side * 4);
  const thread = (index) => Math.sin(index * index * 12.9898);
  for (let texel = 0; texel < side * side; texel++) {
    const [x, y] = [texel % side, Math.floor(texel / side)];
    data.fill(236 + 18 * ((x + y) % 2 ? thread(x) : thread(y + side)), texel * 4, texel * 4 + 4);
  }
  const texture = new THREE.DataTexture(data, side, side);
  texture.repeat.set(4, 4);
  return Object.assign(texture, {
    wrapS: THREE.RepeatWrapping,
    wrapT: THREE.RepeatWrapping,
    magFilter: THREE.LinearFilter,
    minFilter: THREE.LinearMipmapLinearFilter,
    generateMipmaps: true,
    colorSpace: THREE.SRGBColorSpace,
    needsUpdate: true,
  });
}

/** A blurred patch under the product, in place of the light that it keeps from the floor. */
function contactShadow({ width, depth }) {
  const canvas = Object.assign(document.createElement('canvas'), { width: 128, height: 128 });
  const context = Object.assign(canvas.getContext('2d'), { filter: 'blur(10px)', fillStyle: '#00000070' });
  context.fillRect(28, 28, 72, 72);
  const material = new THREE.MeshBasicMaterial({ map: new THREE.CanvasTexture(canvas), transparent: true });
  return new THREE.Mesh(new THREE.PlaneGeometry(width * 1.7, depth * 1.8).rotateX(-Math.PI / 2), material);
}

function studio(renderer) {
  renderer.toneMapping = THREE.NeutralToneMapping;
  renderer.shadowMap.enabled = true;
  const scene = new THREE.Scene();
  const [generator, room] = [new THREE.PMREMGenerator(renderer), new RoomEnvironment()];
  scene.environment = generator.fromScene(room, 0.04, 0.1, 100, { size: 64 }).texture;
  generator.dispose();
  room.dispose();
  scene.environmentIntensity = 0.5;
  scene.background = new THREE.Color('#efe9e0');
  const sun = new THREE.DirectionalLight('#fff3e2', 1.9);
  sun.position.set(-1.6, 3, 2.2);
  sun.castShadow = true;
  Object.assign(sun.shadow, { radius: 4, normalBias: 0.02 });
  Object.assign(sun.shadow.camera, { left: -1.2, right: 1.2, top: 1.2, bottom: -1.2, far: 8 });
  return scene.add(sun);
}

/** Returns what `build` must, and `dress` and `pick` for the page. */
export function createScene(renderer, product, model) {
  const finishes = {
    fabric: new THREE.MeshPhysicalMaterial({ map: weave(), roughness: 0.95, sheenRoughness: 0.5 }),
    wood: new THREE.MeshStandardMaterial({ roughness: 0.5 }),
    print: new THREE.MeshStandardMaterial({ roughness: 0.9 }),
  };
  for (const part of model.children) {
    Object.assign(part, { material: finishes[part.userData.finish], castShadow: true, receiveShadow: true });
  }
  const dimensions = dimensionsOf(product);
  const partLabel = Object.assign(new Label(), { visible: false });
  const scene = studio(renderer).add(model, contactShadow(product), dimensions, partLabel);

  const camera = new THREE.PerspectiveCamera(30, 1, 0.1, 30);
  const controls = new CameraControls(camera, renderer.domElement);
  const distance = 2.3 + product.width * 1.35;
  Object.assign(controls, { minDistance: 1.2, maxDistance: 8, maxPolarAngle: Math.PI * 0.49 });
  controls.setLookAt(distance * 0.42, distance * 0.38, distance * 0.86, 0.06, 0.36, 0);

  return {
    scene,
    camera,
    controls,
    resize(width, height) {
      // A narrow view sees as much from side to side as a square one.
      const side = Math.min(width, height);
      camera.setViewOffset(width, side, 0, (side - height) / 2, width, height);
    },
    select(_id, part) {
      partLabel.visible = part?.parent === model;
      if (!partLabel.visible) return;
      const box = new THREE.Box3().setFromObject(part);
      partLabel.position.set(box.min.x + 0.1, box.max.y + 0.04, box.max.z);
      partLabel.setText(part.name);
    },
    dress(choice, photo) {
      const { fabric, wood, print } = finishes;
      fabric.color.set(FABRICS[choice.fabric].colour);
      fabric.sheen = FABRICS[choice.fabric].sheen;
      fabric.sheenColor.copy(fabric.color).offsetHSL(0, -0.1, 0.12);
      wood.color.set(WOODS[choice.wood].colour);
      dimensions.visible = choice.dimensions;
      print.color.set(photo ? 'white' : '#e9dfcd');
      if (print.map?.image === photo) return;
      print.map?.dispose();
      print.map = photo
        ? Object.assign(new THREE.Texture(photo), { colorSpace: THREE.SRGBColorSpace, needsUpdate: true })
        : null;
      print.needsUpdate = true;
    },
    pick({ offsetX, offsetY }) {
      const { clientWidth, clientHeight } = renderer.domElement;
      const ray = new THREE.Raycaster();
      ray.setFromCamera({ x: (offsetX / clientWidth) * 2 - 1, y: 1 - (offsetY / clientHeight) * 2 }, camera);
      return ray.intersectObject(model)[0]?.object;
    },
  };
}
