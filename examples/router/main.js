/* global document */
import { deserialize, inputColumns } from '@svmlab/model/predict';

const [input, status, list, set, footer, template] = [
  'textarea',
  '[role=status]',
  'ol',
  '#set',
  'footer',
  'template',
].map((selector) => document.querySelector(selector));

/** Class names come from the training data, so they are only ever set as text. */
function itemFor({ label, score, probability }) {
  const item = template.content.cloneNode(true);
  const [name, meter, figure] = item.firstElementChild.children;
  name.textContent = label;
  meter.value = probability ?? 0;
  meter.ariaLabel = label;
  meter.style.visibility = probability === undefined ? 'hidden' : '';
  figure.textContent = probability === undefined ? score.toFixed(2) : `${Math.round(100 * probability)}%`;
  return item;
}

function show(answer) {
  const isAnswered = answer && answer.prediction !== null;
  status.textContent = isAnswered
    ? `Send to: ${answer.prediction}`
    : answer
      ? 'None of these: ask a person'
      : '';
  // The probabilities share 100% among the classes, which says nothing of a message that belongs to none.
  list.replaceChildren(...(isAnswered ? answer.top.map(itemFor) : []));
  set.textContent =
    isAnswered && answer.set?.length > 1 ? `It could be any of: ${answer.set.join(', ')}` : '';
}

async function start() {
  const response = await fetch(new URL('router.svm', import.meta.url));
  if (!response.ok) throw new Error(`The server answered ${response.status}.`);
  const bytes = await response.arrayBuffer();
  const model = deserialize(bytes);
  const [column, ...others] = inputColumns(model);
  if (column?.type !== 'text' || others.length > 0) throw new Error('It must read one column, of text.');
  footer.textContent = `${model.classes.length} classes, in a file of ${Math.round(bytes.byteLength / 1000)} kB.`;
  const route = () =>
    show(input.value.trim() ? model.answers([{ [column.name]: input.value }], { top: 3 })[0] : undefined);
  input.addEventListener('input', route);
  route();
}

start().catch((error) => {
  status.textContent = `router.svm cannot be used. ${error.message} Make it with: npm run router`;
});
