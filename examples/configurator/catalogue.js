/** Sizes are in metres. The models are made from these, too. */
export const PRODUCTS = [
  { id: 'armchair', name: 'Armchair', summary: 'One deep seat, with a loose back.', price: 690, seats: 1, width: 0.98 },
  { id: 'sofa', name: 'Sofa', summary: 'Two deep seats, with loose backs.', price: 1240, seats: 2, width: 1.76 },
].map((product) => ({ ...product, depth: 0.88, height: 0.86 }));

export const FABRICS = {
  linen: { name: 'Oat linen', colour: '#c9b99f', sheen: 0.2, price: 0 },
  wool: { name: 'Slate wool', colour: '#5f6b78', sheen: 0.3, price: 60 },
  canvas: { name: 'Clay canvas', colour: '#b0603f', sheen: 0.1, price: 40 },
  velvet: { name: 'Forest velvet', colour: '#1f5c48', sheen: 1, price: 140 },
};

export const WOODS = {
  oak: { name: 'Oak', colour: '#c0935c', price: 0 },
  walnut: { name: 'Walnut', colour: '#573523', price: 30 },
};

const PHOTO_PRICE = 25;

export function priceOf(product, { fabric, wood, photo }) {
  return product.price + FABRICS[fabric].price + WOODS[wood].price + (photo ? PHOTO_PRICE : 0);
}
