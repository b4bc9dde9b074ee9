// Shapes, a picture and a label on SpriteJS, drawn on demand.
import { Label, Ring, Scene, Sprite } from 'spritejs';
import { checkerboard } from '../checkerboard.js';

const layer = new Scene({ container: document.getElementById('view'), width: 400, height: 300 }).layer();
const label = new Label({ text: 'Score 1200', font: '32px sans-serif', fillColor: '#203060', pos: [30, 20] });
const picture = new Sprite({ texture: checkerboard(), size: [128, 128], pos: [40, 110] });
layer.append(label, picture, new Ring({ innerRadius: 30, outerRadius: 70, fillColor: '#d04030', pos: [290, 170] }));

window.change = () => {
  label.attr({ text: 'Score 3456' });
  picture.attr({ rotate: 20 });
};
