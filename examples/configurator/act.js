// For the drill's `--act`: a shopper goes to the sofa, and has it in velvet with a photo of their own.
const $ = (selector) => document.querySelector(selector);

async function until(condition) {
  const deadline = performance.now() + 60_000;
  while (!condition()) {
    if (performance.now() > deadline) throw new Error(`the page never came to ${condition}`);
    await new Promise((resolve) => setTimeout(resolve, 50));
  }
}

/** A sunset over the sea. */
async function photo() {
  const canvas = new OffscreenCanvas(800, 600);
  const context = canvas.getContext('2d');
  const sky = context.createLinearGradient(0, 0, 0, 400);
  sky.addColorStop(0, '#c2277f');
  sky.addColorStop(1, '#ff8a3c');
  context.fillStyle = sky;
  context.fillRect(0, 0, 800, 400);
  context.fillStyle = '#ffe9a3';
  context.arc(400, 370, 110, 0, 2 * Math.PI);
  context.fill();
  context.fillStyle = '#273a8c';
  context.fillRect(0, 400, 800, 200);
  return new File([await canvas.convertToBlob()], 'sunset.png', { type: 'image/png' });
}

export default async function () {
  $('a[href="/products/sofa"]').click();
  await until(() => $('progress').hidden);
  for (const input of ['[value=velvet]', '[value=walnut]', '[name=dimensions]']) {
    if (!$(input).checked) $(input).click();
  }
  // A tap on the seat, which gets a label.
  const { x, y, width, height } = $('canvas').getBoundingClientRect();
  $('canvas').dispatchEvent(new MouseEvent('click', { clientX: x + width / 2, clientY: y + height / 2 }));
  const transfer = new DataTransfer();
  transfer.items.add(await photo());
  $('#photo').files = transfer.files;
  $('#photo').dispatchEvent(new Event('change'));
  await until(() => !$('#remove-photo').hidden);
}
