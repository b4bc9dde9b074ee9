import * as THREE from 'three';

/** A caption that faces the camera, and has the same size from any distance. */
export class Label extends THREE.Sprite {
  #context;

  constructor(text = '') {
    const canvas = Object.assign(document.createElement('canvas'), { width: 256, height: 80 });
    const map = Object.assign(new THREE.CanvasTexture(canvas), { colorSpace: THREE.SRGBColorSpace });
    super(new THREE.SpriteMaterial({ map, sizeAttenuation: false, depthTest: false, toneMapped: false }));
    this.#context = canvas.getContext('2d');
    this.scale.set(0.08, 0.025, 1);
    this.renderOrder = 1;
    this.setText(text);
  }

  setText(text) {
    const context = this.#context;
    context.reset();
    Object.assign(context, { font: '42px system-ui, sans-serif', textAlign: 'center', textBaseline: 'middle' });
    const width = Math.min(context.measureText(text).width + 60, 252);
    context.roundRect(128 - width / 2, 2, width, 76, 38);
    context.fillStyle = '#26221d';
    context.fill();
    context.fillStyle = 'white';
    context.fillText(text, 128, 42);
    this.material.map.needsUpdate = true;
  }
}

/** A line along each of the product's three sizes, with its length. */
export function dimensionsOf({ width, depth, height }) {
  const [x, z, gap] = [width / 2, depth / 2, 0.1];
  const material = new THREE.LineBasicMaterial({ color: '#756c60' });
  const group = new THREE.Group();
  const addLine = (start, end) => {
    const label = new Label(`${Math.round(start.distanceTo(end) * 100)} cm`);
    label.position.lerpVectors(start, end, 0.5);
    group.add(new THREE.Line(new THREE.BufferGeometry().setFromPoints([start, end]), material), label);
  };
  addLine(new THREE.Vector3(-x, 0, z + gap), new THREE.Vector3(x, 0, z + gap));
  addLine(new THREE.Vector3(x + gap, 0, z), new THREE.Vector3(x + gap, 0, -z));
  addLine(new THREE.Vector3(x + gap, 0, -z), new THREE.Vector3(x + gap, height, -z));
  return group;
}
