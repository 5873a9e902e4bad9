/* global document, window */
import { linear, poly, rbf } from '@svmlab/kernels';
import { classPairs, labelsFrom } from '@svmlab/model';
import { block } from '@svmlab/solvers-kernel';
import { draw, grid, regionImage } from './picture.js';
import { moons, spirals } from './shapes.js';

const canvas = document.querySelector('canvas');
const form = document.querySelector('form');
const status = document.querySelector('[role=status]');
const controls = form.elements;

const SECONDS = 1;
/** In pixels: how near a point must be to be grabbed. A fingertip is about 44 wide. */
const REACH = { mouse: 10, pen: 14, touch: 24 };

let points = moons();
let result = {};

function learner() {
  const [C, gamma] = [controls.C, controls.gamma].map((slider) =>
    Number((10 ** slider.value).toPrecision(2)),
  );
  controls.shownC.value = C;
  controls.shownGamma.value = gamma;
  controls.gamma.disabled = controls.kernel.value === 'linear';
  const kernels = { rbf: rbf({ gamma }), poly: poly({ gamma, coef0: 1 }), linear: linear() };
  return block({ kernel: kernels[controls.kernel.value], C });
}

async function fit(given) {
  const svm = learner();
  const y = given.map(({ label }) => label);
  if (new Set(y).size < 2) return { text: 'Place points of two classes or more.' };
  const model = await svm.fit({ x: given.map((point) => [point.x, point.y]), y }, { timeLimit: SECONDS });

  // There is a score for each pair of classes. A pixel is past the margin when its class wins all of its own by 1.
  const scores = await model.decisionBatch(grid);
  const labels = labelsFrom(model.data.head, scores);
  const pairs = classPairs(model.classes.length).map((pair) => pair.map((place) => model.classes[place]));
  const isClear = (i) =>
    pairs.every(([first, second], k) => {
      const score = scores.values[i * scores.columns + k];
      return (labels[i] !== first || score <= -1) && (labels[i] !== second || score >= 1);
    });

  const { supportVectors, seconds, engine, threads, stop } = model.report;
  return {
    regions: regionImage(labels, isClear),
    supportVectors: new Set(Array.from(model.data.trainingRows, (row) => given[row])),
    text: [
      `${given.length} points, ${supportVectors} support vectors.`,
      `Fitted in ${Math.ceil(1000 * seconds)} ms: ${engine}, ${threads} ${threads === 1 ? 'thread' : 'threads'}.`,
      // The library's own warnings offer options that this page has no controls for.
      ...(stop === 'converged'
        ? []
        : ['The fit stopped early, so the picture is rough. Lower C or γ, or remove points.']),
    ].join('\n'),
  };
}

let fitting = false;
let stale = false;

/** Changes that come during a fit are all answered by the next one. */
async function update() {
  draw(canvas, points, result);
  stale = true;
  if (fitting) return;
  fitting = true;
  canvas.ariaBusy = 'true';
  while (stale) {
    stale = false;
    result = await fit([...points]).catch((error) => ({ text: error.message }));
    draw(canvas, points, result);
    status.textContent = result.text;
  }
  fitting = false;
  canvas.ariaBusy = 'false';
}

const clamp = (value) => Math.max(-1, Math.min(1, value));
const placeOf = ({ offsetX, offsetY }) => ({
  x: clamp((2 * offsetX) / canvas.clientWidth - 1),
  y: clamp(1 - (2 * offsetY) / canvas.clientHeight),
});

/** A double click does not say what made it. */
let reach = REACH.mouse;

/** The nearest point within reach. */
function pointAt(event) {
  const { x, y } = placeOf(event);
  const pixelsTo = (point) => (Math.hypot(point.x - x, point.y - y) * canvas.clientWidth) / 2;
  return points.filter((point) => pixelsTo(point) < reach).sort((a, b) => pixelsTo(a) - pixelsTo(b))[0];
}

let held;
canvas.addEventListener('pointerdown', (event) => {
  if (event.button !== 0) return;
  canvas.setPointerCapture(event.pointerId);
  reach = REACH[event.pointerType] ?? REACH.mouse;
  held = pointAt(event);
  if (held) return;
  points.push((held = { ...placeOf(event), label: Number(controls.label.value) }));
  update();
});
canvas.addEventListener('pointermove', (event) => {
  if (!held) return;
  Object.assign(held, placeOf(event));
  update();
});
canvas.addEventListener('lostpointercapture', () => (held = undefined));
canvas.addEventListener('dblclick', (event) => {
  const removed = pointAt(event);
  points = points.filter((point) => point !== removed);
  update();
});

form.addEventListener('input', ({ target }) => target.name !== 'label' && update());
for (const [name, make] of Object.entries({ moons, spirals, clear: () => [] })) {
  controls[name].addEventListener('click', () => {
    points = make();
    result = {};
    update();
  });
}
// After Back, a browser may put old values in the controls once this script has run, and with no input event.
window.addEventListener('pageshow', update);
update();
