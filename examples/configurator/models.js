// Makes each product's GLB. A shop would get these from its artists.
import { Document, NodeIO } from '@gltf-transform/core';
import { BoxGeometry, CylinderGeometry, Vector3 } from 'three';
import { mergeGeometries, mergeVertices } from 'three/addons/utils/BufferGeometryUtils.js';

const LEG_HEIGHT = 0.17;
const ARM_WIDTH = 0.15;
const ATTRIBUTES = { POSITION: 'position', NORMAL: 'normal', TEXCOORD_0: 'uv' };

/** A box with round edges, whose faces swell by `bulge`. Its texture coordinates are in metres. */
function upholstery(size, radius, bulge = [0, 0, 0]) {
  const box = new BoxGeometry(2, 2, 2, 12, 12, 12);
  const { position, normal, uv } = box.attributes;
  const half = new Vector3(...size).divideScalar(2);
  const core = half.clone().subScalar(radius);
  for (let index = 0; index < position.count; index++) {
    // Closer together towards the edges, where the surface bends.
    const unit = new Vector3()
      .fromBufferAttribute(position, index)
      .toArray()
      .map((t) => Math.sin((t * Math.PI) / 2));
    const point = new Vector3(...unit).multiply(half);
    uv.setXY(index, normal.getX(index) ? point.z : point.x, normal.getY(index) ? point.z : point.y);
    const inner = point.clone().clamp(core.clone().negate(), core);
    point.sub(inner).setLength(radius).add(inner);
    const [x, y, z] = unit.map((t) => 1 - t * t);
    point.add(new Vector3(y * z, x * z, x * y).multiply(new Vector3(...unit)).multiply(new Vector3(...bulge)));
    position.setXYZ(index, ...point);
  }
  return withSmoothNormals(box);
}

/** Across the seams between the box's faces too. */
function withSmoothNormals(geometry) {
  const welded = mergeVertices(geometry.clone().deleteAttribute('uv').deleteAttribute('normal'));
  welded.computeVertexNormals();
  const { normal } = geometry.attributes;
  geometry.index.array.forEach((vertex, at) => {
    normal.setXYZ(vertex, ...new Vector3().fromBufferAttribute(welded.attributes.normal, welded.index.getX(at)));
  });
  return geometry;
}

/** The whole of a picture lies on each side. */
function cushion(side) {
  const geometry = upholstery([side, side, 0.012], 0.006, [0, 0, 0.085]);
  const { position, uv } = geometry.attributes;
  for (let index = 0; index < uv.count; index++) {
    const [x, y] = [position.getX(index) / side, position.getY(index) / side];
    uv.setXY(index, x + 0.5, 0.5 - y);
    // The filling draws the middle of each seam in.
    position.setXY(index, x * side * (0.88 + 0.48 * y * y), y * side * (0.88 + 0.48 * x * x));
  }
  return withSmoothNormals(geometry);
}

function partsOf({ width, depth, seats }) {
  const inner = width - 2 * ARM_WIDTH;
  const seatWidth = inner / seats;
  const each = (places, make) => mergeGeometries(places.map(make));
  const seatPlaces = Array.from({ length: seats }, (_, seat) => (seat + 0.5) * seatWidth - inner / 2);
  const corners = [-1, 1].flatMap((x) => [-1, 1].map((z) => [x, z]));
  const leg = ([x, z]) =>
    new CylinderGeometry(0.028, 0.016, LEG_HEIGHT + 0.02, 16)
      .rotateZ(x * 0.14)
      .rotateX(-z * 0.14)
      .translate(x * (width / 2 - 0.09), LEG_HEIGHT / 2 + 0.008, z * (depth / 2 - 0.09));
  const arm = (side) =>
    upholstery([ARM_WIDTH, 0.44, depth], 0.05, [0.008, 0.006, 0]).translate((side * (width - ARM_WIDTH)) / 2, 0.39, 0);
  const seat = (x) => upholstery([seatWidth, 0.14, 0.72], 0.045, [0, 0.025, 0.008]).translate(x, 0.37, 0.09);
  const back = (x) =>
    upholstery([seatWidth, 0.43, 0.14], 0.05, [0, 0.008, 0.04]).rotateX(-0.2).translate(x, 0.645, -0.21);
  const frame = mergeGeometries([
    upholstery([inner + 0.06, 0.13, depth - 0.03], 0.025).translate(0, LEG_HEIGHT + 0.065, 0),
    upholstery([inner + 0.06, 0.57, 0.14], 0.05).translate(0, LEG_HEIGHT + 0.285, 0.07 - depth / 2),
  ]);
  return [
    ['Legs', 'wood', each(corners, leg)],
    ['Frame', 'fabric', frame],
    ['Arms', 'fabric', each([-1, 1], arm)],
    ['Seat', 'fabric', each(seatPlaces, seat)],
    ['Back', 'fabric', each(seatPlaces, back)],
    [
      'Cushion',
      'print',
      cushion(0.44)
        .rotateX(-0.36)
        .rotateY(0.16)
        .translate(0.25 - inner / 2, 0.635, 0.02),
    ],
  ];
}

export function makeModel(product) {
  const document = new Document();
  const buffer = document.createBuffer();
  const scene = document.createScene(product.id);
  const accessor = ({ array, itemSize }) =>
    document
      .createAccessor('', buffer)
      .setType(itemSize > 1 ? `VEC${itemSize}` : 'SCALAR')
      .setArray(array);
  for (const [name, finish, geometry] of partsOf(product)) {
    const primitive = document.createPrimitive().setIndices(accessor(geometry.index));
    for (const [semantic, key] of Object.entries(ATTRIBUTES)) {
      primitive.setAttribute(semantic, accessor(geometry.attributes[key]));
    }
    scene.addChild(
      document.createNode(name).setExtras({ finish }).setMesh(document.createMesh().addPrimitive(primitive)),
    );
  }
  document.getRoot().setDefaultScene(scene);
  return new NodeIO().writeBinary(document);
}
