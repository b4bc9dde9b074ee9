// A photo is far too large for a checkpoint. It is kept in IndexedDB, and the view's state says only that there is one.
const SIDE = 512;

const database = new Promise((resolve, reject) => {
  const request = indexedDB.open('configurator');
  request.onupgradeneeded = () => request.result.createObjectStore('photos');
  request.onsuccess = () => resolve(request.result);
  request.onerror = () => reject(request.error);
});

async function transact(mode, act) {
  // A strict transaction is on disk when it completes, so it outlives an app that is killed right after.
  const transaction = (await database).transaction('photos', mode, { durability: 'strict' });
  const request = act(transaction.objectStore('photos'));
  return new Promise((resolve, reject) => {
    transaction.oncomplete = () => resolve(request.result);
    transaction.onabort = () => reject(transaction.error);
  });
}

/** Keeps the middle square of the picture, one for each product. */
export async function savePhoto(productId, file) {
  const image = await createImageBitmap(file);
  const side = Math.min(image.width, image.height);
  const canvas = new OffscreenCanvas(SIDE, SIDE);
  canvas
    .getContext('2d')
    .drawImage(image, (image.width - side) / 2, (image.height - side) / 2, side, side, 0, 0, SIDE, SIDE);
  image.close();
  const blob = await canvas.convertToBlob({ type: 'image/jpeg', quality: 0.9 });
  await transact('readwrite', (store) => store.put(blob, productId));
}

export async function loadPhoto(productId) {
  const blob = await transact('readonly', (store) => store.get(productId));
  return blob && createImageBitmap(blob);
}

export function deletePhoto(productId) {
  return transact('readwrite', (store) => store.delete(productId));
}
