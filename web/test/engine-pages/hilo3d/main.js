// A lit model with a shadow and a canvas texture, drawn in a loop.
import Hilo3d from 'hilo3d';
import { checkerboard } from '../checkerboard.js';

const camera = new Hilo3d.PerspectiveCamera({ aspect: 4 / 3, near: 0.1, far: 50, y: 2, z: 4 });
camera.lookAt(new Hilo3d.Vector3());
const stage = new Hilo3d.Stage({
  container: document.getElementById('view'),
  camera,
  width: 400,
  height: 300,
  clearColor: new Hilo3d.Color(0.1, 0.15, 0.3),
});
const box = new Hilo3d.Mesh({
  geometry: new Hilo3d.BoxGeometry().setAllRectUV([
    [0, 1],
    [1, 1],
    [1, 0],
    [0, 0],
  ]),
  material: new Hilo3d.PBRMaterial({ metallic: 0, baseColorMap: new Hilo3d.Texture({ image: checkerboard() }) }),
  rotationY: 30,
}).addTo(stage);
new Hilo3d.Mesh({
  geometry: new Hilo3d.PlaneGeometry({ width: 5, height: 5 }),
  material: new Hilo3d.BasicMaterial({ lightType: 'LAMBERT', diffuse: new Hilo3d.Color(0.3, 0.4, 0.3) }),
  rotationX: -90,
  y: -0.8,
}).addTo(stage);
new Hilo3d.AmbientLight({ amount: 0.5 }).addTo(stage);
new Hilo3d.DirectionalLight({ amount: 2, direction: new Hilo3d.Vector3(-1, -2, -0.5), shadow: {} }).addTo(stage);

const ticker = new Hilo3d.Ticker(60);
ticker.addTick(stage);
ticker.start();

window.change = () => {
  box.rotationX = 40;
};
