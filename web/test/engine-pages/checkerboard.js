export function checkerboard() {
  const canvas = Object.assign(document.createElement('canvas'), { width: 64, height: 64 });
  const pen = canvas.getContext('2d');
  for (let cell = 0; cell < 16; cell++) {
    pen.fillStyle = (cell + (cell >> 2)) % 2 ? '#f0b030' : '#3060c0';
    pen.fillRect((cell % 4) * 16, (cell >> 2) * 16, 16, 16);
  }
  return canvas;
}
