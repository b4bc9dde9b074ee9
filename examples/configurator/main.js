// The shop's page: its routes, its form and its basket.
import { FABRICS, PRODUCTS, priceOf, WOODS } from './catalogue.js';
import { deletePhoto, savePhoto } from './photos.js';
import { showProduct } from './product-view.js';

const $ = (selector) => document.querySelector(selector);
const create = (tag, fields) => Object.assign(document.createElement(tag), fields);
const form = $('form');
const money = new Intl.NumberFormat('en', { style: 'currency', currency: 'EUR', maximumFractionDigits: 0 });
const pathOf = ({ id }) => `/products/${id}`;
let current;

function showChoice(product, choice) {
  form.elements.fabric.value = choice.fabric;
  form.elements.wood.value = choice.wood;
  form.elements.dimensions.checked = choice.dimensions;
  $('#fabrics b').textContent = FABRICS[choice.fabric].name;
  $('#woods b').textContent = WOODS[choice.wood].name;
  $('#cushion b').textContent = choice.photo ? 'Your photo' : 'Plain';
  $('#remove-photo').hidden = !choice.photo;
  $('#price').value = money.format(priceOf(product, choice));
}

function followRoute() {
  const product = PRODUCTS.find((it) => pathOf(it) === location.pathname) ?? PRODUCTS[0];
  if (product === current?.product) return;
  current?.view.dispose();
  document.title = $('h1').textContent = product.name;
  $('#summary').textContent = product.summary;
  for (const link of $('nav').children) link.ariaCurrent = link.pathname === pathOf(product) ? 'page' : null;
  const progress = Object.assign($('progress'), { value: 0, hidden: false });
  const shown = { product };
  current = shown;
  // A product that the shopper has left may still finish a load.
  const onChoice = (choice) => current === shown && showChoice(product, choice);
  const onProgress = (value) => current === shown && Object.assign(progress, { value });
  Object.assign(shown, showProduct($('#stage'), product, { onChoice, onProgress }));
  shown.view.on('state', (state) => {
    progress.hidden = state !== 'LOADING';
    $('#retry').hidden = state !== 'FAILED';
  });
}

async function changePhoto(file) {
  const { product, choose } = current;
  await (file ? savePhoto(product.id, file) : deletePhoto(product.id));
  await choose({ photo: file ? Date.now() : null });
}

async function share() {
  const { product, view } = current;
  const picture = await view.snapshot();
  const file = new File([picture], `${product.id}.${picture.type.split('/')[1]}`, { type: picture.type });
  if (navigator.canShare?.({ files: [file] })) return navigator.share({ title: product.name, files: [file] });
  const href = URL.createObjectURL(file);
  create('a', { href, download: file.name }).click();
  URL.revokeObjectURL(href);
}

function sayIfFails(work, message) {
  $('#notice').textContent = '';
  work.catch((error) => {
    if (error.name !== 'AbortError') $('#notice').textContent = message;
  });
}

function addSwatches(fieldset, name, variants) {
  for (const [value, variant] of Object.entries(variants)) {
    const swatch = create('input', { type: 'radio', name, value, ariaLabel: variant.name });
    swatch.style.background = variant.colour;
    swatch.onchange = () => current.choose({ [name]: value });
    fieldset.append(swatch);
  }
}

for (const product of PRODUCTS) {
  const link = $('nav').appendChild(create('a', { href: pathOf(product), textContent: product.name }));
  link.onclick = (event) => {
    event.preventDefault();
    if (location.href !== link.href) history.pushState(null, '', link.href);
    followRoute();
  };
}
addSwatches($('#fabrics'), 'fabric', FABRICS);
addSwatches($('#woods'), 'wood', WOODS);
form.elements.dimensions.onchange = ({ target }) => current.choose({ dimensions: target.checked });
$('#photo').onchange = ({ target }) => {
  if (target.files[0]) sayIfFails(changePhoto(target.files[0]), 'That picture could not be used.');
  target.value = '';
};
$('#remove-photo').onclick = () => sayIfFails(changePhoto(), 'The picture could not be removed.');
$('#share').onclick = () => sayIfFails(share(), 'The picture could not be shared.');
$('#retry').onclick = () => current.view.retry();
// A purchase is an action, so it stays out of the view's state, which is put back at each recovery.
$('#basket output').value = localStorage.basket ?? 0;
form.onsubmit = (event) => {
  event.preventDefault();
  $('#basket output').value = localStorage.basket = Number(localStorage.basket ?? 0) + 1;
};
addEventListener('popstate', followRoute);
followRoute();
