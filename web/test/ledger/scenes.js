// Scenes whose content exists only on the GPU, or whose sources are gone. Each is a scene module.
import * as THREE from 'three';
import { AfterimagePass } from 'three/addons/postprocessing/AfterimagePass.js';
import { EffectComposer } from 'three/addons/postprocessing/EffectComposer.js';
import { FullScreenQuad } from 'three/addons/postprocessing/Pass.js';
import { RenderPass } from 'three/addons/postprocessing/RenderPass.js';

const nextFrame = () => new Promise(requestAnimationFrame);
const PASS_UV =
  'out vec2 at; void main() { at = uv; gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1.); }';

function shader(body, uniforms = {}, head = 'out vec4 colour;') {
  const fragmentShader = `in vec2 at; ${head} void main() { ${body} }`;
  return new THREE.ShaderMaterial({ glslVersion: THREE.GLSL3, vertexShader: PASS_UV, fragmentShader, uniforms });
}

export function bake(renderer, target, material, layer = 0) {
  renderer.setRenderTarget(target, layer);
  new FullScreenQuad(material).render(renderer);
  renderer.setRenderTarget(null);
  material.dispose();
}

/** A row of boards, one for each material or texture. */
export function boards(...looks) {
  const scene = new THREE.Scene();
  const camera = new THREE.PerspectiveCamera(50, 4 / 3, 0.1, 20);
  camera.position.z = 3;
  looks.forEach((look, at) => {
    const material = look.isTexture ? new THREE.MeshBasicMaterial({ map: look }) : look;
    const board = new THREE.Mesh(new THREE.PlaneGeometry(3.2 / looks.length - 0.1, 2.2), material);
    board.position.x = ((at + 0.5) / looks.length - 0.5) * 3.2;
    scene.add(board);
  });
  return { scene, camera };
}

export const rings = (tint) => shader(`colour = vec4(vec3(${tint}) * step(.5, fract(length(at) * 5.)) + .1, 1.);`);

function stripes(first, second) {
  const canvas = Object.assign(document.createElement('canvas'), { width: 400, height: 400 });
  const pen = canvas.getContext('2d');
  for (let at = 0; at < 8; at++) {
    pen.fillStyle = at % 2 ? first : second;
    pen.fillRect(0, at * 50, 400 - at * 30, 50);
  }
  return canvas;
}

function drawInto(renderer, target, colour, x, z) {
  const square = new THREE.Mesh(new THREE.PlaneGeometry(1, 1), new THREE.MeshBasicMaterial({ color: colour }));
  square.position.set(x, x / 2, z);
  renderer.autoClear = false;
  renderer.setRenderTarget(target);
  renderer.render(square, new THREE.OrthographicCamera(-1, 1, 1, -1, 0, 10));
  renderer.setRenderTarget(null);
  renderer.autoClear = true;
}

export const targets = {
  floats: {
    default({ renderer }) {
      const pair = new THREE.WebGLRenderTarget(32, 32, {
        count: 2,
        type: THREE.FloatType,
        minFilter: THREE.NearestFilter,
      });
      const head = 'layout(location = 0) out vec4 first; layout(location = 1) out vec4 second;';
      bake(renderer, pair, shader('first = vec4(at * 900., -7., 1.); second = vec4(-at.yx * 1e-3, 0., 1.);', {}, head));
      const red = new THREE.WebGLRenderTarget(32, 32, { format: THREE.RedFormat, type: THREE.HalfFloatType });
      bake(renderer, red, rings('1.'));
      const uniforms = { a: { value: pair.textures[0] }, b: { value: pair.textures[1] } };
      const sum = 'colour = vec4(fract(texture(a, at).x / 300.), -texture(b, at).x * 1e3, texture(a, at).z / -9., 1.);';
      return boards(shader(sum, uniforms, 'uniform sampler2D a, b; out vec4 colour;'), red.texture);
    },
  },
  layers: {
    default({ renderer }) {
      const array = new THREE.WebGLArrayRenderTarget(16, 16, 3);
      const volume = new THREE.WebGL3DRenderTarget(16, 16, 3);
      const cube = new THREE.WebGLCubeRenderTarget(16, {
        generateMipmaps: true,
        minFilter: THREE.LinearMipmapLinearFilter,
      });
      for (const [target, count] of [
        [array, 3],
        [volume, 3],
        [cube, 6],
      ]) {
        for (let layer = 0; layer < count; layer++)
          bake(renderer, target, rings(`${layer}. / 5., ${layer % 2}., .6`), layer);
      }
      const show = (type, { texture }, where) =>
        shader(
          `colour = texture(map, ${where});`,
          { map: { value: texture } },
          `uniform highp ${type} map; out vec4 colour;`,
        );
      return boards(
        show('sampler2DArray', array, 'vec3(at, floor(at.y * 3.))'),
        show('sampler3D', volume, 'at.xyy'),
        show('samplerCube', cube, 'vec3(sin(at.x * 6.3), at.y * 4. - 2., cos(at.x * 6.3)), 2.'),
      );
    },
  },
  // Resolved again in every frame, and drawn on again behind what is there, so samples and depth must both be back.
  multisampled: {
    default({ renderer }) {
      const target = new THREE.WebGLRenderTarget(64, 64, { samples: 4 });
      drawInto(renderer, target, 0xff4020, -0.25, -1);
      const { scene, camera } = boards(target.texture);
      const render = () => {
        drawInto(renderer, target, 0x20a0ff, 0.25, -5);
        renderer.render(scene, camera);
      };
      return { scene, camera, render };
    },
  },
  shadows: {
    default({ renderer }) {
      Object.assign(renderer.shadowMap, { enabled: true, autoUpdate: false, needsUpdate: true });
      const parts = boards(new THREE.MeshLambertMaterial());
      const lamp = new THREE.PointLight(0xffffff, 12);
      const knob = new THREE.Mesh(new THREE.SphereGeometry(0.3), new THREE.MeshLambertMaterial({ color: 0x30a050 }));
      lamp.position.set(1, 1, 2);
      lamp.shadow.mapSize.set(128, 128);
      knob.position.z = 0.7;
      lamp.castShadow = knob.castShadow = parts.scene.children[0].receiveShadow = true;
      parts.scene.add(lamp, knob);
      return parts;
    },
  },
  trails: {
    default({ renderer }) {
      const { scene, camera } = boards(new THREE.MeshBasicMaterial({ color: 0xffc030 }));
      scene.children[0].scale.setScalar(0.2);
      const composer = new EffectComposer(renderer);
      composer.addPass(new RenderPass(scene, camera));
      const afterimage = new AfterimagePass(1);
      // Filtered again in each frame, the trail would slowly wear away on Mesa, with or without a loss.
      for (const { texture } of [afterimage._textureComp, afterimage._textureOld])
        texture.minFilter = THREE.NearestFilter;
      composer.addPass(afterimage);
      return { scene, camera, render: () => composer.render() };
    },
    async act({ scene }) {
      for (const x of [-1.2, -0.4, 0.4, 1.2]) {
        scene.children[0].position.set(x, x / 2, 0);
        for (const _ of [1, 2]) await nextFrame();
      }
      // A target that builds on itself comes back as it was at its last periodic copy.
      await new Promise((resolve) => setTimeout(resolve, 1500));
    },
  },
  grabbed: {
    default({ renderer }) {
      const grab = new THREE.FramebufferTexture(320, 240);
      const first = boards(rings('.2, .9, .5'));
      renderer.render(first.scene, first.camera);
      renderer.copyFramebufferToTexture(grab);
      return boards(grab);
    },
  },
};

export const lit = {
  default({ renderer }) {
    const sky = boards(rings('3., 2., 1.'));
    sky.scene.children[0].position.z = 1;
    sky.scene.children[0].material.side = THREE.DoubleSide;
    sky.scene.background = new THREE.Color(0x305080);
    const generator = new THREE.PMREMGenerator(renderer);
    const parts = boards(new THREE.MeshStandardMaterial({ metalness: 1, roughness: 0.4 }));
    parts.scene.environment = generator.fromScene(sky.scene, 0, 0.1, 10, { size: 16 }).texture;
    generator.dispose();
    return parts;
  },
};

export const sources = {
  reusedArrays: {
    default({ renderer }) {
      const scratch = new Uint8Array(8 * 8 * 4);
      const maps = [5, 11].map((step) => {
        scratch.set(scratch.map((_, at) => (at % 4 === 3 ? 255 : at * step)));
        const map = Object.assign(new THREE.DataTexture(scratch, 8, 8), { needsUpdate: true });
        renderer.initTexture(map);
        return map;
      });
      scratch.fill(0);
      const parts = boards(...maps);
      parts.scene.children[0].geometry.computeBoundingSphere();
      parts.scene.children[0].geometry.attributes.position.onUpload(function () {
        this.array.fill(0);
      });
      return parts;
    },
  },
  closedBitmaps: {
    async default() {
      const canvas = stripes('#e04040', '#4040e0');
      const file = await new Promise((resolve) => canvas.toBlob(resolve));
      const origins = [file, canvas, canvas.getContext('2d').getImageData(0, 0, 400, 400)];
      const bitmaps = await Promise.all(
        origins.map((origin) => createImageBitmap(origin, { imageOrientation: 'flipY' })),
      );
      return boards(
        ...bitmaps.map((bitmap) =>
          Object.assign(new THREE.Texture(bitmap), { needsUpdate: true, onUpdate: () => bitmap.close() }),
        ),
      );
    },
  },
  reusedImage: {
    async default({ renderer }) {
      const image = new Image();
      const maps = [];
      for (const colour of ['#f0a020', '#20c0a0']) {
        image.src = URL.createObjectURL(await new Promise((resolve) => stripes(colour, '#303030').toBlob(resolve)));
        await image.decode();
        URL.revokeObjectURL(image.src);
        const map = Object.assign(new THREE.Texture(image), { needsUpdate: true });
        renderer.initTexture(map);
        map.image = null;
        maps.push(map);
      }
      image.src = '';
      return boards(...maps);
    },
  },
  sign: {
    default() {
      const map = new THREE.CanvasTexture(stripes('#f0f0f0', '#c02080'));
      const { scene, camera } = boards(map);
      scene.userData.mark = () => {
        Object.assign(map.image.getContext('2d'), { fillStyle: '#2060f0' }).fillRect(300, 300, 60, 60);
        map.needsUpdate = true;
      };
      scene.userData.pixels = () => {
        const pixels = new Uint32Array(map.image.getContext('2d').getImageData(0, 0, 400, 400).data.buffer);
        const marked = pixels.filter((pixel) => pixel === 0xfff06020).length;
        return { marked, others: pixels.filter(Boolean).length - marked };
      };
      map.image.addEventListener('contextrestored', () => Object.assign(scene.userData, { givenBack: true }));
      return { scene, camera };
    },
  },
  stillVideo: {
    async default() {
      const canvas = stripes('#60d040', '#203090');
      const video = Object.assign(document.createElement('video'), { muted: true, srcObject: canvas.captureStream() });
      const repaint = setInterval(() => canvas.getContext('2d').drawImage(canvas, 0, 0), 30);
      await video.play();
      await new Promise((resolve) => video.requestVideoFrameCallback(resolve));
      clearInterval(repaint);
      video.pause();
      return boards(Object.assign(new THREE.VideoTexture(video), { needsUpdate: true }));
    },
  },
  batched: {
    // It draws with multiDraw, and finds each instance through an unsigned integer texture.
    default() {
      const parts = boards(rings('.3'));
      const mesh = new THREE.BatchedMesh(4, 100, 100, new THREE.MeshBasicMaterial());
      const box = mesh.addGeometry(new THREE.BoxGeometry(0.4, 0.4, 0.4));
      for (const [at, colour] of [0xff4020, 0x20c040, 0x3060ff, 0xf0e020].entries()) {
        const instance = mesh.addInstance(box);
        mesh.setMatrixAt(instance, new THREE.Matrix4().makeTranslation(at * 0.6 - 0.9, at * 0.2 - 0.3, 0.5));
        mesh.setColorAt(instance, new THREE.Color(colour));
      }
      parts.scene.add(mesh);
      return parts;
    },
  },
  // Nothing ever clears this canvas: what is on it was drawn once.
  keptCanvas: {
    createRenderer: ({ canvas }) => new THREE.WebGLRenderer({ canvas, preserveDrawingBuffer: true }),
    default({ renderer }) {
      const first = boards(rings('.9, .3, .3'));
      renderer.render(first.scene, first.camera);
      renderer.autoClearColor = false;
      const parts = boards(new THREE.MeshBasicMaterial({ color: 0x3050f0 }));
      parts.scene.children[0].scale.setScalar(0.3);
      return parts;
    },
  },
};
